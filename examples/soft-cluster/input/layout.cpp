#include "input/layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "input/cells.hpp"
#include "input/limits.hpp"

namespace tool {
namespace {

void refuse_binary(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw InputError("this is UTF-16 text. Save it as CSV UTF-8");
  }
  for (const char* magic : {"PK\x03\x04", "\xD0\xCF\x11\xE0", "\x1F\x8B"}) {
    if (!bytes.starts_with(magic)) continue;
    throw InputError("this is a workbook or a compressed file. Save it as CSV, or unpack it");
  }
}

// The separator that leaves the most text in numbers, which tells 1,5;2,5 from 1,5,2,5.
char find_separator(Text text, const InputOptions& options) {
  char best = ';';  // for one column, in which a comma is then a decimal mark
  std::size_t most_bytes = 0;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    text.separator = separator;
    std::size_t bytes = 0, numbers = 0;
    const std::vector<Record> sample = sample_records(text);
    for (const Record& record : sample) {
      for (const Field& field : record.fields) {
        if (record.size() < 2 || !read_cell(field.text, options).is_numeric()) continue;
        bytes += field.text.size();
        ++numbers;
      }
    }
    // Spaces are common inside names, as in "sample 12,5".
    if (separator == ' ' && most_bytes > 0 && numbers <= sample.size()) continue;
    if (bytes > most_bytes) std::tie(best, most_bytes) = std::pair(separator, bytes);
  }
  return best;
}

// The first records of a table, and the width and numeric columns that most of them have.
class Sample {
 public:
  Sample(const Text& text, const InputOptions& options)
      : records(sample_records(text)), options_(options) {
    std::map<std::size_t, std::vector<const Record*>> by_width;
    for (const Record& record : records) {
      const auto is_numeric = [&](const Field& field) { return cell(field.text).is_numeric(); };
      if (std::none_of(record.fields.begin(), record.fields.end(), is_numeric)) continue;
      auto& alike = by_width[record.size()];
      alike.push_back(&record);
      if (alike.size() >= by_width[width].size()) width = record.size();
    }
    if (width == 0) throw InputError("no row holds a number");
    for (std::size_t j = 0; j < width; ++j) {
      std::size_t numbers = 0, texts = 0;
      for (const Record* record : by_width[width]) {
        numbers += cell((*record)[j]).is_numeric();
        texts += cell((*record)[j]).kind == Cell::text;
        if (!(*record)[j].empty()) filled = j + 1;
      }
      if (numbers > 0 && numbers >= texts) numeric.push_back(j);
    }
  }

  Cell cell(std::string_view text) const { return read_cell(text, options_); }

  // How many of the numeric columns hold this kind of cell.
  std::size_t count(const Record& record, Cell::Kind kind) const {
    return std::count_if(numeric.begin(), numeric.end(),
                         [&](std::size_t j) { return cell(record[j]).kind == kind; });
  }
  std::size_t count_numeric(const Record& record) const {
    return count(record, Cell::number) + count(record, Cell::unusable);
  }
  bool is_full_row(const Record& record) const {
    const std::size_t numbers = count_numeric(record), words = count(record, Cell::text);
    return record.size() >= filled &&
           (2 * numbers > numeric.size() || (words > 0 && words <= numbers));
  }
  bool is_one_short(const Record& record) const { return record.size() + 1 == filled; }

  std::vector<Record> records;
  std::size_t width = 0;
  std::size_t filled = 0;  // the width without empty columns at the end
  std::vector<std::size_t> numeric;

 private:
  const InputOptions& options_;
};

// How many different names the record would give as a header; 0 if it cannot be one.
std::size_t header_score(const Sample& sample, const Record& record) {
  if (record.size() + 1 < sample.filled || record.filled() > sample.width) return 0;
  if (!sample.is_one_short(record) && sample.count(record, Cell::text) == 0) return 0;
  std::vector<std::string_view> names;
  for (const Field& field : record.fields) {
    if (sample.cell(field.text).kind != Cell::missing) names.push_back(field.text);
  }
  const bool has_corner = record[0].empty() || sample.is_one_short(record);
  return 2 * (names.size() + has_corner) > sample.filled
             ? std::set(names.begin(), names.end()).size()
             : 0;
}

