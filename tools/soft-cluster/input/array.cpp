// From a bare array of numbers to features or dissimilarities.
#include <iomanip>

#include "input/readers.hpp"
#include "input/roles.hpp"
#include "input/square.hpp"

namespace tool {
namespace {

// Some columns, in which the values of --missing are NaN. They are copied only if that changes
// them.
Numbers columns_of(const Numbers& array, const std::vector<std::size_t>& columns,
                   const InputOptions& options) {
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
  for (std::size_t i = 0; i < array.rows; ++i) {
    for (std::size_t f = 0; f < roles.features.size(); ++f) {
      data.n_missing += std::isnan(data.values(i, f));
      if (!std::isinf(data.values(i, f))) continue;
      throw InputError(locate(i, roles.features[f]),
                       " is infinite. If that marks a gap, give --missing inf");
    }
    if (roles.names) data.names.push_back(concat(std::setprecision(17), array(i, *roles.names)));
    if (roles.labels) labels.add(shortest(classes(i, 0)));
    if (roles.weights) data.weights.push_back(array(i, *roles.weights));
  }
  data.labels = std::move(labels).finish("label", options);
  return data;
}

}  // namespace tool
