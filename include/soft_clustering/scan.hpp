// Choosing the number of clusters.
#pragma once

#include <algorithm>
#include <utility>

#include "soft_clustering/scan/c_means_trials.hpp"
#include "soft_clustering/scan/evclus_trials.hpp"
#include "soft_clustering/scan/results.hpp"
#include "soft_clustering/scan/search.hpp"

namespace soft_clustering {

/// Fits X with the options of `prototype` for each K of a range that grows while a larger K may be
/// better, and says which is best and whether there are clusters at all. The range is cut to the
/// number of objects, and does not grow if they have no structure. If c-means has to make its
/// weight crisper for some K, the smaller K are fitted again with it, so that the rows compare.
/// From 30,000 rows on, only the best K of c-means gets more than 12 iterations on the whole table.
/// @throws std::invalid_argument unless 2 <= k_min <= k_max, if X has fewer than k_min rows or is
/// spread over ranks, and as the estimator's `fit` does.
template <class Estimator>
ClusterScan<Estimator> scan_clusters(const Estimator& prototype, const MatrixInput auto& X,
                                     ScanRange range = {}) {
  detail::require_at_least("k_min", range.k_min, 2);
  if (range.k_max < range.k_min)
    detail::refuse("k_max is ", range.k_max, ", but must be at least k_min, ", range.k_min);
  if constexpr (requires { X.collective(); }) {
    if (X.collective().size() > 1) detail::refuse("a scan needs all rows in one process");
  }
  detail::require_enough_objects(X.rows(), range.k_min);
  range.k_max = std::min<Index>(range.k_max, X.rows());
  range.k_limit = std::clamp<Index>(range.k_limit, range.k_max, X.rows());

  auto options = prototype.options();
  options.n_clusters = range.k_min;
  options.random_state = Collective::alone().agree_on_seed(options.random_state);
  if constexpr (CMeansEstimator<Estimator>) {
    using Scalar = typename decltype(Estimator::Model::centers)::Scalar;
    return detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
      detail::CMeansTrials<Estimator> trials(prototype.with_options(options), source, range);
      return detail::search_range(trials, range);
    });
  } else {
    return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
      detail::EVCLUSTrials trials(Estimator(options, prototype.gradient()), source, range);
      return detail::search_range(trials, range);
    });
  }
}

/// The same for exactly the K from k_min to k_max.
/// @throws std::invalid_argument also if X has fewer than k_max rows.
template <class Estimator>
ClusterScan<Estimator> scan_clusters(const Estimator& prototype, const MatrixInput auto& X,
                                     Index k_min, Index k_max) {
  detail::require_enough_objects(X.rows(), k_max);
  return scan_clusters(prototype, X, ScanRange{k_min, k_max, k_max});
}

}  // namespace soft_clustering
