// From the scores of all K to one fit, for either method.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "soft_clustering/scan/evidence.hpp"
#include "soft_clustering/scan/structure.hpp"

namespace soft_clustering::detail {

/// A row for each K of the range, with its score if the sample can tell.
inline std::vector<ScanRow> scored_rows(const ScanSample& sample, const ScanRange& range,
                                        Monitor& monitor, const Threads& threads) {
  const Index last = std::min(range.k_limit, largest_k_for(sample));
  std::vector<ScanRow> rows;
  if (range.k_min <= last) rows = Evidence(sample, threads).rows(range.k_min, last, monitor);
  for (Index k = range.k_min + std::ssize(rows); k <= range.k_max && !monitor.cancelled(); ++k)
    rows.push_back({.n_clusters = k});
  return rows;
}

/// The best first, and of equals the smaller K.
inline std::vector<ScanRow> ranked(std::vector<ScanRow> rows) {
  std::stable_sort(rows.begin(), rows.end(), [](const ScanRow& a, const ScanRow& b) {
    return std::pair(a.separation.has_value(), a.score) >
           std::pair(b.separation.has_value(), b.score);
  });
  return rows;
}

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

/// The objects that describe all fits.
struct JudgedObjects {
  /// Of the `typical` ones of a sample, which is of the rows `drawn`.
  JudgedObjects(const ScanSample& sample, std::vector<Index> typical,
                const std::vector<Index>& drawn, Index largest_k) {
    constexpr Index usual = 1000,
                    per_cluster = 20;  // their pairs cost about as much as a small fit
    typical = taken(typical, Random(0).spread_sample(std::ssize(typical),
                                                     std::max(usual, per_cluster * largest_k)));
    objects = sample.objects->part(typical);
    rows = taken(drawn, typical);
  }

  /// How many of the clusters hold one of them. `labels` are of all rows.
  Index clusters_used(const Labels& labels, Index n_clusters) const {
    std::vector<bool> used(n_clusters);
    for (const Index i : rows) used[labels[i]] = true;
    return std::count(used.begin(), used.end(), true);
  }

  std::unique_ptr<Objects> objects;
  std::vector<Index> rows;  // of the input
};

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
  for (Index next = 1; next < std::min(most_tries, std::ssize(order)); ++next) {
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
  const Threads threads(trials.options().n_threads);
  Monitor monitor(trials.options().observer);
  std::vector<Index> drawn = ScanSample::draw(n_objects, range.k_limit);
  ScanSample sample(trials.objects(drawn), range.k_limit, threads);
  if (const std::vector<Index> kept = sample.within_reach(); kept.size() < drawn.size()) {
    drawn = taken(drawn, kept);
    sample = ScanSample(trials.objects(drawn), range.k_limit, threads);
  }
  std::vector<ScanRow> rows = scored_rows(sample, range, monitor, threads);

  const std::vector<Index> typical = sample.typical(ranked(rows)[0].n_clusters, threads);
  auto flat = trials.flat_objects(drawn);
  const bool is_structured =
      flat ? has_structure({std::move(flat), range.k_limit, threads}, typical, threads)
           : has_structure(sample, typical, threads);
  if (!is_structured)
    std::erase_if(rows, [&](const ScanRow& row) { return row.n_clusters > range.k_max; });

  const JudgedObjects judged(sample, typical, drawn, range.k_limit);
  auto best = fit_best(trials, judged, rows);
  const Index k = best.n_clusters();
  bool goes_on = range.k_limit <= range.k_max && !monitor.cancelled() &&
                 best.stop_reason() != StopReason::cancelled;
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
