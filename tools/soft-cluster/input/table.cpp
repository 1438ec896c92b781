// Tables of features.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include "input/limits.hpp"
#include "input/lookalikes.hpp"
#include "input/odd_rows.hpp"
#include "input/readers.hpp"
#include "input/roles.hpp"
#include "input/rows.hpp"

namespace tool {
namespace {

struct Table {
  std::shared_ptr<double[]> cells{};  // of all columns, each with room for every line
  std::vector<Column> columns{};
  std::size_t n_rows = 0;
  EdgeLines lines{};
  std::vector<std::string> notes{};
};

// No fewer than the rows. Each has a line, and a byte for each column.
std::size_t most_rows(const Layout& layout) {
  const std::string_view bytes = layout.rows.bytes;
  std::size_t lines = 1;
  for (const char end : {'\n', '\r'}) {
    for (std::size_t at = bytes.find(end); at != bytes.npos; at = bytes.find(end, at + 1)) {
      lines += end == '\n' || !bytes.substr(at + 1).starts_with('\n');
    }
  }
  return std::min(lines, bytes.size() / layout.width + 1);
}

Table read_columns(const Layout& layout, const InputOptions& options) {
  const std::size_t room = most_rows(layout);
  Table table{std::shared_ptr<double[]>(new double[room * layout.width]),
              std::vector<Column>(layout.width)};
  for (std::size_t j = 0; j < layout.width; ++j)
    table.columns[j].values = {&table.cells[j * room], std::size_t{0}};
  Rows rows(layout, options);
  std::array<std::size_t, EdgeLines::n_last> ring{};
  for (Record record; rows.take(record);) {
    if (table.n_rows == 0) table.lines.first = record.from.line;
    ring[table.n_rows % ring.size()] = record.from.line;
    row_limit.check(++table.n_rows);
    for (std::size_t j = 0; j < layout.width; ++j) {
      table.columns[j].add({record.at(j), record.fields[j].text}, options);
    }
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
void encode(const Factor& factor, Column& column, std::size_t f, const InputOptions& options,
            Dataset& data) {
  if (!options.model && factor.levels.size() > most_categories) {
    throw InputError("the column ", in_quotes(factor.name), " has ", factor.levels.size(),
                     " categories, more than the limit of ", most_categories,
                     ". Leave it out with --ignore");
  }
  ModelColumns known;
  std::vector<std::string>& categories = known.categories.emplace_back();
  const bool is_yes_or_no = column.is_yes_or_no();
  if (is_yes_or_no) categories = ModelColumns::yes_and_no();
  if (options.model) categories = options.model->categories[f];
  std::vector<double> numbers;
  std::vector<std::string> unseen, merged;
  for (const std::string& level : factor.levels) {
    if (std::isnan(known.code(0, level))) {
      (options.model ? unseen : categories).push_back(level);
    } else if (!options.model && !is_yes_or_no) {
      merged.push_back(
          concat(level, " as ", categories[static_cast<std::size_t>(known.code(0, level))]));
    }
    numbers.push_back(known.code(0, level));
  }
  data.categories[f] = std::move(categories);
  if (!merged.empty())
    data.notes.push_back(concat("In ", in_quotes(factor.name), ", read ", listed(merged, 5), '.'));
  std::transform(factor.codes.begin(), factor.codes.end(), column.values.begin(),
                 [&](int code) { return code == Factor::missing ? missing_value : numbers[code]; });
  if (!unseen.empty()) {
    data.notes.push_back(
        concat("Categories of ", in_quotes(factor.name),
               " that the model has not seen count as missing: ", listed(unseen, 5), '.'));
  }
}

// Side by side. If they are in the file's order, that is in the table's own memory, since fresh
// pages cost a third as much as parsing does.
Numbers gather(const Table& table, const std::vector<std::size_t>& features) {
  const std::size_t n = table.n_rows;
  std::shared_ptr<double[]> cells = table.cells;
  if (!std::is_sorted(features.begin(), features.end()))
    cells.reset(new double[n * features.size()]);
  for (std::size_t f = 0; f < features.size(); ++f) {
    std::memmove(&cells[f * n], table.columns[features[f]].values.data(), n * sizeof(double));
  }
  return {{cells, cells.get()}, n, features.size(), true};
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
  if (roles.weights) {
    const std::span weights = table.columns[*roles.weights].values;
    data.weights.assign(weights.begin(), weights.end());
  }
  std::map<std::size_t, Factor> factors = read_texts(layout, roles, options, data);
  std::set<std::string> names;
  for (std::size_t f = 0; f < d; ++f) {
    const std::size_t j = roles.features[f];
    Column& column = table.columns[j];
    if (roles.is_categorical[j]) {
      data.categories.resize(d);
      encode(factors[j], column, f, options, data);
      data.n_missing += std::count_if(column.values.begin(), column.values.end(),
                                      [](double x) { return std::isnan(x); });
    } else {
      data.n_missing += n - column.n_numeric;
    }
    data.columns.push_back(column_title(layout.header, j));
    if (!layout.header.empty() && !layout.header[j].empty()) names.insert(layout.header[j]);
  }
  data.columns_are_named = names.size() == d;
  data.values = gather(table, roles.features);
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
