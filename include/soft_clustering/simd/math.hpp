// Elementary functions of a Pack, good to about 1e-14 in double and 2e-7 in float.
#pragma once

#include <array>
#include <limits>
#include <numbers>

#include "soft_clustering/simd/pack.hpp"

namespace soft_clustering::detail::simd {

template <class T>
inline constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;

/// Adding it to a small number leaves that number's nearest integer in the low bits.
template <class T>
inline constexpr T rounder = T(1.5) * T(1ULL << mantissa_bits<T>);

/// The first N terms of a power series, adjusted to stand in for all of them on [low, high]: each
/// higher power gives way to what it has beyond a Chebyshev polynomial.
template <class T, int N, int Terms>
constexpr std::array<T, N> economised(double (&c)[Terms], double low, double high) {
  const double middle = (low + high) / 2;
  const double quarter = (high - low) / 4;
  double monic[Terms][Terms] = {{1}, {-middle, 1}};
  for (int n = 2; n < Terms; ++n) {
    for (int i = 0; i <= n; ++i) {
      monic[n][i] = (i > 0 ? monic[n - 1][i - 1] : 0) - middle * monic[n - 1][i] -
                    (n == 2 ? 2 : 1) * quarter * quarter * monic[n - 2][i];
    }
  }
  for (int n = Terms - 1; n >= N; --n) {
    for (int i = 0; i < n; ++i) c[i] -= c[n] * monic[n][i];
  }
  std::array<T, N> kept{};
  for (int i = 0; i < N; ++i) kept[i] = static_cast<T>(c[i]);
  return kept;
}

/// Even and odd powers go apart, so that neither waits.
template <class Series, class V>
SOFT_CLUSTERING_INLINE V polynomial(const V& x) {
  constexpr auto c = Series::coefficients;
  constexpr int n = c.size();
  const V square = x * x;
  V sums[2];
  sums[(n - 1) % 2] = c[n - 1];
  sums[n % 2] = c[n - 2];
  SOFT_CLUSTERING_UNROLL
  for (int i = n - 3; i >= 0; --i) sums[i % 2] = mul_add(sums[i % 2], square, c[i]);
  return mul_add(sums[1], x, sums[0]);
}

/// (2^f - 1) / f = Σ f^i (ln 2)^(i + 1) / (i + 1)!, for |f| <= 1/2.
template <class T>
struct Exp2Series {
  static constexpr auto coefficients = [] {
    double c[12] = {std::numbers::ln2};
    for (int i = 1; i < 12; ++i) c[i] = c[i - 1] * std::numbers::ln2 / (i + 1);
    return economised<T, sizeof(T) == 8 ? 9 : 5>(c, -0.5, 0.5);
  }();
};

/// log2((1 + s) / (1 - s)) / s = (2 / ln 2) Σ (s²)^i / (2i + 1), for |s| <= 1/5.
template <class T>
struct Log2Series {
  static constexpr auto coefficients = [] {
    double c[12] = {};
    for (int i = 0; i < 12; ++i) c[i] = 2 * std::numbers::log2e / (2 * i + 1);
    return economised<T, sizeof(T) == 8 ? 7 : 4>(c, 0, 0.04);
  }();
};

/// For x up to the largest exponent. A result that would be subnormal is 0.
template <class V>
SOFT_CLUSTERING_INLINE V exp2(const V& x) {
  using T = typename V::Scalar;
  const V least = T(std::numeric_limits<T>::min_exponent);
  const V shifted = x + rounder<T>;
  // abs keeps -ffast-math from cancelling the rounding, and max from rounding x as well.
  const V whole = max(abs(shifted) - rounder<T>, least);
  const V f = x - whole;
  const V fraction = mul_add(polynomial<Exp2Series<T>>(f), f, 1);
  const V result = V::from_bits(fraction.bits() + (shifted.bits() << mantissa_bits<T>));
  return if_less(x, least, T(0), result);
}

/// For x >= 0. log2(0) is -1e20, which stays finite through a multiplication.
template <class V>
SOFT_CLUSTERING_INLINE V log2(const V& x) {
  using T = typename V::Scalar;
  constexpr T bias = std::numeric_limits<T>::max_exponent - 1;
  const auto one = V(1).bits();
  // x = m 2^e, with m in [1/sqrt(2), sqrt(2)).
  const auto biased =
      (x.bits() + (one - V(1 / std::numbers::sqrt2_v<T>).bits())) >> mantissa_bits<T>;
  const V m = V::from_bits(x.bits() + one - (biased << mantissa_bits<T>));
  const V e = abs(V::from_bits(biased | V(rounder<T>).bits()) - rounder<T>) - bias;
  const V s = (m - T(1)) / (m + T(1));
  return if_less(T(0), x, mul_add(s, polynomial<Log2Series<T>>(s * s), e), T(-1e20));
}

/// log2(a / b) for normal numbers a >= b > 0, with no division but the logarithm's own.
template <class V>
SOFT_CLUSTERING_INLINE V log2_of_ratio(const V& a, const V& b) {
  using T = typename V::Scalar;
  const auto half_octave = V(1.5).bits() - V(1).bits();
  // a = m b 2^e, with m in [2/3, 3/2].
  const auto octaves = (a.bits() - (b.bits() - half_octave)) >> mantissa_bits<T>;
  const V raised = V::from_bits(b.bits() + (octaves << mantissa_bits<T>));
  const V e = abs(V::from_bits(octaves | V(rounder<T>).bits()) - rounder<T>);
  const V s = (a - raised) / (a + raised);
  return mul_add(s, polynomial<Log2Series<T>>(s * s), e);
}

/// For x >= 0, by Newton's method on 1/sqrt(x): vector types have no portable square root.
template <class V>
SOFT_CLUSTERING_INLINE V sqrt(const V& x) {
  using T = typename V::Scalar;
  const auto one = V(T(0.9775)).bits();  // centres the error of halving the exponent, at 3.5%
  V inverse = V::from_bits(one + (one >> 1) - (x.bits() >> 1));
  const V minus_half = x * T(-0.5);
  SOFT_CLUSTERING_UNROLL
  for (int i = 0; i < 4; ++i) inverse = inverse * mul_add(minus_half * inverse, inverse, T(1.5));
  return x * inverse;
}

}  // namespace soft_clustering::detail::simd
