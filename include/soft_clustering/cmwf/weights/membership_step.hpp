#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>

#include "soft_clustering/cmwf/weights/point_lanes.hpp"
#include "soft_clustering/cmwf/weights/policy.hpp"
#include "soft_clustering/cmwf/weights/root_finder.hpp"

namespace soft_clustering::detail {

template <class T>
struct StepBlock {
  PanelSpan<T> distances;  // become u if want_memberships, else the row's weight times g(u)
  const T* row_weights;
  T* scratch;  // two panels of as many columns
  bool want_memberships;
  Index rows = std::numeric_limits<Index>::max();  // those after them have weight 0
  T* farthest = nullptr;  // if given, it rises to the largest distance of a row from its nearest
};

/// Solves a block of points and returns their part of the objective. The weight is inlined behind
/// this one call, so that the code around it is compiled once for all weights.
template <class T>
using MembershipStep = std::function<double(const StepBlock<T>&)>;

struct SolveBlock {
  template <int Bytes, class Solver, class T>
  SOFT_CLUSTERING_INLINE static double run(const Solver& solver, StepBlock<T> block) {
    using V = simd::Pack<T, Bytes>;
    V objective = 0;
    V farthest = 0;
    for (Index panel = 0; panel < block.distances.count; ++panel) {
      for (Index lane = 0; lane < panel_rows<T>; lane += V::size) {
        if (panel * panel_rows<T> + lane >= block.rows) {
          for (Index j = 0; j < block.distances.cols; ++j)
            V(0).store(block.distances.column(panel, j) + lane);
          continue;
        }
        PointLanes<V> points(block.distances.column(panel, 0) + lane, block.distances.cols,
                             block.row_weights + panel * panel_rows<T> + lane, block.scratch,
                             block.want_memberships);
        farthest = max(points.nearest(), farthest);
        solver.solve(points);
        objective = objective + points.objective();
      }
    }
    if (block.farthest != nullptr) {
      T lanes[V::size];
      farthest.store(lanes);
      *block.farthest = std::max(*block.farthest, *std::max_element(lanes, lanes + V::size));
    }
    return objective.sum();
  }
};

/// By value, because GCC 12 takes a reference to an empty weight for an uninitialised read.
template <class T, WeightFunction W>
MembershipStep<T> make_step(W weight) {  // NOLINT(performance-unnecessary-value-param)
  if constexpr (requires { weight.template membership_step<T>(); }) {
    return weight.template membership_step<T>();
  } else if constexpr (requires(PointLanes<simd::Pack<T, 16>> & points) { weight.solve(points); }) {
    return
        [weight](const StepBlock<T>& block) { return simd::dispatch<SolveBlock>(weight, block); };
  } else {
    check_axioms(weight);
    const auto finder = std::make_shared<const RootFinder<T>>(
        [&](double u) { return weight.value(u); }, [&](double u) { return weight.derivative(u); });
    return [finder](const StepBlock<T>& block) {
      finder->require_range_for(block.distances.cols);
      return simd::dispatch<SolveBlock>(*finder, block);
    };
  }
}

}  // namespace soft_clustering::detail
