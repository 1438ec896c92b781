// What a weighting function must offer, and what it may.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string_view>

#include "soft_clustering/core/errors.hpp"

namespace soft_clustering {

/// g and g′, called only with 0 < u < 1. g is strictly increasing and strictly convex, and rises
/// from g(0) = 0 to g(1) = 1.
template <class W>
concept WeightFunction = std::copy_constructible<W> && requires(const W& weight, double u) {
  { weight.value(u) } -> std::convertible_to<double>;
  { weight.derivative(u) } -> std::convertible_to<double>;
};

/// A family with a crisp limit: crisper() is one step towards it, or nothing after the last.
template <class W>
concept HasCrispLimit = requires(const W& weight) {
  { weight.crisper() } -> std::same_as<std::optional<W>>;
};

/// A family whose one parameter is called m.
template <class W>
concept HasM = requires(const W& weight) { weight.m(); };

/// A family whose one parameter is called β.
template <class W>
concept HasBeta = requires(const W& weight) { weight.beta(); };

/// The name under which a weight is chosen and saved. Specialise it to save a weight of your own;
/// if that has a member m() or beta(), it is saved too, and given to the constructor on loading.
template <class WeightFn>
inline constexpr std::string_view weight_name{};

/// A weight from which a fit only starts: like the default, it gets crisper if centres would merge.
template <WeightFunction W>
struct Adaptive {
  /// Keeps a copy.
  explicit Adaptive(const W& first) : weight(first) {}

  W weight;  ///< the softest that the fit may use
};

namespace detail {

/// Refuses a weight that is not a consistent membership weighting function.
template <WeightFunction W>
void check_axioms(const W& weight) {
  const auto fail = [](const auto&... why) { refuse("the weight is not a CMWF: ", why...); };
  constexpr int steps = 128;
  constexpr double h = 1e-6;
  double previous_slope = 0;
  for (int i = 1; i < steps; ++i) {
    const double u = static_cast<double>(i) / steps;
    const double value = weight.value(u);
    const double slope = weight.derivative(u);
    if (!is_finite(value) || !is_finite(slope)) fail("g or its derivative is not finite at ", u);
    const double measured = (weight.value(u + h) - weight.value(u - h)) / (2 * h);
    if (std::abs(measured - slope) > 1e-5 * std::abs(slope) + 1e-8) {
      fail("derivative(", u, ") is ", slope, ", but the slope of value() there is ", measured);
    }
    // A steep power underflows near 0, where a slope of 0 proves nothing.
    if (slope == 0 && previous_slope == 0 && u < 0.25) continue;
    if (slope <= 0) fail("g must be strictly increasing, but g'(", u, ") is ", slope);
    if (slope <= previous_slope) fail("g must be strictly convex, but g' does not rise at ", u);
    previous_slope = slope;
  }
  const double at_zero = weight.value(1e-12);
  const double at_one = weight.value(1 - 1e-15);
  if (!is_finite(at_zero) || std::abs(at_zero) > 1e-9) fail("g(0) must be 0, but is ", at_zero);
  if (!is_finite(at_one) || std::abs(at_one - 1) > 1e-3) fail("g(1) must be 1, but is ", at_one);
}

}  // namespace detail
}  // namespace soft_clustering
