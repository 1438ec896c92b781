// Tables of features.
#include <algorithm>
#include <cmath>
#include <set>

#include "input/columns.hpp"
#include "input/limits.hpp"
#include "input/readers.hpp"

namespace tool {
namespace {

struct Table {
  std::vector<Column> columns{};
  std::size_t n_rows = 0;
  std::size_t n_blank_rows = 0;  // between rows of data
  Record last{};
};

Table read_columns(const Layout& layout, const InputOptions& options) {
  Table table{std::vector<Column>(layout.width)};
  Text rest = layout.rows;
  Record record;
  for (std::size_t line = 0; take_record(rest, record); line = rest.line) {
    layout.check_width(record);
    row_limit.check(++table.n_rows);
    if (line != 0) table.n_blank_rows += record.from.line - line;
    for (std::size_t j = 0; j < layout.width; ++j) {
      table.columns[j].add({record.at(j), record.fields[j].text}, options);
    }
    if (table.n_rows == 1000) {  // enough to tell how many will come
      const std::size_t row_bytes = (layout.rows.bytes.size() - rest.bytes.size()) / 1100 + 1;
      for (Column& column : table.columns)
        column.values.reserve(layout.rows.bytes.size() / row_bytes);
    }
    std::swap(record, table.last);
  }
  if (table.n_rows == 0) throw InputError("there are no rows below the header");
  return table;
}

void check_numbers(const Table& table, const ColumnRoles& roles, char separator,
                   const InputOptions& options) {
  if (roles.features.empty()) {
    throw InputError("no column of features is left. Not used: ", listed(roles.unused),
                     ". Choose columns with --columns");
  }
  std::vector<std::size_t> numeric = roles.features;
  if (roles.weights) numeric.push_back(*roles.weights);
  DecimalMarks marks;
  for (const std::size_t j : numeric) {
    const Column& column = table.columns[j];
    if (column.first_fault) {
      throw not_a_number(column.first_fault, ", or leave the column out with --ignore");
    }
    marks.merge(column.marks);
  }
  marks.check(separator, options);
}

// A spreadsheet's row of totals would be one far outlier.
void refuse_totals(const Table& table, const ColumnRoles& roles) {
  const auto ends_in_sum = [&](std::size_t j) {
    const std::vector<double>& values = table.columns[j].values;
    double sum = 0;
    for (std::size_t i = 0; i + 1 < values.size(); ++i)
      sum += std::isnan(values[i]) ? 0 : values[i];
    return std::abs(values.back() - sum) < 1e-4 * std::abs(sum);
  };
  const auto says_total = [](const Field& field) {
    const std::string word = lower_case(field.text);
    return word.find("total") != std::string::npos || word.starts_with("sum");
  };
  const bool is_named = std::any_of(table.last.fields.begin(), table.last.fields.end(), says_total);
  const auto sums = std::count_if(roles.features.begin(), roles.features.end(), ends_in_sum);
  const bool all_sums = table.n_rows >= 5 && sums >= 2 && sums == std::ssize(roles.features);
  if (!all_sums && !(is_named && sums > 0)) return;
  throw InputError(table.last.at(roles.features[0]),
                   ": the last row holds the totals of the others",
                   ". Give --footer 1 to leave it out, or --footer 0 to cluster it");
}

// Which columns hold text is known only after the first pass, so they take a second.
void read_text_columns(const Layout& layout, const ColumnRoles& roles, Dataset& data) {
  if (!roles.names && !roles.labels && !roles.weights) return;
  Text rest = layout.rows;
  Record record;
  for (std::size_t i = 0; take_record(rest, record); ++i) {
    if (roles.names) data.names.push_back(record.fields[*roles.names].unescaped());
    if (roles.labels) data.labels.push_back(record.fields[*roles.labels].unescaped());
    if (roles.weights && !(data.weights[i] >= 0)) {
      throw InputError(Example{record.at(*roles.weights), record[*roles.weights]},
                       " is no weight, which is a number of at least 0");
    }
  }
}

}  // namespace

Dataset read_table(const Text& text, const InputOptions& options) {
  const Layout layout = find_layout(text, options);
  Table table = read_columns(layout, options);
  const ColumnRoles roles = assign_roles(layout, table.columns, options);
  check_numbers(table, roles, text.separator, options);
  if (!options.footer) refuse_totals(table, roles);

  Dataset data{.n_objects = table.n_rows, .unused_columns = roles.unused};
  std::vector<double> values;
  values.reserve(table.n_rows * roles.features.size());
  std::set<std::string> names;
  for (const std::size_t j : roles.features) {
    const std::vector<double> column = std::move(table.columns[j].values);
    values.insert(values.end(), column.begin(), column.end());
    data.columns.push_back(column_title(layout.header, j));
    if (!layout.header.empty() && !layout.header[j].empty()) names.insert(layout.header[j]);
  }
  data.columns_are_named = names.size() == roles.features.size();
  data.n_missing =
      std::count_if(values.begin(), values.end(), [](double x) { return std::isnan(x); });
  data.values = Numbers::owning(std::move(values), table.n_rows, roles.features.size(), true);
  if (roles.weights) data.weights = std::move(table.columns[*roles.weights].values);
  read_text_columns(layout, roles, data);

  if (layout.title_lines > 0) {
    data.notes.push_back("Skipped " + counted(layout.title_lines, "line") + " above the table.");
  }
  if (table.n_blank_rows > 0) {
    data.notes.push_back("Skipped " + counted(table.n_blank_rows, "blank row") + ".");
  }
  return data;
}

}  // namespace tool
