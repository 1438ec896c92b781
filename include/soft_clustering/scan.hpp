// Choosing the number of clusters.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/validity.hpp"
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
ScanRow judge(const Estimator& fitted, const MatrixSource<double>& X, ValidityOptions how) {
  const auto& u = fitted.memberships();
  ScanRow row{fitted.n_clusters(), 0, partition_coefficient(u), partition_entropy(u)};
  Silhouettes both{};
  if constexpr (CMeansEstimator<Estimator>) {
    row.objective = fitted.objective();
    row.xie_beni = soft_clustering::xie_beni(X, fitted, how);
    row.collapsed = fitted.collapsed();
    both = fit_silhouettes(X, fitted, how);
  } else {
    row.objective = fitted.stress();
    for (int k = 0; k < u.cols(); ++k) row.collapsed |= !(fitted.labels().array() == k).any();
    how.metric = fitted.options().metric;
    both = silhouettes(X, u, how);
  }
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

  if constexpr (!CMeansEstimator<Estimator>) {
    const auto make = [&](Index k) { return Estimator(options(k)); };
    return detail::scan_with(make, X, k_min, k_max, how, [](const Estimator&) {});
  } else {
    // The crisper a weight, the nearer g(1/2) is to 1/2.
    std::optional crispest = prototype.weight();
    double least = 1;
    double most = 0;
    bool cancelled = false;
    const auto inspect = [&](const Estimator& fitted) {
      const double crispness = fitted.weight().value(0.5);
      if (crispness > most) crispest.emplace(fitted.weight());
      least = std::min(least, crispness);
      most = std::max(most, crispness);
      cancelled = fitted.stop_reason() == StopReason::cancelled;
    };
    const auto make = [&](Index k) { return prototype.with_options(options(k)); };
    auto scan = detail::scan_with(make, X, k_min, k_max, how, inspect);
    if (least == most || cancelled) return scan;
    const auto make_alike = [&](Index k) { return make(k).with_weight(*crispest); };
    return detail::scan_with(make_alike, X, k_min, k_max, how, [](const Estimator&) {});
  }
}

}  // namespace soft_clustering
