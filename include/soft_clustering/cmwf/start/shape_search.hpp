// The search for a start in a geometry that learns shapes.
#pragma once

#include <utility>

#include "soft_clustering/cmwf/start/search.hpp"

namespace soft_clustering::detail {

template <class T>
class ShapeSearch {
 public:
  /// `shaped` and `round` walk the same sample, the second in a geometry without shapes.
  ShapeSearch(BlockScanner<T>& shaped, BlockScanner<T>& round, FitContext<T>& context, Index rung)
      : shaped_(shaped), round_(round), context_(context), step_(context.ladder.step(rung)) {}

  Prototypes<T> best(const Prototypes<T>& round_start) {
    PrototypeRun<T> best = settle(round_start);
    StartSearch<T> search(round_, context_);
    for (Index start = 0; start < context_.options.n_init && !context_.monitor.cancelled();
         ++start) {
      Matrix<T> seeds = search.seeds();
      if (seeds.rows() < context_.options.n_clusters) continue;
      PrototypeRun<T> run = settle({std::move(seeds)});
      if (run.objective < best.objective) best = std::move(run);
    }
    return best.prototypes;
  }

 private:
  /// The first shapes are those of the round clusters' rows.
  PrototypeRun<T> settle(const Prototypes<T>& round) {
    Prototypes<T> first = update_prototypes(round_, shaped_.geometry(), step_, round).prototypes;
    return descend(shaped_, step_, std::move(first), trial_rules, context_.monitor);
  }

  BlockScanner<T>& shaped_;
  BlockScanner<T>& round_;
  FitContext<T>& context_;
  MembershipStep<T> step_;
};

}  // namespace soft_clustering::detail
