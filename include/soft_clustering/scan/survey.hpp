// What a scan learns from a sample, before it fits anything.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "soft_clustering/core/engine.hpp"
#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/scan/results.hpp"

namespace soft_clustering::detail {

/// The best first, and of equals the smaller K.
inline std::vector<ScanRow> ranked(std::vector<ScanRow> rows) {
  std::stable_sort(rows.begin(), rows.end(), [](const ScanRow& a, const ScanRow& b) {
    return std::pair(a.separation.has_value(), a.score) >
           std::pair(b.separation.has_value(), b.score);
  });
  return rows;
}

/// The objects that describe all fits: a sample without far outliers.
struct JudgedObjects {
  /// How many of the clusters hold one of them. `labels` are of all rows.
  Index clusters_used(const Labels& labels, Index n_clusters) const {
    std::vector<bool> used(n_clusters);
    for (const Index i : rows) used[labels[i]] = true;
    return std::ranges::count(used, true);
  }

  std::unique_ptr<Objects> objects;
  std::vector<Index> rows;  // of the input
};

struct ScanSurvey {
  std::vector<ScanRow> rows;  // with their scores
  JudgedObjects judged;
  bool has_structure, cancelled;
};

using ObjectsOfRows = std::function<std::unique_ptr<Objects>(const std::vector<Index>&)>;

/// The verdict on structure is that of `flat_objects`, unless it gives null.
SOFT_CLUSTERING_ENGINE ScanSurvey survey_range(const ObjectsOfRows& objects,
                                               const ObjectsOfRows& flat_objects, Index n_objects,
                                               const ScanRange& range, const Threads& threads,
                                               const Observer& observer);

}  // namespace soft_clustering::detail
