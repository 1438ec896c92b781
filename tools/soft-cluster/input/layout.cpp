#include "input/layout.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "input/header.hpp"
#include "input/limits.hpp"

namespace tool {
namespace {

void refuse_binary(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw InputError("this is UTF-16 text. Give --encoding utf-16");
  }
  for (const char* magic :
       {"PK\x03\x04", "\xD0\xCF\x11\xE0", "\x1F\x8B", "BZh9", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD"}) {
    if (!bytes.starts_with(magic)) continue;
    throw InputError(
        "this is a workbook or an archive other than gzip. Save it as CSV, or unpack it");
  }
}

// Whether spaces alone stand between two numbers. They also occur in names, as in "sample 12,5".
bool has_spaced_numbers(const std::vector<Record>& sample, const InputOptions& options) {
  return std::any_of(sample.begin(), sample.end(), [&](const Record& record) {
    const auto are_spaced = [&](const Field& a, const Field& b) {
      return read_cell(a.text, options).is_numeric() && read_cell(b.text, options).is_numeric() &&
             std::find(a.text.end(), b.text.begin(), '\t') == b.text.begin();
    };
    return std::adjacent_find(record.fields.begin(), record.fields.end(), are_spaced) !=
           record.fields.end();
  });
}

// Whether most records have the same number of fields, and more than one.
bool splits_evenly(const std::vector<Record>& sample) {
  std::map<std::size_t, std::size_t> counts;
  return std::any_of(sample.begin(), sample.end(), [&](const Record& record) {
    return record.size() > 1 && 2 * ++counts[record.size()] > sample.size();
  });
}

// The separator that leaves the most text in numbers, which tells 1,5;2,5 from 1,5,2,5. Without
// numbers, the first that splits the rows evenly.
char find_separator(Text text, const InputOptions& options) {
  char best = ';';  // for one column, in which a comma is then a decimal mark
  std::size_t most_bytes = 0;
  bool is_split = false;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    text.separator = separator;
    std::size_t bytes = 0;
    const std::vector<Record> sample = sample_records(text);
    for (const Record& record : sample) {
      for (const Field& field : record.fields) {
        if (record.size() < 2 || !read_cell(field.text, options).is_numeric()) continue;
        bytes += field.text.size();
      }
    }
    if (separator == ' ' && is_split && !has_spaced_numbers(sample, options)) continue;
    const bool is_even = !is_split && splits_evenly(sample);
    if (bytes > most_bytes || is_even) std::tie(best, most_bytes) = std::pair(separator, bytes);
    is_split |= is_even || bytes > 0;
  }
  return best;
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
  Layout layout{.width = sample.filled, .has_numbers = !sample.numeric.empty()};
  const Record* first = find_header(sample, options);
  if (first != nullptr) {
    if (sample.is_one_short(*first)) layout.header.emplace_back();
    for (std::size_t j = 0; j < first->size(); ++j) layout.header.push_back(first->name(j));
    layout.width = std::max(layout.width, first->filled());
    layout.header.resize(layout.width);
    layout.rows = first->from;
    Record header;
    take_record(layout.rows, header);
  } else {
    const auto is_title = [&](const Record& r) {
      const bool is_one_text = (layout.has_numbers || sample.width > 1) && r.filled() == 1 &&
                               sample.cell(r[0]).kind == Cell::text;
      return is_one_text || (r.size() != sample.width && !sample.cell(r[0]).is_numeric() &&
                             sample.count_numeric(r) == 0);
    };
    first = &*std::find_if_not(sample.records.begin(), sample.records.end() - 1, is_title);
    layout.rows = first == sample.records.data() ? text : first->from;
    layout.width = sample.width;
  }
  layout.title_lines = first - sample.records.data();
  const auto& all = sample.records;
  const auto is_hashed_row = [&](const Record& r) {
    return r.starts_with_hash() && sample.is_full_row(r);
  };
  layout.names_have_hashes =
      2 * std::count_if(all.begin(), all.end(), is_hashed_row) >= std::ssize(all) - 1;
  return layout;
}

}  // namespace tool
