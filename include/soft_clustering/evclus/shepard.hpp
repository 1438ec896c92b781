#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/census.hpp"
#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/evclus/model.hpp"
#include "soft_clustering/evclus/scaling/walk_scale.hpp"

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

/// The known pairs among a sample of the objects. Under walks only the references have a δ.
inline PairList sample_pairs(const MatrixSource<double>& X, const EVCLUSModel& model, Index most,
                             Index n_threads) {
  require_at_least("the number of pairs", most, 1);
  require_fitted_objects(X.rows(), model.n_objects);
  const auto objects = make_objects(X, {model.metric, model.allow_missing, Threads(n_threads)});
  const Index count = 2 + static_cast<Index>(std::sqrt(8.0 * most));  // four times the pairs
  const std::vector<Index> rows =
      model.walks ? taken(model.references, Random(0).spread_sample(model.masses.rows(), count))
                  : Random(0).spread_sample(X.rows(), count);
  PairList list = list_pairs(*objects->subset(rows));
  list.n_objects = X.rows();
  for (Pair& pair : list.pairs) pair = {rows[pair.i], rows[pair.j], pair.dissimilarity};
  return list;
}

template <class Scalar>
std::vector<ShepardPoint> shepard_points(const PairList& list,
                                         const CredalPartition<Scalar>& partition,
                                         const EVCLUSModel& model, Index most) {
  require_at_least("the number of pairs", most, 1);
  require_fitted_objects(list.n_objects, partition.masses().rows());
  std::optional<WalkScale> walks;
  if (model.walks) walks.emplace(model.walks->profiles, partition.focal_sets(), model.masses);
  std::vector<ShepardPoint> points;
  for (const Index p : Random(0).spread_sample(std::ssize(list.pairs), most)) {
    const auto& [i, j, d] = list.pairs[p];
    if (i == j || is_nan(d)) continue;
    const double conflict = partition.conflict(i, j);
    if (walks) {
      for (const auto& [a, b] : Links{{{i, j}}, {}}.among(model.references).must)
        points.push_back({i, j, d, walks->between(model.walks->profiles, a, b), conflict});
    } else {
      double delta[Objects::height] = {d};
      Scale(model.scaling, model.max_dissimilarity).apply(delta, 1, &delta[0]);
      points.push_back({i, j, d, delta[0], conflict});
    }
  }
  return points;
}

}  // namespace detail
}  // namespace soft_clustering
