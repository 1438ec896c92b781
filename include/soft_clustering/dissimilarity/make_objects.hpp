// From a caller's input to checked objects.
#pragma once

#include <memory>

#include "soft_clustering/dissimilarity/feature_objects.hpp"
#include "soft_clustering/dissimilarity/matrix_check.hpp"
#include "soft_clustering/dissimilarity/matrix_objects.hpp"

namespace soft_clustering::detail {

inline bool holds_dissimilarities(const MatrixSource<double>& source, Metric metric) {
  return metric == Metric::precomputed || source.is_pairwise();
}

/// The objects read `source` in place.
inline std::unique_ptr<Objects> make_objects(const MatrixSource<double>& source,
                                             const FeatureObjects::Settings& settings) {
  if (!holds_dissimilarities(source, settings.metric)) {
    return std::make_unique<FeatureObjects>(source, settings);
  }
  if (source.collective().size() > 1) refuse("rows that are spread over ranks must be features");
  require_square(source);
  if (!source.is_pairwise()) {
    if (const auto fault = find_fault(source, settings.allow_missing, settings.threads)) {
      refuse_fault(*fault);
    }
  }
  return std::make_unique<MatrixObjects>(source, settings.allow_missing);
}

}  // namespace soft_clustering::detail
