// The definitions of what result.hpp and shepard.hpp declare.
#pragma once

#include "soft_clustering/evclus/fit.hpp"
#include "soft_clustering/evclus/shepard.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): they are inline, or else one source includes this
namespace soft_clustering::detail {

SOFT_CLUSTERING_ENGINE EVCLUSResult fit_evclus(EVCLUSInput& input, const EVCLUSOptions& options,
                                               const MakeOptimiser& make_optimiser) {
  const std::uint64_t seed = input.ranks().agree_on_seed(options.random_state);
  return EVCLUSFit(input, options, seed, make_optimiser).run();
}

SOFT_CLUSTERING_ENGINE EVCLUSResult fit_evclus(const MatrixSource<double>& X,
                                               const EVCLUSOptions& options,
                                               const MakeOptimiser& make_optimiser) {
  EVCLUSInput input(X, options);
  return fit_evclus(input, options, make_optimiser);
}

SOFT_CLUSTERING_ENGINE EVCLUSResult fit_evclus(const PairList& pairs, const EVCLUSOptions& options,
                                               const MakeOptimiser& make_optimiser) {
  EVCLUSInput input(pairs, options);
  return fit_evclus(input, options, make_optimiser);
}

SOFT_CLUSTERING_ENGINE EVCLUSResult fit_evclus(const Partitions& list, const EVCLUSOptions& options,
                                               const MakeOptimiser& make_optimiser) {
  EVCLUSInput input(list, options);
  return fit_evclus(input, options, make_optimiser);
}

SOFT_CLUSTERING_ENGINE PairList sample_pairs(const MatrixSource<double>& X,
                                             const EVCLUSModel& model, Index most,
                                             Index n_threads) {
  require_at_least("the number of pairs", most, 1);
  require_fitted_objects(X.rows(), model.n_objects);
  const auto objects = make_objects(X, {model.metric, model.allow_missing, Threads(n_threads)});
  const Index count = 2 + static_cast<Index>(std::sqrt(8.0 * most));  // four times the pairs
  const std::vector<Index> rows =
      !model.scaling.is_formula()
          ? taken(model.references, Random(0).spread_sample(model.masses.rows(), count))
          : Random(0).spread_sample(X.rows(), count);
  PairList list = list_pairs(*objects->subset(rows));
  list.n_objects = X.rows();
  for (Pair& pair : list.pairs) pair = {rows[pair.i], rows[pair.j], pair.dissimilarity};
  return list;
}

}  // namespace soft_clustering::detail
// NOLINTEND(misc-definitions-in-headers)
