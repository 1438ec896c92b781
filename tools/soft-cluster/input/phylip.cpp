// PHYLIP distance matrices: the number of objects, then each one's name and row, which may wrap.
#include "input/cells.hpp"
#include "input/readers.hpp"
#include "input/square.hpp"

namespace tool {
namespace {

// In the strict format a name is the first ten characters, and may hold spaces.
constexpr std::size_t strict_name_width = 10;

std::string take_name(Record& record, bool strict) {
  if (!strict) {
    std::string name = record.name(0);
    record.fields.erase(record.fields.begin());
    return name;
  }
  Text rest = record.from;
  const std::string_view line = rest.take_line();
  const std::string_view name = line.substr(0, strict_name_width);
  Text values{line.substr(name.size()), record.from.line, ' '};
  if (!take_record(values, record)) record.fields.clear();
  return std::string(name.substr(0, name.find_last_not_of(" \t") + 1));
}

// The first row tells by its length, or if it may wrap, by whether it starts on the diagonal.
Shape shape_of(const Record& first_row, std::size_t n, const InputOptions& options) {
  if (first_row.size() == 0) return {Shape::lower, false, n};
  const bool is_off_diagonal = options.similarity == true
                                   ? first_row.size() + 1 == n
                                   : read_cell(first_row[0], options).value > 0;
  if (first_row.size() == 1 && (n > 2 || !is_off_diagonal)) return {Shape::lower, true, n};
  if (first_row.size() < n && is_off_diagonal) return {Shape::upper, false, n};
  return {Shape::whole, true, n};
}

// `names` shows how far a reading got that fails.
Dataset read_rows(Text text, std::size_t n, bool strict, const InputOptions& options,
                  std::vector<std::string>& names) {
  NumberReader read_number(options);
  std::vector<Row> rows;
  Shape shape;
  Record record;
  const auto take_line = [&] {
    if (take_record(text, record)) return;
    throw InputError(Position{text.line - 1, 1}, ": the file ends within the ", n,
                     " rows that its first line promises");
  };
  for (std::size_t i = 0; i < n; ++i) {
    take_line();
    std::vector<double>& values = rows.emplace_back(Row{record.from.line}).values;
    names.push_back(take_name(record, strict));
    if (i == 0) shape = shape_of(record, n, options);
    const std::size_t end = shape.length(i);
    for (std::size_t name_fields = 1;; name_fields = 0) {
      for (std::size_t j = 0; j < record.size(); ++j) {
        const Example cell{record.at(j + name_fields), record[j]};
        if (values.size() == end) throw InputError(cell, " is one value too many for row ", i + 1);
        values.push_back(read_number(cell));
      }
      if (values.size() == end) break;
      take_line();
    }
  }
  if (take_record(text, record)) {
    throw InputError(record.at(0), ": more follows the ", n, " rows that the first line promises");
  }
  read_number.check_marks(' ');
  Dataset data = checked_rows(rows, shape, true, options);
  data.names = std::move(names);
  return data;
}

// A bare triangle also starts with one number, but then has two.
bool is_phylip(Text text) {
  const char separator = text.separator;
  Text top{text.bytes, text.line, ' '};  // the number may be indented by a tab
  Record first, second;
  if (!take_record(top, first) || first.size() != 1) return false;
  text = {top.bytes, top.line, separator == '\t' ? ' ' : separator};
  const std::size_t n = read_count(first[0]).value_or(0);
  if (n < 2 || !take_record(text, second)) return false;
  if (is_word(second[0])) {  // a name; only a decimal comma splits it off
    return text.separator == ' ' || second.size() == 1 ||
           second[0].find_first_of(" \t") != second[0].npos;
  }
  if (text.separator != ' ' && second.size() > 1) return false;
  if (second.filled() != 2) return true;
  std::size_t n_rows = 1;
  for (Record row; take_record(text, row) && read_cell(row[n_rows + 1], {}).value == 0;) ++n_rows;
  return n_rows == n;
}

}  // namespace

std::optional<Text> find_phylip(Text text) {
  constexpr int most_titles = 10;
  for (int line = 0; line <= most_titles && !text.bytes.empty(); ++line) {
    if (is_phylip(text)) return text;
    const std::string_view title = text.take_line();
    Text words{title, 1, ' '};
    Record record;
    // Below a header, a lone number is the first row of a triangle.
    if (take_record(words, record) && read_cell(record[0], {}).is_numeric()) break;
  }
  return {};
}

Dataset read_phylip(Text text, const InputOptions& options) {
  text.separator = ' ';
  Record first;
  const std::size_t n = take_record(text, first) ? read_count(first[0]).value_or(0) : 0;
  if (n < 2) throw InputError(first.at(0), ": PHYLIP starts with the number of objects, 2 or more");
  matrix_limit.check(n);
  if (n * (n - 1) > text.bytes.size()) {  // a digit and a space for each pair
    throw InputError(first.at(0), ": the file is too short for the ", n, " objects it promises");
  }
  std::vector<std::string> relaxed_names, strict_names;
  try {
    return read_rows(text, n, false, options, relaxed_names);
  } catch (const InputError&) {
    try {
      return read_rows(text, n, true, options, strict_names);
    } catch (const InputError&) {
      if (strict_names.size() > relaxed_names.size())
        throw;  // the reading that got further knows the cause
    }
    throw;
  }
}

}  // namespace tool
