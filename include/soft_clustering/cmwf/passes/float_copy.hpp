#pragma once

#include <cassert>
#include <cmath>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"
#include "soft_clustering/partition/float_rows.hpp"

namespace soft_clustering::detail {

/// Whether the scanner's distances are those between its rows in float, but for a factor.
template <class T>
bool has_k_means_distances(const BlockScanner<T>& scanner) {
  return scanner.geometry().traits().is_euclidean && !scanner.points().masked() &&
         !scanner.has_noise();
}

/// d: how long a step of 1 in each column is in the scanner's geometry, as a share of the longest.
/// All are 1 where that cannot be told from single steps.
template <class T>
std::vector<double> column_scales(const BlockScanner<T>& scanner) {
  const Index d = scanner.points().dims();
  const geometry::Traits traits = scanner.geometry().traits();
  std::vector<double> scales(d, 1);
  if (traits.is_euclidean || traits.own_coordinates) return scales;
  const Eigen::MatrixXd squares =
      scanner.geometry().distances(Eigen::MatrixXd::Identity(d, d), {Matrix<T>::Zero(1, d)});
  const double longest = largest_of(entries(squares));
  for (Index f = 0; f < d; ++f) scales[f] = longest > 0 ? std::sqrt(squares(f) / longest) : 1;
  return scales;
}

/// The rows that have weight, of a table in memory, with each column times its scale. A missing
/// cell lies on the origin.
template <class T>
FloatRows float_copy(const BlockScanner<T>& scanner, const std::vector<double>& scales) {
  const Points<T>& points = scanner.points();
  assert(points.settings().resident && std::ssize(scales) == points.dims());
  const Eigen::VectorXd all = scanner.row_weights();
  std::vector<Index> kept;
  std::vector<double> weights;
  for (Index i = 0; i < all.size(); ++i) {
    if (all[i] == 0) continue;
    kept.push_back(i);
    weights.push_back(all[i]);
  }
  if (points.is_sparse()) {  // their scales are all 1
    return {std::move(weights), points.sparse_rows().take(kept), points.settings().threads};
  }
  const PanelSpan<const T> x = points.upcoming(0, points.rows());
  std::vector<const T*> rows(kept.size());
  std::ranges::transform(kept, rows.begin(), [&](Index i) { return &x(i, 0); });
  return {std::move(weights), points.dims(),
          [&](Index i, Index f) { return scales[f] * rows[i][f * panel_rows<T>]; },
          points.settings().threads};
}

}  // namespace soft_clustering::detail
