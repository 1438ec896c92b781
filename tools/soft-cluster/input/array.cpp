// From a bare array of numbers to features or dissimilarities.
#include <iomanip>
#include <numeric>

#include "input/readers.hpp"
#include "input/roles.hpp"
#include "input/square.hpp"

namespace tool {
namespace {

// Some columns of a sparse array, by rows. The values of --missing are NaN in them.
Numbers sparse_columns_of(const Numbers& array, const std::vector<std::size_t>& columns,
                          const InputOptions& options) {
  std::vector<std::size_t> place(array.columns, columns.size());
  for (std::size_t f = 0; f < columns.size(); ++f) place[columns[f]] = f;
  std::vector<Numbers::Entry> entries;
  array.for_each_stored([&](std::size_t i, std::size_t j, double x) {
    if (place[j] < columns.size())
      entries.push_back({i, place[j], is_among(x, options.missing_numbers) ? missing_value : x});
  });
  return Numbers::listed(std::move(entries), array.rows, columns.size());
}

// Some columns, in which the values of --missing are NaN. They are copied only if that changes
// them.
Numbers columns_of(const Numbers& array, const std::vector<std::size_t>& columns,
                   const InputOptions& options) {
  if (array.sparse && !is_among(0.0, options.missing_numbers))
    return sparse_columns_of(array, columns, options);
  if (array.sparse) cell_limit.check(array.rows * columns.size());
  const bool are_all =
      columns.size() == array.columns && std::is_sorted(columns.begin(), columns.end());
  if (are_all && options.missing.empty()) return array;
  std::vector<double> values;
  values.reserve(array.rows * columns.size());
  for (std::size_t i = 0; i < array.rows; ++i) {
    for (const std::size_t j : columns) {
      double& x = values.emplace_back(array(i, j));
      for (const double mark : options.missing_numbers) {
        if (x == (array.single_precision ? static_cast<float>(mark) : mark)) x = missing_value;
      }
    }
  }
  return Numbers::owning(std::move(values), array.rows, columns.size());
}

std::string locate(std::size_t i, std::size_t j) {
  return concat("row ", i + 1, ", column ", j + 1);
}

}  // namespace

Numbers Numbers::listed(std::vector<Entry> entries, std::size_t rows, std::size_t columns) {
  const auto cell = [](const Entry& e) { return std::pair(e.i, e.j); };
  std::ranges::stable_sort(entries, {}, cell);
  const auto lines = std::make_shared<SparseLines>();
  lines->starts.resize(rows + 1);
  for (std::size_t e = 0; e < entries.size(); ++e) {
    if (e > 0 && cell(entries[e]) == cell(entries[e - 1])) {
      lines->values.back() += entries[e].value;
      continue;
    }
    ++lines->starts[entries[e].i + 1];
    lines->positions.push_back(static_cast<std::ptrdiff_t>(entries[e].j));
    lines->values.push_back(entries[e].value);
  }
  std::partial_sum(lines->starts.begin(), lines->starts.end(), lines->starts.begin());
  return {.rows = rows, .columns = columns, .sparse = lines};
}

Dataset read_array(Numbers array, const InputOptions& options) {
  if (options.transpose) {
    std::swap(array.rows, array.columns);
    array.column_major = !array.column_major;
  }
  column_limit.check(array.columns);
  const ColumnRoles roles = requested_roles({.width = array.columns}, options);
  if (roles.features.empty()) throw InputError("no column of features is left");
  if (!options.categorical.empty() || !options.drop_rows.empty()) {
    throw InputError("--categorical and --drop-rows need a table of text, not an array");
  }
  Dataset data{.n_objects = array.rows, .values = columns_of(array, roles.features, options)};
  if (options.content != Content::features)
    return checked_dissimilarities(data.values, locate, options);
  FactorBuilder labels;
  for (const std::size_t j : roles.features) data.columns.push_back(column_title({}, j));
  const Numbers classes = roles.labels ? columns_of(array, {*roles.labels}, options) : Numbers{};
  data.values.for_each_stored([&](std::size_t i, std::size_t f, double x) {
    data.n_missing += std::isnan(x);
    if (!std::isinf(x)) return;
    throw InputError(locate(i, roles.features[f]),
                     " is infinite. If that marks a gap, give --missing inf");
  });
  for (std::size_t i = 0; i < array.rows; ++i) {
    if (roles.names) data.names.push_back(concat(std::setprecision(17), array(i, *roles.names)));
    if (roles.labels) labels.add(shortest(classes(i, 0)));
    if (roles.weights) data.weights.push_back(array(i, *roles.weights));
  }
  data.labels = std::move(labels).finish("label", options);
  return data;
}

}  // namespace tool
