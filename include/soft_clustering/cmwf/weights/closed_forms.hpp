// The membership steps that need no root finding. r_j = min d / d_j throughout.
#pragma once

#include <cmath>
#include <limits>
#include <numbers>

#include "soft_clustering/cmwf/weights/point_lanes.hpp"

namespace soft_clustering::detail {

/// Keeps r_j for the centres from `first`, and returns their sum.
template <class V>
SOFT_CLUSTERING_INLINE V keep_ratios(const PointLanes<V>& points, Index first = 0) {
  V total = 0;
  for (Index j = first; j < points.size(); ++j) {
    const V ratio = points.ratio(j);
    points.keep(ratio, j);
    total = total + ratio;
  }
  return total;
}

/// The same to within rounding, with one division for four centres, because doubles divide
/// slowly. A point starts again if a product of four of its distances leaves the range.
template <class V>
SOFT_CLUSTERING_INLINE V keep_ratios_by_fours(const PointLanes<V>& points) {
  V total = 0;
  V largest = 0;
  Index j = 0;
  for (; j + 4 <= points.size(); j += 4) {
    const V d[4] = {points.distance(j), points.distance(j + 1), points.distance(j + 2),
                    points.distance(j + 3)};
    const V left = d[0] * d[1];
    const V right = d[2] * d[3];
    const V product = left * right;
    largest = max(product, largest);
    const V all = points.nearest() / product;
    const V over_left = all * right;
    const V over_right = all * left;
    const V ratios[4] = {over_left * d[1], over_left * d[0], over_right * d[3], over_right * d[2]};
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < 4; ++s) points.keep(ratios[s], j + s);
    total = total + ((ratios[0] + ratios[1]) + (ratios[2] + ratios[3]));
  }
  const V room = min(points.nearest(), V(0x1p800) - largest);
  if (any_less(room, 0x1p-200)) {
    total = if_less(room, 0x1p-200, 0, total);
    for (Index i = 0; i < j; ++i) {
      const V ratio = points.ratio(i);
      points.keep(if_less(room, 0x1p-200, ratio, points.kept(i)), i);
      total = total + if_less(room, 0x1p-200, ratio, 0);
    }
  }
  return total + keep_ratios(points, j);
}

/// g(u) = u²: u_j ∝ r_j.
template <class V>
SOFT_CLUSTERING_INLINE void solve_square(PointLanes<V>& points) {
  if constexpr (sizeof(typename V::Scalar) == 8) {
    points.emit_squares(V(1) / keep_ratios_by_fours(points));
  } else {
    points.emit_squares(V(1) / keep_ratios(points));
  }
}

/// g(u) = u^m: u_j = r_j^(1/(m-1)) / S. With p_j = r_j^(m/(m-1)), that is p_j d_j / Σ p d, and
/// g(u_j) = p_j / S^m.
template <class V, class T = typename V::Scalar>
SOFT_CLUSTERING_INLINE void solve_power(PointLanes<V>& points, double m) {
  // A point that is nearer to a centre lies on it, and gives the others nothing.
  constexpr T touching = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
  const V nearest = max(points.nearest(), touching);
  const V exponent = if_less(touching, nearest, static_cast<T>(m / (1 - m)), T(-1e20));
  for (Index j = 0; j < points.size(); ++j) {
    const V d = max(points.distance(j), nearest);
    points.keep(log2_of_ratio(d, nearest) * exponent, j);
  }
  V total = 0;
  for (Index j = 0; j < points.size(); ++j) {
    const V power = exp2(points.kept(j));
    points.keep(power, j);
    total = mul_add(power, max(points.distance(j), nearest), total);
  }
  const V factor = exp2(log2_of_ratio(total, nearest) * static_cast<T>(-m));
  points.emit_powers(nearest, total, factor);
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
  keep_ratios(points);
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
