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

template <class Series, class V>
SOFT_CLUSTERING_INLINE V polynomial(const V& x) {
  V result = Series::coefficient[Series::degree];
  SOFT_CLUSTERING_UNROLL
  for (int i = Series::degree - 1; i >= 0; --i) result = mul_add(result, x, Series::coefficient[i]);
  return result;
}

/// 2^f = Σ (f ln 2)^i / i!, for |f| <= 1/2.
template <class T>
struct Exp2Series {
  static constexpr int degree = sizeof(T) == 8 ? 11 : 6;
  static constexpr auto coefficient = [] {
    std::array<T, degree + 1> c{1};
    for (int i = 1; i <= degree; ++i) c[i] = static_cast<T>(c[i - 1] * std::numbers::ln2 / i);
    return c;
  }();
};

/// log2((1 + s) / (1 - s)) / s = (2 / ln 2) Σ (s²)^i / (2i + 1), for |s| < 0.172.
template <class T>
struct Log2Series {
  static constexpr int degree = sizeof(T) == 8 ? 8 : 3;
  static constexpr auto coefficient = [] {
    std::array<T, degree + 1> c{};
    for (int i = 0; i <= degree; ++i) c[i] = static_cast<T>(2 * std::numbers::log2e / (2 * i + 1));
    return c;
  }();
};

/// For x up to the largest exponent. A result that would be subnormal is 0.
template <class V>
SOFT_CLUSTERING_INLINE V exp2(const V& x) {
  using T = typename V::Scalar;
  const V shifted = x + rounder<T>;
  const V whole = abs(shifted) - rounder<T>;  // abs keeps -ffast-math from cancelling the rounding
  const V fraction = polynomial<Exp2Series<T>>(x - whole);
  const V result = V::from_bits(fraction.bits() + (shifted.bits() << mantissa_bits<T>));
  return if_less(x, T(std::numeric_limits<T>::min_exponent), T(0), result);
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
