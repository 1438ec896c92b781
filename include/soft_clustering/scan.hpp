// Choosing the number of clusters.
#pragma once

#include <algorithm>
#include <utility>

#include "soft_clustering/scan/c_means_trials.hpp"
#include "soft_clustering/scan/evclus_trials.hpp"
#include "soft_clustering/scan/results.hpp"
#include "soft_clustering/scan/search.hpp"

namespace soft_clustering {

/// Scores each K of a range on a sample of X, fits the best with the options of `prototype`, and
/// says whether there are clusters at all. The range is cut to the number of objects. The observer
/// sees the scoring as one run, with an iteration for each K, and then the fits.
/// @throws std::invalid_argument unless 2 <= k_min <= k_max, if X has fewer than k_min rows or is
/// spread over ranks, if the options have known_labels, and as the estimator's `fit` does.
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
      const detail::CMeansTrials<Estimator> trials(prototype.with_options(options), source);
      return detail::search_range(trials, X.rows(), range);
    });
  } else {
    // The scores would ignore them, and might choose fewer clusters than there are classes.
    if (options.known_labels.size() > 0)
      detail::refuse("a scan cannot heed known_labels; fit each number of clusters by itself");
    return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
      Estimator checked(options, prototype.gradient());
      detail::EVCLUSInput input(source, options, /*many_fits=*/true);
      const detail::EVCLUSTrials trials(std::move(checked), input);
      return detail::search_range(trials, X.rows(), range);
    });
  }
}

/// The same for exactly the K from k_min to k_max, each of which is fitted.
/// @throws std::invalid_argument also if X has fewer than k_max rows.
template <class Estimator>
ClusterScan<Estimator> scan_clusters(const Estimator& prototype, const MatrixInput auto& X,
                                     Index k_min, Index k_max) {
  detail::require_enough_objects(X.rows(), k_max);
  return scan_clusters(prototype, X, ScanRange{k_min, k_max, k_max});
}

}  // namespace soft_clustering
