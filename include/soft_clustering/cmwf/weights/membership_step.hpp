#pragma once

#include <functional>
#include <memory>

#include "soft_clustering/cmwf/weights/point_lanes.hpp"
#include "soft_clustering/cmwf/weights/policy.hpp"
#include "soft_clustering/cmwf/weights/root_finder.hpp"

namespace soft_clustering::detail {

/// Solves a block of points and returns their part of the objective. The weight is inlined behind
/// this one call, so that the code around it is compiled once for all weights.
template <class T>
using MembershipStep = std::function<double(const StepBlock<T>&)>;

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
    return [finder](const StepBlock<T>& block) { return finder->solve(block); };
  }
}

}  // namespace soft_clustering::detail
