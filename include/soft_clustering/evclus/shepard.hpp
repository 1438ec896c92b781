#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/dissimilarity/census.hpp"
#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/evclus/credal_partition.hpp"
#include "soft_clustering/evclus/options.hpp"

namespace soft_clustering {

/// In a perfect fit, `conflict` equals `scaled`.
struct ShepardPoint {
  Index i, j;
  double dissimilarity, scaled, conflict;
};

namespace detail {

/// The known pairs among a sample of the objects.
inline PairList sample_pairs(const MatrixSource<double>& X, const EVCLUSOptions& options,
                             Index most) {
  require_at_least("the number of pairs", most, 1);
  const auto objects =
      make_objects(X, {options.metric, options.allow_missing, Threads(options.n_threads)});
  const std::vector<Index> rows =
      Random(0).spread_sample(X.rows(), 2 + static_cast<Index>(std::sqrt(8.0 * most)));
  PairList list = known_pairs(*objects->subset(rows));
  list.n_objects = X.rows();
  for (Pair& pair : list.pairs) pair = {rows[pair.i], rows[pair.j], pair.dissimilarity};
  return list;
}

template <class Scalar>
std::vector<ShepardPoint> shepard_points(const PairList& list,
                                         const CredalPartition<Scalar>& partition,
                                         const Scale& scale, Index most) {
  require_at_least("the number of pairs", most, 1);
  if (list.n_objects != partition.masses().rows()) {
    refuse("the input has ", list.n_objects, " objects, but the fit has ",
           partition.masses().rows());
  }
  std::vector<ShepardPoint> points;
  for (const Index p : Random(0).spread_sample(std::ssize(list.pairs), most)) {
    const auto& [i, j, d] = list.pairs[p];
    if (i == j || is_nan(d)) continue;
    double delta[Objects::height] = {d};
    scale.apply(delta, 1, &delta[0]);
    points.push_back({i, j, d, delta[0], partition.conflict(i, j)});
  }
  return points;
}

}  // namespace detail
}  // namespace soft_clustering
