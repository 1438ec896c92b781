// The definition of what survey.hpp declares.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "soft_clustering/scan/evidence.hpp"
#include "soft_clustering/scan/structure.hpp"
#include "soft_clustering/scan/survey.hpp"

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

/// Some of the `typical` objects of a sample, which is of the rows `drawn`.
inline JudgedObjects judged_objects(const ScanSample& sample, const std::vector<Index>& typical,
                                    const std::vector<Index>& drawn, Index largest_k) {
  // Their pairs cost about as much as a small fit.
  constexpr Index usual = 1000, per_cluster = 20;
  const Index count = std::max(usual, per_cluster * largest_k);
  const std::vector<Index> some =
      taken(typical, Random(0).spread_sample(std::ssize(typical), count));
  return {sample.objects->part(some), taken(drawn, some)};
}

// NOLINTNEXTLINE(misc-definitions-in-headers): it is inline, or else one source includes this
SOFT_CLUSTERING_ENGINE ScanSurvey survey_range(const ObjectsOfRows& objects,
                                               const ObjectsOfRows& flat_objects, Index n_objects,
                                               const ScanRange& range, const Threads& threads,
                                               const Observer& observer) {
  Monitor monitor(observer);
  std::vector<Index> drawn = ScanSample::draw(n_objects, range.k_limit);
  ScanSample sample(objects(drawn), range.k_limit, threads);
  if (const std::vector<Index> kept = sample.within_reach(); kept.size() < drawn.size()) {
    drawn = taken(drawn, kept);
    sample = ScanSample(objects(drawn), range.k_limit, threads);
  }
  std::vector<ScanRow> rows = scored_rows(sample, range, monitor, threads);

  const std::vector<Index> typical = sample.typical(ranked(rows)[0].n_clusters, threads);
  auto flat = flat_objects(drawn);
  const bool is_structured =
      flat ? has_structure({std::move(flat), range.k_limit, threads}, typical, threads)
           : has_structure(sample, typical, threads);
  if (!is_structured)
    std::erase_if(rows, [&](const ScanRow& row) { return row.n_clusters > range.k_max; });
  return {std::move(rows), judged_objects(sample, typical, drawn, range.k_limit), is_structured,
          monitor.cancelled()};
}

}  // namespace soft_clustering::detail
