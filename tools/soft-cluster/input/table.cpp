// Tables of features.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "input/limits.hpp"
#include "input/lookalikes.hpp"
#include "input/readers.hpp"
#include "input/roles.hpp"
#include "input/rows.hpp"

namespace tool {
namespace {

struct Table {
  std::vector<Column> columns{};
  std::size_t n_rows = 0;
  EdgeLines lines{};
  std::vector<std::string> notes{};
};

Table read_columns(const Layout& layout, const InputOptions& options) {
  constexpr std::size_t telling_rows = 1000, spare_rows = 100;  // to foresee how many will come
  Table table{std::vector<Column>(layout.width)};
  Rows rows(layout, options);
  std::array<std::size_t, EdgeLines::n_last> ring{};
  for (Record record; rows.take(record);) {
    if (table.n_rows == 0) table.lines.first = record.from.line;
    ring[table.n_rows % ring.size()] = record.from.line;
    row_limit.check(++table.n_rows);
    for (std::size_t j = 0; j < layout.width; ++j) {
      table.columns[j].add({record.at(j), record.fields[j].text}, options);
    }
    if (table.n_rows != telling_rows) continue;
    const std::size_t size = layout.rows.bytes.size();
    const std::size_t row_bytes = (size - rows.bytes_left()) / (telling_rows + spare_rows) + 1;
    for (Column& column : table.columns) column.values.reserve(size / row_bytes);
  }
  rows.finish(table.notes);
  if (table.n_rows == 0) throw InputError("there are no rows below the header");
  std::rotate(ring.begin(), ring.begin() + table.n_rows % ring.size(), ring.end());
  table.lines.last.assign(ring.begin(), ring.end());
  return table;
}

void check_numbers(const Table& table, const ColumnRoles& roles, char separator,
                   const InputOptions& options) {
  if (roles.features.empty()) {
    throw InputError("no column of features is left. Not used: ", listed(roles.unused),
                     ". Choose columns with --columns");
  }
  std::vector<std::size_t> numeric = roles.features;
  std::erase_if(numeric, [&](std::size_t j) { return roles.is_categorical[j]; });
  if (roles.weights) numeric.push_back(*roles.weights);
  DecimalMarks marks;
  for (const std::size_t j : numeric) {
    const Column& column = table.columns[j];
    if (column.first_fault) {
      throw not_a_number(column.first_fault,
                         column.first_fault.at.line == table.lines.first
                             ? ". If the row holds units or the like, leave it out with --drop-rows"
                             : ", or give the column to --ignore or --categorical");
    }
    marks.merge(column.marks);
  }
  marks.check(separator, options);
}

// Which columns hold text is known only after the first pass, so they take a second. Returns the
// columns of categories: the features, the labels, and those that the report may show.
std::map<std::size_t, Factor> read_texts(const Layout& layout, const ColumnRoles& roles,
                                         const InputOptions& options, Dataset& data) {
  std::map<std::size_t, FactorBuilder> builders;
  for (const std::size_t j : roles.features) {
    if (roles.is_categorical[j]) builders.emplace(j, options);
  }
  if (roles.labels) builders.emplace(*roles.labels, options);
  for (const std::size_t j : roles.texts) {
    if (options.keeps_text) builders.emplace(j, options);
  }
  if (builders.empty() && !roles.names && !roles.weights) return {};
  Rows rows(layout, options);
  Record record;
  for (std::size_t i = 0; rows.take(record); ++i) {
    if (roles.names) data.names.push_back(record.fields[*roles.names].unescaped());
    if (roles.weights && !(data.weights[i] >= 0)) {
      throw InputError(Example{record.at(*roles.weights), record[*roles.weights]},
                       " is no weight, which is a number of at least 0");
    }
    for (auto& [j, builder] : builders) builder.add(record.fields[j].unescaped());
  }
  std::map<std::size_t, Factor> factors;
  for (auto& [j, builder] : builders) {
    factors[j] = std::move(builder).finish(column_title(layout.header, j));
  }
  return factors;
}

// Feature f as numbers of categories: of the model's, or else of its own.
std::vector<double> encode(const Factor& factor, bool is_yes_or_no, std::size_t f,
                           const InputOptions& options, Dataset& data) {
  if (!options.model && factor.levels.size() > most_categories) {
    throw InputError("the column ", in_quotes(factor.name), " has ", factor.levels.size(),
                     " categories, more than the limit of ", most_categories,
                     ". Leave it out with --ignore");
  }
  data.categories[f] = options.model  ? options.model->categories[f]
                       : is_yes_or_no ? ModelColumns::yes_and_no()
                                      : factor.levels;
  const ModelColumns known{.categories = {data.categories[f]}};
  std::vector<double> numbers, values;
  std::vector<std::string> unseen;
  for (const std::string& level : factor.levels) {
    numbers.push_back(known.code(0, level));
    if (std::isnan(numbers.back()) && options.model) unseen.push_back(level);
  }
  values.reserve(factor.codes.size());
  for (const int code : factor.codes) values.push_back(code < 0 ? missing_value : numbers[code]);
  if (!unseen.empty()) {
    data.notes.push_back(
        concat("Categories of ", in_quotes(factor.name),
               " that the model has not seen count as missing: ", listed(unseen, 5), '.'));
  }
  return values;
}

}  // namespace

Dataset read_table(const Text& text, const InputOptions& options) {
  const Layout layout = find_layout(text, options);
  Table table = read_columns(layout, options);
  if (options.doubts_features) refuse_pair_list(layout, table.columns, options);
  const ColumnRoles roles = assign_roles(layout, table.columns, options);
  check_numbers(table, roles, text.separator, options);

  const std::size_t n = table.n_rows, d = roles.features.size();
  Dataset data{.n_objects = n, .unused_columns = roles.unused, .notes = std::move(table.notes)};
  if (roles.weights) data.weights = std::move(table.columns[*roles.weights].values);
  std::map<std::size_t, Factor> factors = read_texts(layout, roles, options, data);
  std::vector<double> values;
  values.reserve(n * d);
  std::set<std::string> names;
  for (std::size_t f = 0; f < d; ++f) {
    const std::size_t j = roles.features[f];
    std::vector<double> column = std::move(table.columns[j].values);
    if (roles.is_categorical[j]) {
      data.categories.resize(d);
      column = encode(factors[j], table.columns[j].is_yes_or_no(), f, options, data);
    }
    data.n_missing +=
        std::count_if(column.begin(), column.end(), [](double x) { return std::isnan(x); });
    values.insert(values.end(), column.begin(), column.end());
    data.columns.push_back(column_title(layout.header, j));
    if (!layout.header.empty() && !layout.header[j].empty()) names.insert(layout.header[j]);
  }
  data.columns_are_named = names.size() == d;
  data.values = Numbers::owning(std::move(values), n, d, true);
  for (auto& [j, factor] : factors) {
    if (j == roles.labels) {
      data.labels = std::move(factor);
    } else if (options.keeps_text && factor.levels.size() <= most_categories) {
      data.factors.push_back(std::move(factor));
    }
  }
  refuse_odd_rows(data, table.lines, options);
  return data;
}

}  // namespace tool
