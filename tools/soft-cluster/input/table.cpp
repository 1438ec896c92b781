// Tables of features.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "input/doubts.hpp"
#include "input/readers.hpp"
#include "input/roles.hpp"

namespace tool {
namespace {

struct Table {
  std::shared_ptr<double[]> cells{};  // of all columns, each with room for every line
  std::vector<Column> columns{};
  std::vector<std::size_t>
      lines{};  // of each row in the file; 0 for one without values, which is in no Column
};

Table read_columns(const Layout& layout, Rows& rows, const InputOptions& options) {
  // Each row has a line end, and a byte for each column. Room that stays unused costs nothing.
  const std::string_view bytes = layout.rows.bytes;
  std::size_t room = 1;
  for (const char end : {'\n', '\r'}) {
    for (std::size_t at = bytes.find(end); at != bytes.npos; at = bytes.find(end, at + 1)) ++room;
  }
  room = std::min(room, bytes.size() / layout.width + 1);
  Table table{std::shared_ptr<double[]>(new double[room * layout.width]),
              std::vector<Column>(layout.width)};
  for (std::size_t j = 0; j < layout.width; ++j)
    table.columns[j].values = {&table.cells[j * room], std::size_t{0}};
  for (Record record; rows.take(record, true);) {
    const bool has_values = !record.is_blank();
    table.lines.push_back(has_values ? record.from.line : 0);
    row_limit.check(table.lines.size());
    for (std::size_t j = 0; has_values && j < layout.width; ++j) {
      table.columns[j].add({record.at(j), record.fields[j].text}, options);
    }
  }
  if (table.columns[0].values.empty()) throw InputError("there are no rows below the header");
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
                         column.first_fault.at.line == table.lines[0]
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
    if (roles.is_categorical[j]) builders.try_emplace(j);
  }
  if (roles.labels) builders.try_emplace(*roles.labels);
  if (roles.known) builders.try_emplace(*roles.known);
  for (const std::size_t j : roles.texts) builders.try_emplace(j);
  if (builders.empty() && !roles.names && !roles.weights) return {};
  Rows rows(layout, options);
  for (Record record; rows.take(record, true);) {
    if (roles.names) data.names.push_back(record.name(*roles.names));
    if (const auto j = roles.weights) {
      data.weights.push_back(record.is_blank() ? 0 : read_cell(record[*j], options).value);
      if (!(data.weights.back() >= 0)) {
        throw InputError(Example{record.at(*j), record[*j]},
                         " is no weight, which is a number of at least 0");
      }
    }
    for (auto& [j, builder] : builders) builder.add(record.name(j));
  }
  std::map<std::size_t, Factor> factors;
  for (auto& [j, builder] : builders) {
    factors[j] = std::move(builder).finish(column_title(layout.header, j), options);
  }
  return factors;
}

// Feature f as numbers of categories: of the model's, or else of its own.
void encode(const Factor& factor, const Column& column, std::size_t f, double* cells,
            const InputOptions& options, Dataset& data) {
  if (!options.model && factor.levels.size() > sc::most_categories) {
    throw InputError("the column ", in_quotes(factor.name), " has ", factor.levels.size(),
                     " categories, more than the limit of ", sc::most_categories,
                     ". Leave it out with --ignore");
  }
  data.categories.resize(data.values.columns);
  data.categories[f] = options.model           ? options.model->categories[f]
                       : column.is_yes_or_no() ? ModelColumns::yes_and_no()
                                               : factor.levels;
  const ModelColumns known{.categories = {data.categories[f]}};
  std::vector<double> numbers;
  std::vector<std::string> unseen;
  for (const std::string& level : factor.levels) {
    if (std::isnan(numbers.emplace_back(known.code(0, level)))) unseen.push_back(level);
  }
  std::transform(factor.codes.begin(), factor.codes.end(), cells,
                 [&](int code) { return code == Factor::missing ? missing_value : numbers[code]; });
  const auto note = [&](std::string_view what, const std::vector<std::string>& texts) {
    if (texts.empty()) return;
    data.notes.push_back(concat("In ", in_quotes(factor.name), what, listed(texts, 5), '.'));
  };
  note(", read ", factor.merged);
  note(", categories that the model has not seen count as missing: ", unseen);
}

}  // namespace

Dataset read_table(const Layout& layout, const InputOptions& options) {
  Rows rows(layout, options);
  Table table = read_columns(layout, rows, options);
  const std::size_t n = table.lines.size();
  Dataset data{.n_objects = n, .notes = rows.finish()};
  if (options.doubts_features) refuse_pair_list(layout, table.columns, options);
  const ColumnRoles roles = assign_roles(layout, table.columns, options);
  check_numbers(table, roles, layout.rows.separator, options);

  const std::size_t d = roles.features.size();
  data.unused_columns = roles.unused;
  std::map<std::size_t, Factor> factors = read_texts(layout, roles, options, data);
  // The features go side by side. If they only move towards the front, that is in the table's own
  // memory, since fresh pages cost a third as much as parsing does.
  std::shared_ptr<double[]> cells = table.cells;
  if (!std::is_sorted(roles.features.begin(), roles.features.end()) ||
      table.columns[0].values.size() < n)
    cells.reset(new double[n * d]);
  data.values = {{cells, cells.get()}, n, d, true};
  std::set<std::string> names;
  for (std::size_t f = 0; f < d; ++f) {
    const std::size_t j = roles.features[f];
    double* const to = &cells[f * n];
    const double* from = table.columns[j].values.data();
    for (std::size_t i = 0; i < n; ++i) to[i] = table.lines[i] > 0 ? *from++ : missing_value;
    if (roles.is_categorical[j]) encode(factors[j], table.columns[j], f, to, options, data);
    data.n_missing += std::count_if(to, to + n, [](double x) { return std::isnan(x); });
    data.columns.push_back(column_title(layout.header, j));
    if (!layout.header.empty() && !layout.header[j].empty()) names.insert(layout.header[j]);
  }
  data.columns_are_named = names.size() == d;
  for (auto& [j, factor] : factors) {
    if (j == roles.known) data.known = factor;
    if (j == roles.labels) {
      data.labels = std::move(factor);
    } else if (options.keeps_text && factor.levels.size() <= sc::most_categories) {
      data.factors.push_back(std::move(factor));
    }
  }
  refuse_odd_rows(data, table.lines, options);
  return data;
}

}  // namespace tool
