// What the estimator asks of the engine, and what it gets back.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "soft_clustering/ensemble/partitions.hpp"
#include "soft_clustering/evclus/model.hpp"
#include "soft_clustering/evclus/optimise/descend.hpp"
#include "soft_clustering/evclus/options.hpp"

namespace soft_clustering::detail {

class EVCLUSInput;

struct EVCLUSResult {
  MassRun run;  // with a row for each object of this process, and the stress as its objective
  EVCLUSModel model;
  bool estimated = false;
  std::vector<double> typicality{};  // of the objects of this process, if the model has scores
  std::vector<std::vector<Index>> typical{};  // each cluster's references, the most typical first
  std::uint64_t seed = 0;
  const Collective* ranks = nullptr;
  Index first_row = 0;  // of this process
};

using MakeOptimiser = std::function<std::unique_ptr<Optimiser>(const FocalSets&)>;

SOFT_CLUSTERING_ENGINE EVCLUSResult fit_evclus(EVCLUSInput& input, const EVCLUSOptions& options,
                                               const MakeOptimiser& make_optimiser);
SOFT_CLUSTERING_ENGINE EVCLUSResult fit_evclus(const MatrixSource<double>& X,
                                               const EVCLUSOptions& options,
                                               const MakeOptimiser& make_optimiser);
SOFT_CLUSTERING_ENGINE EVCLUSResult fit_evclus(const PairList& pairs, const EVCLUSOptions& options,
                                               const MakeOptimiser& make_optimiser);
SOFT_CLUSTERING_ENGINE EVCLUSResult fit_evclus(const Partitions& list, const EVCLUSOptions& options,
                                               const MakeOptimiser& make_optimiser);

#ifdef SOFT_CLUSTERING_COMPILED
extern template class PolicyOptimiser<ClosedFormConflict, AnalyticGradient>;
#endif

}  // namespace soft_clustering::detail
