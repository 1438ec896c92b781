// Choosing the number of clusters.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/metrics/validity.hpp"

namespace soft_clustering {

struct ScanRow {
  Index n_clusters = 0;
  double objective = 0;  ///< or the stress
  double partition_coefficient = 0, partition_entropy = 0;
  std::optional<double> xie_beni = std::nullopt;  ///< c-means only
  double silhouette = 0, fuzzy_silhouette = 0;
  bool collapsed = false;  ///< centres merged, or a cluster is empty
};

template <class Estimator>
struct ClusterScan {
  std::vector<ScanRow> rows;  ///< in order of K; cut short if the observer cancelled
  Index recommended;  ///< the highest silhouette, among the fits that did not collapse if any
  Estimator best;     ///< fitted with that K
};

namespace detail {

template <class Estimator>
concept HasCenters = requires(const Estimator& estimator) {
  estimator.centers();
};

template <class Estimator>
ScanRow judge(const Estimator& fitted, const MatrixSource<double>& X, ValidityOptions how) {
  const auto& u = fitted.memberships();
  ScanRow row{fitted.n_clusters(), 0, partition_coefficient(u), partition_entropy(u)};
  if constexpr (HasCenters<Estimator>) {
    row.objective = fitted.objective();
    row.xie_beni = soft_clustering::xie_beni(X, u, fitted.centers(), how);
    row.collapsed = fitted.collapsed();
  } else {
    row.objective = fitted.stress();
    for (int k = 0; k < u.cols(); ++k) row.collapsed |= !(fitted.labels().array() == k).any();
    how.metric = fitted.options().metric;
  }
  const Silhouettes both = silhouettes(X, u, how);
  row.silhouette = both.crisp;
  row.fuzzy_silhouette = both.fuzzy;
  return row;
}

/// `make(k)` gives the estimator for k clusters.
template <class Make>
auto scan_with(const Make& make, const MatrixInput auto& X, Index k_min, Index k_max,
               const ValidityOptions& how,
               const std::function<void(const decltype(make(k_min))&)>& inspect) {
  using Estimator = decltype(make(k_min));
  std::vector<ScanRow> rows;
  std::optional<Estimator> best;
  const auto merit = [](const ScanRow& row) { return std::pair(!row.collapsed, row.silhouette); };
  for (Index k = k_min; k <= k_max; ++k) {
    Estimator fitted = make(k).fit(X);
    inspect(fitted);
    const bool cancelled = fitted.stop_reason() == StopReason::cancelled;
    rows.push_back(with_source<double>(
        X, [&](const MatrixSource<double>& source) { return judge(fitted, source, how); }));
    if (!best || merit(rows.back()) > merit(rows[best->n_clusters() - k_min]))
      best.emplace(std::move(fitted));
    if (cancelled) break;
  }
  const Index recommended = best->n_clusters();
  return ClusterScan<Estimator>{std::move(rows), recommended, std::move(*best)};
}

}  // namespace detail

/// Fits X with the options of `prototype` for each K from k_min to k_max. If c-means has to make
/// its weight crisper for some K, all K are fitted with that weight, so that the rows compare.
template <class Estimator>
ClusterScan<Estimator> scan_clusters(const Estimator& prototype, const MatrixInput auto& X,
                                     Index k_min, Index k_max) {
  detail::require_at_least("k_min", k_min, 2);
  if (k_max < k_min) detail::refuse("k_max is ", k_max, ", but must be at least k_min, ", k_min);
  detail::require_enough_objects(X.rows(), k_max);
  auto common = prototype.options();
  common.random_state = Collective::alone().agree_on_seed(common.random_state);
  const auto options = [&](Index k) {
    auto copy = common;
    copy.n_clusters = k;
    return copy;
  };
  const ValidityOptions how{.allow_missing = common.allow_missing, .n_threads = common.n_threads};
  const auto by_default = [&](Index k) { return Estimator(options(k)); };

  if constexpr (!detail::HasCenters<Estimator>) {
    return detail::scan_with(by_default, X, k_min, k_max, how, [](const Estimator&) {});
  } else {
    std::optional weight = prototype.weight();
    if constexpr (std::default_initializable<decltype(prototype.weight())>) {
      if (prototype.adapts_weight()) {
        // The crisper a weight, the nearer g(1/2) is to 1/2.
        double least = 1;
        double most = 0;
        bool cancelled = false;
        auto scan =
            detail::scan_with(by_default, X, k_min, k_max, how, [&](const Estimator& fitted) {
              const double crispness = fitted.weight().value(0.5);
              if (crispness > most) weight.emplace(fitted.weight());
              least = std::min(least, crispness);
              most = std::max(most, crispness);
              cancelled = fitted.stop_reason() == StopReason::cancelled;
            });
        if (least == most || cancelled) return scan;
      }
    }
    return detail::scan_with([&](Index k) { return Estimator(options(k), *weight); }, X, k_min,
                             k_max, how, [](const Estimator&) {});
  }
}

}  // namespace soft_clustering
