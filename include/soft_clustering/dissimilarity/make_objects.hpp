// From a caller's input to checked objects.
#pragma once

#include <memory>

#include "soft_clustering/core/sparse_input.hpp"
#include "soft_clustering/dissimilarity/feature_objects.hpp"
#include "soft_clustering/dissimilarity/graph_objects.hpp"
#include "soft_clustering/dissimilarity/matrix_check.hpp"
#include "soft_clustering/dissimilarity/matrix_objects.hpp"
#include "soft_clustering/dissimilarity/sparse_objects.hpp"

namespace soft_clustering::detail {

inline bool holds_dissimilarities(const MatrixSource<double>& source, Metric metric) {
  return metric == Metric::precomputed || source.is_pairwise();
}

/// Whether a table's rows are measured by their entries.
inline bool stays_sparse(const MatrixSource<double>& source, bool allow_missing) {
  return source.collective().size() == 1 && is_mostly_zeros(source) &&
         (!allow_missing || EntryCounts(source).missing == 0);
}

inline std::unique_ptr<SparseObjects> sparse_objects(const MatrixSource<double>& source,
                                                     Metric metric) {
  require_not_empty(source.rows(), source.cols());
  source.visit_entries(0, source.rows(),
                       [](Index i, Index j, double x) { check_cell(x, i, j, false); });
  return std::make_unique<SparseObjects>(SparseRows(source), metric);
}

/// For rows that do not stay sparse. A fit keeps a sample of them as given, in panels, and twice
/// more to find their neighbours.
inline void require_room_for_sample(const MatrixSource<double>& source) {
  constexpr Index usual_sample = 10000;
  constexpr int copies = 4;
  if (!is_mostly_zeros(source)) return;
  require_room_for_dense(std::min(source.rows(), usual_sample), source.cols(), copies,
                         source.collective().size() > 1 ? "a fit over ranks" : "a missing cell");
}

/// Dense objects read `source` in place. A sparse square matrix is a graph of near neighbours,
/// unless it has every pair.
inline std::unique_ptr<Objects> make_objects(const MatrixSource<double>& source,
                                             const FeatureObjects::Settings& settings) {
  if (!holds_dissimilarities(source, settings.metric)) {
    if (stays_sparse(source, settings.allow_missing))
      return sparse_objects(source, settings.metric);
    source.collective().together([&] { require_room_for_sample(source); });
    return std::make_unique<FeatureObjects>(source, settings);
  }
  if (source.collective().size() > 1) refuse("rows that are spread over ranks must be features");
  require_square(source);
  if (source.is_sparse() &&
      EntryCounts(source).off_diagonal < (source.rows() - 1.0) * source.rows())
    return std::make_unique<GraphObjects>(edges_among_rows(source, settings.allow_missing),
                                          settings.threads);
  if (!source.is_pairwise()) {
    if (const auto fault = find_fault(source, settings.allow_missing, settings.threads)) {
      refuse_fault(*fault);
    }
  }
  return std::make_unique<MatrixObjects>(source, settings.allow_missing);
}

}  // namespace soft_clustering::detail
