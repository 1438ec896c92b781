#include "input/header.hpp"

#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <span>

namespace tool {
namespace {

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

// Whether the separators are those of a sentence, as in "Survey, spring" above "1,2".
bool is_prose(const Record& record, const Record& row) {
  const auto has_space = [](const Record& r) {
    return r.size() > 1 && r[1].data() > r.from.bytes.data() && r[1].data()[-1] == ' ';
  };
  return record.from.separator != ' ' && has_space(record) && !has_space(row);
}

// The fullest record above the first row of numbers.
const Record* find_named_header(const Sample& sample, std::span<const Record> above,
                                const InputOptions& options) {
  const Record* header = nullptr;
  std::size_t best = 0;
  for (const Record& record : above) {
    const std::size_t score = header_score(sample, record);
    if (score == 0 || score < best) continue;
    const bool is_rival = score == best && (&record - 1)->from.line + 1 == record.from.line &&
                          header_score(sample, *(&record - 1)) == best &&
                          !header->starts_with_hash() && !is_prose(*header, record);
    // Directly below a header, one word in the only numeric column is a typo.
    if (is_rival && (sample.numeric.size() < 2 || record.starts_with_hash() ||
                     !options.drop_rows.empty() || options.header == true)) {
      continue;
    }
    if (is_rival && header->size() == record.size()) {
      throw InputError(record.at(0), ": this line and the one above may both be the header. Give ",
                       "--drop-rows 1 if this one holds units or the like, or --skip ",
                       record.from.line - 1, " if it holds the names");
    }
    std::tie(header, best) = std::pair(&record, score);
  }
  return header;
}

// In a table of text, the first full row if none of its cells comes again in its column.
const Record* find_header_of_text(const Sample& sample, const InputOptions& options) {
  const auto& all = sample.records;
  const auto first = std::find_if(all.begin(), all.end(), [&](const Record& r) {
    return r.size() == sample.width && 2 * r.filled() > sample.filled && !r.starts_with_hash();
  });
  if (first == all.end()) return nullptr;
  const auto repeats = [&](const Record& row) {
    for (std::size_t j = 0; j < sample.filled; ++j) {
      if (!row[j].empty() && row[j] == (*first)[j]) return true;
    }
    return false;
  };
  return options.header == true || std::none_of(first + 1, all.end(), repeats) ? &*first : nullptr;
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

// Whether the first column may hold row names: different texts or whole numbers.
bool has_row_names(const Sample& sample, std::span<const Record> rows) {
  std::set<std::string_view> names;
  return std::all_of(rows.begin(), rows.end(), [&](const Record& row) {
    const bool is_name =
        row.fields[0].quoted || read_count(row[0]) || !sample.cell(row[0]).is_numeric();
    return is_name && names.insert(row[0]).second;
  });
}

// Whether the first row rises as any axis does, and lies outside the range of every column.
bool stands_apart(const Sample& sample, std::span<const Record> rows) {
  if (rows.size() < 6 || sample.numeric.size() < 3) return false;
  double previous = -HUGE_VAL;
  for (const std::size_t j : sample.numeric) {
    const double x = sample.cell(rows[0][j]).value;
    bool has_lower = false, has_higher = false;
    for (const Record& row : rows.subspan(1)) {
      has_lower |= sample.cell(row[j]).value <= x;
      has_higher |= sample.cell(row[j]).value >= x;
    }
    if (!(x > previous) || (has_lower && has_higher)) return false;
    previous = x;
  }
  return true;
}

// Whether the first of `rows`, which holds numbers, is a header all the same.
bool is_header_of_numbers(const Sample& sample, std::span<const Record> rows) {
  if (rows.size() < 2) return false;
  const Record& first = rows[0];
  const std::size_t last = sample.numeric.back();
  const auto is_quoted = [&](const Record& r) { return last < r.size() && r.fields[last].quoted; };
  if (is_quoted(first) && !is_quoted(rows[1]) && read_count(first[last]) && read_count(first[0])) {
    return true;  // R quotes names, but not numbers
  }
  const bool has_corner = first[0].empty() && last > 0 && has_row_names(sample, rows.subspan(1));
  const bool counts_rows = read_count(rows.back()[0]).value_or(0) + 2 - rows.size() <= 1;
  if (has_corner && (sample.numeric[0] > 0 || counts_rows)) return true;

  const bool has_words = sample.count(first, Cell::text) > 0;
  const bool runs = runs_like_names(sample, first) && !runs_like_names(sample, rows[1]);
  const auto has_fraction = [&](const Record& r) { return !read_count(r[last]); };
  const std::size_t fractions = std::count_if(rows.begin(), rows.end(), has_fraction);
  const bool is_no_chance = sample.numeric.size() >= 5 || 2 * fractions >= rows.size();
  if (runs && (has_words || first[0].empty() || is_no_chance)) return true;
  if (!runs && !has_words && !(has_corner && rows.size() > 5) && !stands_apart(sample, rows))
    return false;

  const auto is_word = [&](std::size_t j) { return sample.cell(first[j]).kind == Cell::text; };
  const std::size_t j =
      has_words ? *std::find_if(sample.numeric.begin(), sample.numeric.end(), is_word) : last;
  throw InputError(Example{first.at(j), first[j]},
                   has_words ? " is not a number, though others in its row are"
                             : " ends a row of numbers that may be names or data",
                   ". If this row is the header, give --header; if it is data, --no-header");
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

// "Survey results" above three numbers may be a title, or R's header above row names. R quotes
// its names, or numbers the rows in order.
void refuse_possible_title(const Sample& sample, const Record& header,
                           std::span<const Record> rows) {
  const bool counts_rows = read_count(rows.back()[0]).value_or(0) + 1 - rows.size() <= 1;
  const bool reads_as_title =
      header.size() == 1 || header.from.separator == ' ' || is_prose(header, rows[0]);
  if (!reads_as_title || header.fields[0].quoted || sample.numeric[0] > 0 || counts_rows) {
    return;
  }
  throw InputError(header.at(0), ": this may be a title, or a header above row names. Give --skip ",
                   header.from.line, " for a title, or --header");
}

}  // namespace

Sample::Sample(const Text& text, const InputOptions& options)
    : records(sample_records(text)), options_(options) {
  constexpr std::size_t most_titles = 10;  // more rows of text than these are the table
  const auto has_numbers = [&](const Record& record) { return has_number(record, options); };
  std::map<std::size_t, std::vector<const Record*>> by_width;
  const auto collect = [&](const auto& counts) {
    for (const Record& record : records) {
      if (!counts(record)) continue;
      auto& alike = by_width[record.size()];
      alike.push_back(&record);
      if (alike.size() >= by_width[width].size()) width = record.size();
    }
  };
  collect(has_numbers);
  const auto is_text_row = [&](const Record& r) {
    return (width == 0 || r.size() == width) && r.filled() > 1 && !has_numbers(r);
  };
  const std::size_t n_texts = std::count_if(records.begin(), records.end(), is_text_row);
  const bool is_text = width == 0 || n_texts > most_titles;
  if (width == 0 && records.size() < 2) throw InputError("there are no rows below the header");
  if (is_text) collect(std::not_fn(has_numbers));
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

const Record* find_header(const Sample& sample, const InputOptions& options) {
  if (options.header == false) return nullptr;
  if (sample.numeric.empty()) return find_header_of_text(sample, options);
  const auto& all = sample.records;
  const auto starts_data = [&](const Record& r) {
    // As "Survey, 2024" is, above a header.
    const bool is_title = &r != &all.back() && sample.count(r, Cell::text) > 0 &&
                          sample.count(*(&r + 1), Cell::text) == sample.numeric.size();
    return sample.is_full_row(r) && !is_title;
  };
  auto numbers = std::find_if(all.begin(), all.end(), starts_data);
  if (numbers == all.end()) {  // every row is half empty
    numbers = std::find_if(all.begin(), all.end(),
                           [&](const Record& r) { return sample.count_numeric(r) > 0; });
  }
  if (numbers == all.end()) return nullptr;
  const std::span rows(numbers, all.end());
  const Record* header = find_named_header(sample, {all.begin(), numbers}, options);
  if (header != nullptr && sample.is_one_short(*header)) {
    const bool may_be_title = header->size() == 1;
    if (may_be_title && header->from.separator == ',' && !options.separator) {
      refuse_split_decimals(sample, rows);
    }
    if (has_row_names(sample, rows)) {
      if (!options.header && options.names.empty()) refuse_possible_title(sample, *header, rows);
      return header;
    }
    if (!may_be_title) {
      throw InputError(header->at(header->size()), ": the header is one name short, and the first ",
                       "column does not hold row names. Add the name, or --skip this line");
    }
    header = nullptr;
  }
  if (header != nullptr) return header;
  return options.header == true || is_header_of_numbers(sample, rows) ? &rows[0] : nullptr;
}

}  // namespace tool
