#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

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
  } else if constexpr (requires(PointLanes<simd::Pack<T, 16>>& points) { weight.solve(points); }) {
    return
        [weight](const StepBlock<T>& block) { return simd::dispatch<SolveBlock>(weight, block); };
  } else {
    check_axioms(weight);
    const auto finder = std::make_shared<const RootFinder<T>>(
        [&](double u) { return weight.value(u); }, [&](double u) { return weight.derivative(u); });
    return [finder](const StepBlock<T>& block) { return finder->solve(block); };
  }
}

/// Those of a point whose distances from two centres are 1 and `ratio`.
template <class T>
std::pair<double, double> two_memberships(const MembershipStep<T>& step, double ratio) {
  const Panels<T> distances(1, 2), ones(1, 1), scratch(1, 2);
  distances.fill(static_cast<T>(ratio));
  std::fill_n(distances.data(), panel_rows<T>, T(1));
  ones.fill(1);
  step({distances.span(), ones.data(), scratch.data(), true, 1});
  return {distances.span()(0, 0), distances.span()(0, 1)};
}

}  // namespace soft_clustering::detail
