// From the scores of all K to one fit, for either method.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "soft_clustering/metrics/validity.hpp"
#include "soft_clustering/scan/survey.hpp"
#ifndef SOFT_CLUSTERING_COMPILED
#include "soft_clustering/scan/engine.hpp"
#endif

namespace soft_clustering::detail {

inline std::vector<Index> runners_up(const std::vector<ScanRow>& rows, const ScanRow& chosen) {
  constexpr double nearly = 0.8;  // of the chosen score
  constexpr std::size_t most = 3;
  std::vector<Index> found;
  for (const ScanRow& row : ranked(rows)) {
    const bool is_rival = row.n_clusters != chosen.n_clusters && row.separation && !row.collapsed;
    if (is_rival && row.score >= nearly * chosen.score && found.size() < most)
      found.push_back(row.n_clusters);
  }
  return found;
}

template <class Trials, class Estimator>
void describe(const Trials& trials, const Estimator& fitted, const JudgedObjects& judged,
              ScanRow& row) {
  const Silhouettes widths = trials.silhouettes(fitted, *judged.objects, judged.rows);
  row.silhouette = widths.crisp;
  row.fuzzy_silhouette = widths.fuzzy;
  row.partition_coefficient = partition_coefficient(fitted.memberships());
  row.partition_entropy = partition_entropy(fitted.memberships());
  row.collapsed = fitted.collapsed();
  row.has_stray_cluster = judged.clusters_used(fitted.labels(), row.n_clusters) < row.n_clusters;
  row.is_fitted = true;
  trials.add_own_figures(fitted, row);
}

/// Fits the best K, or the next best if that collapses. A fit that spends clusters on outliers
/// gets as many more.
template <class Trials>
auto fit_best(const Trials& trials, const JudgedObjects& judged, std::vector<ScanRow>& rows) {
  constexpr Index most_tries = 3;  // data on which these collapse has no better K further down
  const auto fit = [&](Index k) {
    auto fitted = trials.fit(k);
    describe(trials, fitted, judged, rows[k - rows[0].n_clusters]);
    return fitted;
  };
  const auto is_cancelled = [](const auto& fitted) {
    return fitted.stop_reason() == StopReason::cancelled;
  };
  const std::vector<ScanRow> order = ranked(rows);
  auto best = fit(order[0].n_clusters);
  for (Index next = 1; next < std::min<Index>(most_tries, std::ssize(order)); ++next) {
    if (!best.collapsed() || is_cancelled(best)) break;
    auto other = fit(order[next].n_clusters);
    if (!other.collapsed() || is_cancelled(other)) best = std::move(other);
  }
  const Index k = best.n_clusters(), more = 2 * k - judged.clusters_used(best.labels(), k);
  if (more > k && more <= rows.back().n_clusters && !best.collapsed() && !is_cancelled(best)) {
    auto other = fit(more);
    if (!other.collapsed() && judged.clusters_used(other.labels(), more) == k)
      best = std::move(other);
  }
  return best;
}

/// `trials` is EVCLUSTrials or CMeansTrials.
template <class Trials>
auto search_range(const Trials& trials, Index n_objects, const ScanRange& range) {
  auto [rows, judged, is_structured, cancelled] = survey_range(
      [&](const std::vector<Index>& drawn) { return trials.objects(drawn); },
      [&](const std::vector<Index>& drawn) { return trials.flat_objects(drawn); }, n_objects, range,
      Threads(trials.options().n_threads), trials.options().observer);
  auto best = fit_best(trials, judged, rows);
  const Index k = best.n_clusters();
  bool goes_on =
      range.k_limit <= range.k_max && !cancelled && best.stop_reason() != StopReason::cancelled;
  for (ScanRow& row : rows) {
    if (!goes_on || row.n_clusters == k) continue;
    const auto fitted = trials.fit_like(best, row.n_clusters);
    describe(trials, fitted, judged, row);
    goes_on = fitted.stop_reason() != StopReason::cancelled;
  }

  const bool at_edge = k == rows.back().n_clusters || (k == range.k_min && k > 2);
  std::vector<Index> others = runners_up(rows, rows[k - range.k_min]);
  return ClusterScan<decltype(best)>{std::move(rows), k,       std::move(best),
                                     is_structured,   at_edge, std::move(others)};
}

}  // namespace soft_clustering::detail