// The fullest record above the first row of numbers.
const Record* find_named_header(const Sample& sample, std::span<const Record> above) {
  const Record* header = nullptr;
  std::size_t best = 0;
  for (const Record& record : above) {
    const std::size_t score = header_score(sample, record);
    if (score == 0 || score < best) continue;
    // Directly below a header, one word in the only numeric column is a typo.
    const bool is_next = header != nullptr && header->from.line + 1 == record.from.line;
    if (score == best && is_next && sample.numeric.size() < 2) continue;
    std::tie(header, best) = std::pair(&record, score);
  }
  return header;
}

// Whether the numbers run as pandas' 0, 1, 2 or as years and wavelengths do.
bool runs_like_names(const Sample& sample, const Record& record) {
  std::vector<std::size_t> run;
  for (const Field& field : record.fields) {
    if (!sample.cell(field.text).is_numeric()) continue;
    const auto count = read_count(field.text);
    if (!count || (!run.empty() && *count <= run.back())) return false;
    if (run.size() >= 2 && *count - run.back() != run[1] - run[0]) return false;
    run.push_back(*count);
  }
  if (run.size() < 2) return run == std::vector<std::size_t>{0} && record[0].empty();
  const std::size_t step = run[1] - run[0];
  return run[0] == 0 ? step == 1 : run[0] >= 100 && (step == 1 || run.size() >= 3);
}

// Whether the first of `rows`, which holds numbers, is a header all the same.
bool is_header_of_numbers(const Sample& sample, std::span<const Record> rows) {
  const Record& first = rows[0];
  if (rows.size() < 2) return false;
  const std::size_t last = sample.numeric.back();
  const auto is_quoted = [&](const Record& r) { return last < r.size() && r.fields[last].quoted; };
  if (is_quoted(first) && read_count(first[last]) && !is_quoted(rows[1]) && read_count(first[0])) {
    return true;
  }
  const bool has_words = sample.count(first, Cell::text) > 0;
  const bool runs = runs_like_names(sample, first) && !runs_like_names(sample, rows[1]);
  if (!runs && !has_words) return false;
  const auto has_fraction = [&](const Record& r) { return !read_count(r[last]); };
  const std::size_t fractions = std::count_if(rows.begin(), rows.end(), has_fraction);
  if (runs && (has_words || first[0].empty() || 2 * fractions >= rows.size())) return true;

  const auto is_word = [&](std::size_t j) { return sample.cell(first[j]).kind == Cell::text; };
  const std::size_t j =
      has_words ? *std::find_if(sample.numeric.begin(), sample.numeric.end(), is_word) : last;
  throw InputError(Example{first.at(j), first[j]},
                   has_words ? " is not a number, though others in its row are"
                             : " ends a run of numbers that may be names or data",
                   ". If this row is the header, give --header; if it is data, --no-header");
}

// Below a header that is one field short, R writes row names: text, or different whole numbers.
bool has_row_names(const Sample& sample, std::span<const Record> rows) {
  std::set<std::string_view> names;
  return std::all_of(rows.begin(), rows.end(), [&](const Record& row) {
    const bool is_name =
        row.fields[0].quoted || read_count(row[0]) || !sample.cell(row[0]).is_numeric();
    return is_name && names.insert(row[0]).second;
  });
}

// "x" above "1,5" may be one column with decimal commas, or two columns.
void refuse_split_decimals(const Sample& sample, std::span<const Record> rows) {
  const auto is_split = [&](const Record& row) {
    const bool has_point = row[0].find('.') != std::string_view::npos;
    return row.size() == 1 || (row.size() == 2 && !row.fields[0].quoted && !has_point &&
                               sample.cell(row[0]).is_numeric() && read_count(row[1]));
  };
  if (!std::all_of(rows.begin(), rows.end(), is_split)) return;
  throw InputError(rows[0].at(0), ": below one name, a comma may be a decimal mark or a separator",
                   ". Give --separator ';' for one column, or --separator ',' for two");
}

