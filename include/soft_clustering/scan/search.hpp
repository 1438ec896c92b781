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

/// The last K worth trying while `best` leads. Its clusters may each be a group of clusters.
inline Index worth_trying(Index best, bool are_groups) {
  constexpr Index clusters_in_group = 4;  // if there are more, the lead has passed on by then
  return are_groups ? clusters_in_group * (best + 1) : best + std::max<Index>(2, best / 4);
}

/// `trials` has fit(k), judge(fitted), has_structure(best K), sample(), and is_outdated(k), which
/// says that a later fit has changed the settings that all must share.
template <class Trials>
auto search_range(Trials& trials, const ScanRange& range) {
  using Estimator = decltype(trials.fit(range.k_min));
  std::vector<ScanRow> rows;
  std::optional<Estimator> best;
  bool cancelled = false;
  const auto try_with = [&](Index k) {
    Estimator fitted = trials.fit(k);
    cancelled = fitted.stop_reason() == StopReason::cancelled;
    rows.resize(std::max(std::ssize(rows), k - range.k_min + 1));
    rows[k - range.k_min] = trials.judge(fitted);
    if (best_row(rows).n_clusters == k) best.emplace(std::move(fitted));
  };

  Index k = range.k_min;
  while (k <= range.k_max && !cancelled) try_with(k++);
  Index goal = 0, leader = 0;
  for (; k <= range.k_limit && !cancelled; try_with(k++)) {
    if (leader == 0 && !trials.has_structure(best->n_clusters())) break;
    if (std::exchange(leader, best->n_clusters()) != best->n_clusters())
      goal = worth_trying(leader, trials.sample().is_clumped_within(best->labels(), leader));
    if (k > goal) break;
  }
  for (Index earlier = range.k_min; earlier < k && !cancelled; ++earlier) {
    if (trials.is_outdated(earlier)) try_with(earlier);
  }
  // A row that lost only to an outdated one was not kept.
  if (!cancelled && best_row(rows).n_clusters != best->n_clusters())
    try_with(best_row(rows).n_clusters);

  const Index recommended = best->n_clusters();
  const bool has_structure = leader > 0 || trials.has_structure(recommended);
  const bool at_edge = recommended == k - 1 || (recommended == range.k_min && recommended > 2);
  return ClusterScan<Estimator>{std::move(rows), recommended, std::move(*best), has_structure,
                                at_edge};
}

}  // namespace soft_clustering::detail
