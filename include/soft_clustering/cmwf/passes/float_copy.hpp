#pragma once

#include <utility>
#include <vector>

#include "soft_clustering/cmwf/passes/overlap.hpp"
#include "soft_clustering/partition/float_rows.hpp"

namespace soft_clustering::detail {

/// Whether the search among many clusters applies.
template <class T>
bool has_many_round_clusters(const BlockScanner<T>& sample, Index k) {
  return k >= many_clusters && sample.geometry().traits().is_euclidean;
}

/// Whether FloatRows tell all that the objective depends on.
template <class T>
bool is_plain(const BlockScanner<T>& sample) {
  return !sample.points().masked() && !sample.has_noise();
}

/// The rows that have weight, of a table in memory. A missing cell lies on the origin.
template <class T>
FloatRows float_copy(const BlockScanner<T>& scanner) {
  const Points<T>& points = scanner.points();
  const PanelSpan<const T> x = points.upcoming(0, points.rows());
  const Eigen::VectorXd all = scanner.row_weights();
  std::vector<const T*> rows;
  std::vector<double> weights;
  for (Index i = 0; i < all.size(); ++i) {
    if (all[i] == 0) continue;
    rows.push_back(&x(i, 0));
    weights.push_back(all[i]);
  }
  return {std::move(weights), points.dims(),
          [&](Index i, Index f) { return rows[i][f * panel_rows<T>]; }, points.settings().threads};
}

}  // namespace soft_clustering::detail
