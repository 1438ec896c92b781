// The membership steps that need no root finding. r_j = min d / d_j throughout.
#pragma once

#include <cmath>
#include <numbers>

#include "soft_clustering/cmwf/point_lanes.hpp"

namespace soft_clustering::detail {

/// g(u) = u²: u_j ∝ r_j.
template <class V>
SOFT_CLUSTERING_INLINE void solve_square(PointLanes<V>& points) {
  V total = 0;
  for (Index j = 0; j < points.size(); ++j) {
    const V ratio = points.ratio(j);
    points.keep(ratio, j);
    total = total + ratio;
  }
  const V share = V(1) / total;
  for (Index j = 0; j < points.size(); ++j) {
    const V u = points.kept(j) * share;
    points.emit(j, u, u * u);
  }
}

/// g(u) = u^m: u_j = r_j^(1/(m-1)) / S, and so g(u_j) = u_j r_j S^(1-m).
template <class V, class T = typename V::Scalar>
SOFT_CLUSTERING_INLINE void solve_power(PointLanes<V>& points, double m) {
  const V exponent = static_cast<T>(1 / (m - 1));
  for (Index j = 0; j < points.size(); ++j) points.keep(points.ratio(j), j);
  for (Index j = 0; j < points.size(); ++j) points.keep(log2(points.kept(j)) * exponent, j, 1);
  V total = 0;
  for (Index j = 0; j < points.size(); ++j) {
    const V power = exp2(points.kept(j, 1));
    points.keep(power, j, 1);
    total = total + power;
  }
  const V share = V(1) / total;
  const V factor = exp2(log2(total) * static_cast<T>(1 - m));
  for (Index j = 0; j < points.size(); ++j) {
    const V u = points.kept(j, 1) * share;
    points.emit(j, u, u * points.kept(j) * factor);
  }
}

/// The largest membership t that solves Σ_j max(0, t a_j - gap_j) = 1, where slot 1 holds gap_j
/// and a_j is slot 0 if Sloped, else 1. The sum is convex in t, so Newton's method from t = 1
/// only ever drops centres, and is exact once it drops none.
template <bool Sloped, class V>
SOFT_CLUSTERING_INLINE V largest_membership(const PointLanes<V>& points) {
  V largest = 1;
  for (Index round = 0; round < points.size(); ++round) {
    V slopes = 0;
    V gaps = 1;
    for (Index j = 0; j < points.size(); ++j) {
      const V slope = Sloped ? points.kept(j) : V(1);
      const V gap = points.kept(j, 1);
      slopes = slopes + if_less(gap, largest * slope, slope, 0);
      gaps = gaps + if_less(gap, largest * slope, gap, 0);
    }
    const V next = min(gaps / slopes, largest);
    const bool settled = (largest - next).sum() == 0;
    largest = next;
    if (settled) break;
  }
  return largest;
}

/// g(u) = ((1 - β) u² + 2βu) / (1 + β): u_j = max(0, t r_j - (1 - r_j) β / (1 - β)).
template <class V, class T = typename V::Scalar>
SOFT_CLUSTERING_INLINE void solve_quadratic(PointLanes<V>& points, double beta) {
  for (Index j = 0; j < points.size(); ++j) {
    const V ratio = points.ratio(j);
    points.keep(ratio, j);
    points.keep((V(1) - ratio) * static_cast<T>(beta / (1 - beta)), j, 1);
  }
  const V largest = largest_membership<true>(points);
  const V square = static_cast<T>((1 - beta) / (1 + beta));
  for (Index j = 0; j < points.size(); ++j) {
    const V u = max(largest * points.kept(j) - points.kept(j, 1), 0);
    points.emit(j, u, u * mul_add(square, u - T(1), 1));
  }
}

/// g(u) = (e^(βu) - 1) / (e^β - 1): u_j = max(0, t + ln(r_j) / β), and so e^(βu_j) = e^(βt) r_j.
template <class V, class T = typename V::Scalar>
SOFT_CLUSTERING_INLINE void solve_exponential(PointLanes<V>& points, double beta,
                                              double exp_minus_beta) {
  for (Index j = 0; j < points.size(); ++j) points.keep(points.ratio(j), j);
  for (Index j = 0; j < points.size(); ++j) {
    points.keep(log2(points.kept(j)) * static_cast<T>(-std::numbers::ln2 / beta), j, 1);
  }
  const V largest = largest_membership<false>(points);
  const V top = exp2((largest - T(1)) * static_cast<T>(beta * std::numbers::log2e));
  const auto floor = static_cast<T>(exp_minus_beta);
  const V scale = 1 / (1 - floor);
  for (Index j = 0; j < points.size(); ++j) {
    const V u = max(largest - points.kept(j, 1), 0);
    // For a tiny β the difference cancels, and g is its own second-order series.
    const V g = beta < (sizeof(T) == 8 ? 1e-5 : 1e-2)
                    ? u * mul_add(V(static_cast<T>(beta / 2)), u - T(1), 1)
                    : max(mul_add(top, points.kept(j), -floor), 0) * scale;
    points.emit(j, u, g);
  }
}

}  // namespace soft_clustering::detail
