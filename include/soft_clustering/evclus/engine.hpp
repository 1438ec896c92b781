// The definitions of what result.hpp declares.
#pragma once

#include "soft_clustering/evclus/fit.hpp"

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

}  // namespace soft_clustering::detail