const Record* find_header(const Sample& sample, const InputOptions& options) {
  if (options.header == false) return nullptr;
  const auto& all = sample.records;
  const auto starts_data = [&](const Record& r) {
    // As "Survey, 2024" is, above a header.
    const bool is_title = &r != &all.back() && sample.count(r, Cell::text) > 0 &&
                          sample.count(*(&r + 1), Cell::text) == sample.numeric.size();
    return sample.is_full_row(r) && !is_title;
  };
  const auto numbers = std::find_if(all.begin(), all.end(), starts_data);
  if (numbers == all.end()) return nullptr;
  const std::span rows(numbers, all.end());
  const Record* header = find_named_header(sample, {all.begin(), numbers});
  if (header != nullptr && sample.is_one_short(*header)) {
    const bool may_be_title = header->size() == 1;
    if (may_be_title && header->from.separator == ',' && !options.separator) {
      refuse_split_decimals(sample, rows);
    }
    if (has_row_names(sample, rows)) return header;
    if (!may_be_title) {
      throw InputError(header->at(header->size()), ": the header is one name short, and the first ",
                       "column does not hold row names. Add the name, or --skip the header");
    }
    header = nullptr;
  }
  if (header != nullptr) return header;
  return options.header == true || is_header_of_numbers(sample, rows) ? &rows[0] : nullptr;
}

}  // namespace

Text open_text(std::string_view bytes, const InputOptions& options) {
  text_limit.check(bytes.size());
  refuse_binary(bytes);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  const auto trim_end = [&] { bytes = bytes.substr(0, bytes.find_last_not_of(" \r\n\x1A") + 1); };
  trim_end();
  for (std::size_t i = 0; i < options.footer.value_or(0) && !bytes.empty(); ++i) {
    bytes = bytes.substr(0, bytes.find_last_of("\r\n") + 1);
    trim_end();
  }
  Text text{bytes};
  while (text.line <= options.skip && !text.bytes.empty()) text.take_line();
  if (text.bytes.empty()) throw InputError("the file is empty");
  text.separator = options.separator ? options.separator : find_separator(text, options);
  return text;
}

Layout find_layout(const Text& text, const InputOptions& options) {
  const Sample sample(text, options);
  Layout layout{.width = sample.filled};
  const Record* first = find_header(sample, options);
  if (first != nullptr) {
    if (sample.is_one_short(*first)) layout.header.emplace_back();
    for (const Field& field : first->fields) layout.header.push_back(field.unescaped());
    layout.width = std::max(layout.width, first->filled());
    layout.header.resize(layout.width);
    layout.rows = first->from;
    Record header;
    take_record(layout.rows, header);
  } else {
    const auto is_title = [&](const Record& r) {
      const bool is_one_text = r.filled() == 1 && sample.cell(r[0]).kind == Cell::text;
      return is_one_text || (r.size() != sample.width && !sample.cell(r[0]).is_numeric() &&
                             sample.count_numeric(r) == 0);
    };
    first = &*std::find_if_not(sample.records.begin(), sample.records.end() - 1, is_title);
    layout.rows = first->from;
    layout.width = sample.width;
  }
  layout.title_lines = first - sample.records.data();
  return layout;
}

void Layout::check_width(const Record& record) const {
  if (record.size() >= width && record.filled() <= width) return;
  throw InputError(record.at(std::min(record.size(), width)), ": the row has ",
                   counted(record.size(), "field"), " where the table has ", width,
                   width == 1 && rows.separator == ','
                       ? ". For decimal commas, give --separator ';'"
                       : ". Lines above and below a table are left out by --skip and --footer");
}

}  // namespace tool
