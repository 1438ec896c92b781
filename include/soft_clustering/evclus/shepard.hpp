#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/evclus/model.hpp"
#include "soft_clustering/partition/links.hpp"

namespace soft_clustering {

/// A pair of fitted objects. In a perfect fit, `conflict` equals `scaled`.
struct ShepardPoint {
  Index i;               ///< one object, from 0
  Index j;               ///< the other
  double dissimilarity;  ///< d
  double scaled;         ///< δ
  double conflict;       ///< κ
};

namespace detail {

inline void require_fitted_objects(Index given, Index fitted) {
  if (given != fitted) refuse("the input has ", given, " objects, but the fit has ", fitted);
}

/// The known pairs among a sample of the objects. Under an ensemble only the references have a δ.
SOFT_CLUSTERING_ENGINE PairList sample_pairs(const MatrixSource<double>& X,
                                             const EVCLUSModel& model, Index most, Index n_threads);

template <class Scalar>
std::vector<ShepardPoint> shepard_points(const PairList& list,
                                         const CredalPartition<Scalar>& partition,
                                         const EVCLUSModel& model, Index most) {
  require_at_least("the number of pairs", most, 1);
  require_fitted_objects(list.n_objects, partition.masses().rows());
  std::vector<ShepardPoint> points;
  for (const Index p : Random(0).spread_sample(std::ssize(list.pairs), most)) {
    const auto& [i, j, d] = list.pairs[p];
    if (i == j || is_nan(d)) continue;
    const double conflict = partition.conflict(i, j);
    if (!model.scaling.is_formula()) {
      for (const auto& [a, b] : Links{{{i, j}}, {}}.among(model.references).must)
        points.push_back({i, j, d, model.delta(a, b), conflict});
    } else {
      double delta[panel_rows<double>] = {d};
      Scale(model.scaling, model.max_dissimilarity).apply(delta, 1, &delta[0]);
      points.push_back({i, j, d, delta[0], conflict});
    }
  }
  return points;
}

}  // namespace detail
}  // namespace soft_clustering
