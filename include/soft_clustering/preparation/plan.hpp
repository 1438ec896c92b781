// Choosing how to prepare a table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "soft_clustering/preparation/column_sample.hpp"
#include "soft_clustering/preparation/prepare.hpp"

namespace soft_clustering {

/// What plan_preparation() is told about a table.
struct PreparationOptions {
  /// Whether each column of numbers gets mean 0 and variance 1. If unset, they do where a few
  /// columns would decide everything, and stray values then count for neither. A wide sparse table
  /// then stays sparse.
  std::optional<bool> standardize{};
  /// Whether each row does, so that only its shape counts. Columns then do only if asked.
  bool standardize_rows = false;
  /// Empty, or one for each column.
  std::vector<std::string> names{};
  /// Empty, or each column's categories; see ModelColumns::categories.
  std::vector<std::vector<std::string>> categories{};
};

/// The cells of one column that lie far from its others.
struct StrayCells {
  Index column = 0;  ///< from 0
  Index row = 0;     ///< of the first of them
  double value = 0;  ///< of the first of them
  Index count = 0;   ///< how many there are
};

namespace detail {

/// Whether a few columns are an order of magnitude wider than the rest. A column with a tenth of
/// the spread adds a hundredth to a squared distance. Many wide columns, as of pixels, are one
/// unit.
inline bool few_columns_decide(const std::vector<const ColumnSample*>& samples, Index n_rows) {
  constexpr double magnitude = 10;
  constexpr Index few = 10;
  // So few rows fall apart along any noise that is given the weight of their plain groups.
  constexpr Index few_rows = 30;
  double widest = 0;
  for (const ColumnSample* sample : samples) {
    if (sample->deviation() > widest) widest = std::max(widest, sample->gapless_deviation());
  }
  Index n_wide = 0, n_narrow = 0;
  bool wide_has_groups = false, narrow_has_groups = false;
  for (const ColumnSample* sample : samples) {
    const double spread = sample->deviation();
    if (spread == 0) continue;
    const bool is_narrow = spread < widest / magnitude;
    ++(is_narrow ? n_narrow : n_wide);
    if (n_rows < few_rows)
      (is_narrow ? narrow_has_groups : wide_has_groups) |= sample->has_groups();
  }
  if (wide_has_groups && !narrow_has_groups) return false;
  return n_narrow > 0 && n_wide <= std::min(few, 2 * n_narrow);
}

inline void measure_columns(const MatrixSource<double>& X, const std::vector<ColumnSample>& samples,
                            bool counts_strays, ModelColumns& columns) {
  std::vector<RunningMoments> moments;
  std::vector<Fences> fences;
  for (const ColumnSample& sample : samples) {
    moments.push_back(sample.empty_moments());
    fences.push_back(counts_strays ? Fences{} : sample.fences());
  }
  for_each_cell(X, [&](Index /*i*/, Index j, const double& x) {
    if (fences[j].hold(x)) moments[j].add(x);
  });
  for (std::size_t j = 0; j < samples.size(); ++j) {
    const bool has_numbers = columns.n_categories(j) == 0;
    columns.mean.push_back(has_numbers ? moments[j].mean() : 0);
    columns.scale.push_back(has_numbers && moments[j].deviation() > 0 ? moments[j].deviation() : 1);
  }
}

inline ModelColumns plan(const MatrixSource<double>& X, const PreparationOptions& options) {
  ModelColumns columns{.names = options.names,
                       .categories = options.categories,
                       .standardize_rows = options.standardize_rows};
  check_columns(columns, X.cols());
  if (is_mostly_zeros(X) && options.categories.empty()) {
    if (options.standardize != true) return columns;
    require_room_for_dense(X.rows(), X.cols(), 1, "standardising");
  }
  const std::vector<ColumnSample> samples = sample_columns(X);
  std::vector<const ColumnSample*> numeric;
  for (std::size_t j = 0; j < samples.size(); ++j) {
    if (columns.n_categories(j) == 0) numeric.push_back(&samples[j]);
  }
  if (numeric.size() == samples.size()) columns.categories.clear();
  if (options.standardize ? *options.standardize
                          : !options.standardize_rows && few_columns_decide(numeric, X.rows())) {
    measure_columns(X, samples, options.standardize.has_value(), columns);
  } else if (!columns.categories.empty()) {
    double length = 0;
    for (const ColumnSample* sample : numeric) length = std::hypot(length, sample->deviation());
    if (length > 0) columns.category_spread = length / std::sqrt(numeric.size());
  }
  return columns;
}

}  // namespace detail

/// How to prepare the n x d table X, in which NaN is a missing cell, for a fit. A categorical
/// column gets the spread of an average numeric one. Throws std::invalid_argument if X is empty or
/// spread over ranks, or if the options do not fit it.
ModelColumns plan_preparation(const MatrixInput auto& X, const PreparationOptions& options = {}) {
  return detail::with_source<double>(
      X, [&](const MatrixSource<double>& source) { return detail::plan(source, options); });
}

/// The columns of X that have cells far from their others, such as -999 for a missing one: beyond a
/// gap of three times the range of the others. Throws as plan_preparation() does.
std::vector<StrayCells> find_stray_cells(const MatrixInput auto& X) {
  return detail::with_source<double>(X, [](const MatrixSource<double>& source) {
    const std::vector<detail::ColumnSample> samples = detail::sample_columns(source);
    std::vector<StrayCells> strays(samples.size());
    detail::for_each_cell(source, [&](Index i, Index j, const double& x) {
      if (samples[j].fences().hold(x) || !detail::is_finite(x)) return;
      if (strays[j].count++ == 0) strays[j] = {j, i, x, 1};
    });
    std::erase_if(strays, [](const StrayCells& cells) { return cells.count == 0; });
    return strays;
  });
}

}  // namespace soft_clustering
