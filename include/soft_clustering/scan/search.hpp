// The loop over K, for either method.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/scan/results.hpp"

namespace soft_clustering::detail {

/// The first, on a tie.
inline const ScanRow& best_row(const std::vector<ScanRow>& rows) {
  return *std::max_element(rows.begin(), rows.end(), [](const ScanRow& a, const ScanRow& b) {
    return std::pair(!a.collapsed, a.score) < std::pair(!b.collapsed, b.score);
  });
}

/// The last K worth trying after these rows. In the last fit, a share of the objects are in
/// clusters that have structure of their own.
inline Index worth_trying(const std::vector<ScanRow>& rows, double clumped_share) {
  constexpr double by_chance = 0.25;  // or by a few misplaced objects
  const Index best = best_row(rows).n_clusters, last = rows.back().n_clusters;
  return clumped_share > by_chance ? last + last / 2 : best + std::max<Index>(2, best / 2);
}

/// `trials` has fit(k), judge(fitted), has_structure(best K), sample(), and is_outdated(k), which
/// says that a later fit has changed the settings that all must share. If it cuts its fits short,
/// it has stop_hurrying().
template <class Trials>
auto search_range(Trials& trials, const ScanRange& range) {
  using Estimator = decltype(trials.fit(range.k_min));
  std::vector<ScanRow> rows;
  std::optional<Estimator> best;
  bool cancelled = false;
  Index last = range.k_max;
  const auto try_with = [&](Index k) {
    Estimator fitted = trials.fit(k);
    cancelled = fitted.stop_reason() == StopReason::cancelled;
    const bool is_new = k - range.k_min == std::ssize(rows);
    (is_new ? rows.emplace_back() : rows[k - range.k_min]) = trials.judge(fitted);
    const Index leader = best_row(rows).n_clusters;
    if (is_new && k == last && k < range.k_limit && trials.has_structure(leader)) {
      const double clumped = trials.sample().clumped_share(fitted.labels(), k);
      last = std::clamp(worth_trying(rows, clumped), k, range.k_limit);
    }
    if (leader == k) best.emplace(std::move(fitted));
  };

  for (Index k = range.k_min; k <= last && !cancelled; ++k) try_with(k);
  for (Index k = range.k_min; k <= last && !cancelled; ++k) {
    if (trials.is_outdated(k)) try_with(k);
  }
  if constexpr (requires { trials.stop_hurrying(); }) {
    std::vector<bool> is_finished(rows.size(), !trials.stop_hurrying());
    while (!cancelled && !is_finished[best_row(rows).n_clusters - range.k_min]) {
      is_finished[best_row(rows).n_clusters - range.k_min] = true;
      try_with(best_row(rows).n_clusters);
    }
  }
  // A row that lost only to an outdated one was not kept.
  if (!cancelled && best_row(rows).n_clusters != best->n_clusters())
    try_with(best_row(rows).n_clusters);

  const Index k = best->n_clusters();
  const bool has_structure = last > range.k_max || trials.has_structure(k);
  const bool at_edge = k == rows.back().n_clusters || (k == range.k_min && k > 2);
  return ClusterScan<Estimator>{std::move(rows), k, std::move(*best), has_structure, at_edge};
}

}  // namespace soft_clustering::detail
