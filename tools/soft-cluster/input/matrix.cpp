// Dissimilarities as a square or triangular table, with or without names.
#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "input/cells.hpp"
#include "input/readers.hpp"
#include "input/square.hpp"

namespace tool {
namespace {

// What stands above the first row of numbers.
struct Heading {
  std::vector<std::string> header{};  // with or without a corner
  std::size_t header_line = 0;
  std::string lone_name{};  // the first row of a lower triangle without its diagonal
  Text rows{};
};

// A header of numbers repeats the first column, or counts as pandas' 0, 1, 2 does.
bool is_header_of_numbers(std::span<const Record> records, const InputOptions& options) {
  if (records.size() < 3 || records[0].filled() < 2) return false;
  const Record& top = records[0];
  const auto repeats_rows = [&](std::size_t corner) {
    std::set<std::size_t> names;  // a symmetric matrix also repeats its first column
    for (std::size_t j = corner; j < top.filled(); ++j) {
      const auto name = read_count(top[j]);
      if (!name || !names.insert(*name).second) return false;
    }
    return top[corner] == records[1][0] && top[corner + 1] == records[2][0];
  };
  const auto counts_from = [&](std::size_t corner, std::size_t start) {
    for (std::size_t j = corner; j < top.filled(); ++j) {
      if (read_count(top[j]) != start + j - corner) return false;
    }
    return true;
  };
  const auto cell = [&](std::size_t i, std::size_t j) { return read_cell(records[i][j], options); };
  if (cell(0, 0).kind == Cell::text) return repeats_rows(1);
  if (top[0].empty()) {  // a corner, unless the whole diagonal is left empty
    const bool counts = counts_from(1, 0) || counts_from(1, 1);
    return repeats_rows(1) && (cell(1, 1).kind == Cell::number || counts);
  }
  if (repeats_rows(0) && records[1].size() == top.size() + 1) return true;
  if (records[1].size() != top.size()) return false;
  // Points on a line have such a first row too, in a square or in an upper triangle.
  const auto is_set = [&](std::size_t i, std::size_t j) { return cell(i, j).value > 0; };
  if (counts_from(0, 1)) return !is_set(1, 0) || records[2].filled() > records[1].filled();
  const bool mirrors = is_set(1, 0) ? repeats_rows(1) : !is_set(2, 0);
  return counts_from(0, 0) && (is_set(1, 1) || is_set(2, 2) || !mirrors);
}

Heading read_heading(const Text& text, const InputOptions& options) {
  const std::vector<Record> sample = sample_records(text);
  const auto count = [&](const Record& record, Cell::Kind kind) {
    return std::count_if(record.fields.begin() + 1, record.fields.end(),
                         [&](const Field& f) { return read_cell(f.text, options).kind == kind; });
  };
  const auto holds_numbers = [&](const Record& record) {
    const bool starts_with_number = read_cell(record[0], options).is_numeric();
    return starts_with_number + count(record, Cell::number) > count(record, Cell::text);
  };
  auto first = std::find_if(sample.begin(), sample.end(), holds_numbers);
  if (first == sample.end()) {
    throw InputError(
        "no row is one of numbers. For pairs in a wider table, give --columns FROM,TO,VALUE");
  }
  const Record* header = nullptr;
  Heading heading;
  for (auto record = sample.begin(); record != first; ++record) {
    const bool has_names = count(*record, Cell::text) > 0;
    if (has_names) header = &*record;
    heading.lone_name = has_names ? "" : record->name(0);
  }
  if (header != nullptr && header->size() + 1 < first->filled()) header = nullptr;  // a title
  if (header == nullptr && first + 1 != sample.end() &&
      options.header.value_or(is_header_of_numbers({first, sample.end()}, options))) {
    header = &*first++;
  }
  if (header != nullptr && options.header != false) {
    heading.header_line = header->from.line;
    for (std::size_t j = 0; j < header->filled(); ++j) heading.header.push_back(header->name(j));
  }
  heading.rows = first->from;
  return heading;
}

// Reads every field but the first, which may yet prove to be a name.
std::vector<Row> read_rows(Text text, NumberReader& read_number) {
  std::vector<Row> rows;
  for (Record record; take_record(text, record);) {
    matrix_limit.check(rows.size() + 1);
    Row& row =
        rows.emplace_back(Row{record.from.line, record.name(0), record.size(), {missing_value}});
    row.values.reserve(record.filled());
    for (std::size_t j = 1; j < record.filled(); ++j) {
      row.values.push_back(read_number({record.at(j), record[j]}));
    }
  }
  return rows;
}

bool starts_with_names(const std::vector<Row>& rows, const Heading& heading,
                       const InputOptions& options) {
  if (!options.names.empty()) return options.names != "none";
  std::size_t texts = 0, whole = 0, widest = 0, counting = 0;
  const std::size_t start = rows[0].first != "0";
  for (std::size_t i = 0; i < rows.size(); ++i) {
    texts += read_cell(rows[i].first, options).kind == Cell::text;
    whole += read_count(rows[i].first).has_value();
    counting += read_count(rows[i].first) == i + start;
    widest = std::max(widest, rows[i].values.size());
  }
  if (2 * texts >= rows.size() || (whole == rows.size() && widest == rows.size() + 1)) return true;
  if (!heading.header.empty()) {
    return heading.header[0].empty() || heading.header.back() == rows.back().first;
  }
  if (rows.size() >= 3 && counting == rows.size() && rows[0].values.size() == 1 &&
      rows[1].values.back() > 0) {
    throw InputError(Position{rows[0].line, 1}, ": the first column counts up, and may be ",
                     "names or dissimilarities. Give --names 1 or --names none");
  }
  return false;
}

// Rows and columns may be named in different styles, as R's X1 and 1 are, but not in two orders.
void refuse_other_order(const std::vector<std::string>& header,
                        const std::vector<std::string>& names, const Heading& heading) {
  const NameIndex rows(names);
  const auto is_known = [&](const std::string& name) { return !rows.find(name).empty(); };
  const bool has_one_style = std::all_of(header.begin(), header.end(), is_known);
  for (std::size_t j = 0; j < header.size(); ++j) {
    const std::span found = rows.find(header[j]);
    if (found.empty() || is_among(j, found)) continue;
    if (!has_one_style && read_count(header[j])) continue;  // numbered from 0, and from 1
    throw InputError(Position{heading.header_line, 1}, ": object ", j + 1, " is ",
                     in_quotes(header[j]), " in the header, but ", in_quotes(names[j]),
                     " among the rows. Put rows and columns in the same order");
  }
}

std::vector<std::string> object_names(const std::vector<Row>& rows, const Heading& heading,
                                      const Shape& shape, bool named) {
  std::vector<std::string> header = heading.header;
  if ((named && header.size() > shape.n) || (!header.empty() && header[0].empty())) {
    header.erase(header.begin());
  }
  // R prints a triangle with no column for the last object.
  if (!header.empty() && header.size() != shape.n && !(named && header.size() + 1 == shape.n)) {
    // Only a lower triangle can lose rows unnoticed; above other shapes this is a title.
    if (shape.part == Shape::lower &&
        heading.header_line + 1 + !heading.lone_name.empty() == heading.rows.line) {
      throw InputError(Position{heading.header_line, 1}, ": the header has ", header.size(),
                       " names, but the matrix has ", shape.n,
                       " rows. If it is a title, --skip it");
    }
    header.clear();
  }
  if (!named) return header;
  std::vector<std::string> names;
  if (shape.first_row == 1) names.push_back(header.empty() ? heading.lone_name : header.front());
  for (const Row& row : rows) names.push_back(row.first);
  if (names.size() < shape.n) names.push_back(header.size() == shape.n ? header.back() : "");
  if (shape.n > rows.size() && (shape.first_row == 1 ? names.front() : names.back()).empty()) {
    throw InputError(Position{rows[0].line, 2}, ": a triangle without a zero diagonal describes ",
                     shape.n, " objects, but only ", rows.size(), " are named");
  }
  refuse_other_order(header, names, heading);
  return names;
}

}  // namespace

Dataset read_matrix(const Text& text, const InputOptions& options) {
  const Heading heading = read_heading(text, options);
  NumberReader read_number(options);
  std::vector<Row> rows = read_rows(heading.rows, read_number);
  const bool named = starts_with_names(rows, heading, options);
  for (Row& row : rows) {
    if (named) {
      row.values.erase(row.values.begin());
    } else {
      row.values[0] = read_number({{row.line, 1}, row.first});
    }
    while (!row.values.empty() && std::isnan(row.values.back())) row.values.pop_back();
  }
  read_number.check_marks(text.separator);

  const Shape shape = shape_of_rows(rows, named, options.similarity == true);
  std::vector<std::string> names = object_names(rows, heading, shape, named);
  Dataset data = checked_rows(rows, shape, named, options);
  data.names = std::move(names);
  return data;
}

}  // namespace tool
