// From a table as it is to what a model is fitted on, and back.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/core/sparse_input.hpp"
#include "soft_clustering/json/model_columns.hpp"
#include "soft_clustering/preparation/column_sample.hpp"

namespace soft_clustering {
namespace detail {

/// Refuses a preparation that is not one of `width` input columns.
inline void check_columns(const ModelColumns& columns, Index width) {
  const auto fits = [&](const auto& items) { return items.empty() || std::ssize(items) == width; };
  if (!fits(columns.names) || !fits(columns.mean) || !fits(columns.categories) ||
      columns.mean.size() != columns.scale.size()) {
    refuse("there are ", width, " columns, but ", columns.names.size(), " names, ",
           columns.mean.size(), " means, ", columns.scale.size(), " scales and ",
           columns.categories.size(), " lists of categories");
  }
  for (std::size_t j = 0; j < columns.mean.size(); ++j) {
    require_above("a column's scale", columns.scale[j], 0);
    if (!is_finite(columns.mean[j])) refuse("the mean of column ", j, " is not finite");
  }
  require_above("category_spread", columns.category_spread, 0);
  if (!is_finite(columns.similarity_top.value_or(0))) refuse("similarity_top is not finite");
  for (std::size_t j = 0; columns.standardize_rows && j < columns.categories.size(); ++j) {
    if (columns.n_categories(j) > 0) refuse("rows with categories cannot be standardised");
  }
}

/// Two categories are -1 and 1. More are the corners of a simplex, with the same total variance.
inline void encode_category(const double& code, Index n_categories, double spread,
                            Eigen::MatrixXd& out, Index row, Index first) {
  const Index width = n_categories > 2 ? n_categories : 1;
  const double height = spread * std::sqrt(n_categories / std::max(n_categories - 1.0, 1.0));
  for (Index c = 0; c < width; ++c) {
    out(row, first + c) = is_nan(code) ? code
                          : width == 1 ? spread * (2 * code - 1)
                                       : height * (code == static_cast<double>(c));
  }
}

inline void standardize_row(Eigen::MatrixXd& rows, Index i) {
  double low = std::numeric_limits<double>::max(), high = -low;
  for (Index j = 0; j < rows.cols(); ++j) {
    if (!is_finite(rows(i, j))) continue;
    low = std::min(low, rows(i, j));
    high = std::max(high, rows(i, j));
  }
  RunningMoments moments{low, low < high ? high / 2 - low / 2 : 1};
  for (Index j = 0; j < rows.cols(); ++j) {
    if (is_finite(rows(i, j))) moments.add(rows(i, j));
  }
  const double mean = moments.mean(), scale = low < high ? moments.deviation() : 1;
  for (Index j = 0; j < rows.cols(); ++j) rows(i, j) = (rows(i, j) - mean) / scale;
}

/// The first prepared column of each of `width` input columns, and then the number of all.
inline std::vector<Index> prepared_places(const ModelColumns& columns, Index width) {
  check_columns(columns, width);
  std::vector<Index> first(width + 1);
  for (Index j = 0; j < width; ++j) first[j + 1] = first[j] + columns.n_prepared(j);
  return first;
}

inline Eigen::MatrixXd prepared(const MatrixSource<double>& X, const ModelColumns& columns) {
  if (X.is_sparse())
    require_room_for_dense(X.rows(), X.cols(), 1,
                           columns.similarity_top ? "preparing similarities" : "standardising");
  const std::vector<Index> first = prepared_places(columns, X.cols());
  Eigen::MatrixXd out(X.rows(), first.back());
  for_each_cell(X, [&](Index i, Index j, const double& x) {
    const bool is_missing = check_cell(x, i, j, true);
    if (const auto n_categories = static_cast<Index>(columns.n_categories(j))) {
      if (!is_missing && (x < 0 || x >= n_categories || x != std::floor(x))) {
        refuse("the value at row ", i, ", column ", j, " is ", x, ", but the column's ",
               n_categories, " categories are numbered from 0");
      }
      encode_category(x, n_categories, columns.category_spread, out, i, first[j]);
    } else if (columns.similarity_top && !is_missing) {
      out(i, first[j]) = dissimilarity_from(x, *columns.similarity_top);
    } else {
      out(i, first[j]) = columns.mean.empty() ? x : (x - columns.mean[j]) / columns.scale[j];
    }
  });
  for (Index i = 0; columns.standardize_rows && i < out.rows(); ++i) standardize_row(out, i);
  return out;
}

}  // namespace detail

/// The rows of the n x d table X as they are fitted and predicted; NaN stays a missing cell. Throws
/// std::invalid_argument if `columns` is not of d columns, or a cell is infinite or no category.
Eigen::MatrixXd prepare(const MatrixInput auto& X, const ModelColumns& columns) {
  return detail::with_source<double>(
      X, [&](const MatrixSource<double>& source) { return detail::prepared(source, columns); });
}

/// Prepared rows, such as centres, in the input's d columns and units. A categorical column gets
/// its nearest category. Standardised rows have lost their level, and stay as they are. Throws
/// std::invalid_argument if the rows do not fit `columns`.
inline Eigen::MatrixXd restore(const Eigen::MatrixXd& rows, const ModelColumns& columns) {
  const Index width = std::max<Index>(columns.n_inputs(rows.cols()), 0);
  const std::vector<Index> first = detail::prepared_places(columns, width);
  if (columns.standardize_rows) return rows;
  Eigen::MatrixXd out(rows.rows(), width);
  for (Index j = 0; j < width; ++j) {
    for (Index i = 0; i < rows.rows(); ++i) {
      const double x = rows(i, first[j]);
      Index nearest = columns.n_categories(j) == 2 && x > 0;
      for (Index c = 1; c < first[j + 1] - first[j]; ++c) {
        if (rows(i, first[j] + c) > rows(i, first[j] + nearest)) nearest = c;
      }
      out(i, j) = columns.n_categories(j) > 0 && !detail::is_nan(x) ? static_cast<double>(nearest)
                  : columns.mean.empty() ? x
                                         : x * columns.scale[j] + columns.mean[j];
    }
  }
  return out;
}

/// A covariance of prepared rows, with the columns of numbers in the input's units. Those of
/// categories and of standardised rows stay as they are. Throws as restore() does.
inline Eigen::MatrixXd restore_covariance(const Eigen::MatrixXd& covariance,
                                          const ModelColumns& columns) {
  detail::require_fitted_columns(covariance.cols(), covariance.rows());
  const Index width = std::max<Index>(columns.n_inputs(covariance.cols()), 0);
  const std::vector<Index> first = detail::prepared_places(columns, width);
  if (columns.standardize_rows || columns.scale.empty()) return covariance;
  Eigen::VectorXd units = Eigen::VectorXd::Ones(covariance.cols());
  for (Index j = 0; j < width; ++j) {
    if (columns.n_categories(j) == 0) units[first[j]] = columns.scale[j];
  }
  return units.asDiagonal() * covariance * units.asDiagonal();
}

}  // namespace soft_clustering
