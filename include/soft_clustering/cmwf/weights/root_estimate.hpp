#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/weights/point_lanes.hpp"
#include "soft_clustering/cmwf/weights/weight_curves.hpp"

namespace soft_clustering::detail {

/// A start for the root finder, mostly so near that one exact round is enough. Where g′ starts as
/// u^(1/e), its inverse is about a polynomial in y = g′^e. What the other centres get in all is
/// then a polynomial in the level, whose coefficients hold Σ_j r_j^(e p), so a step of Newton's
/// method on it costs the same for any number of centres.
template <class T>
class RootEstimate {
 public:
  /// Nothing if the weight has no such form.
  static std::optional<RootEstimate> of(const simd::Function& g_prime) {
    double e = 1 / std::log2(g_prime(2e-6) / g_prime(1e-6));
    if (!is_finite(e) || e <= 0 || e > 8) return std::nullopt;
    if (std::abs(e - 1) < 1e-4) e = 1;
    const simd::Function y = [&](double u) {
      return e == 1 ? g_prime(u) : std::pow(g_prime(u), e);
    };
    AscendingInverse inverse(y);
    const simd::ChebyshevSeries series([&](double x) { return inverse(x) / x; }, y(0.53));
    if (series.terms_for(1e-2 / y(0.53)) > n_terms) return std::nullopt;
    return RootEstimate(y, e, series.powers(n_terms));
  }

  /// Slot 0 holds r_j for each centre but the nearest.
  template <class V>
  SOFT_CLUSTERING_INLINE V operator()(const PointLanes<V>& points, const V& highest) const {
    V terms[n_terms];
    SOFT_CLUSTERING_UNROLL
    for (V& term : terms) term = 0;
    for (Index j = 0; j + 1 < points.size(); ++j) {
      const V r = exponent_ == 1 ? points.kept(j) : exp2(log2(points.kept(j)) * exponent_);
      const V square = r * r;
      V power = 1;
      SOFT_CLUSTERING_UNROLL
      for (int p = 0; p < n_terms; p += 2) {
        terms[p] = mul_add(power, r, terms[p]);
        power = power * square;
        terms[p + 1] = terms[p + 1] + power;
      }
    }
    V v = min(guess_.template at<false>(terms[0] / (terms[0] + T(1))).value, highest);
    SOFT_CLUSTERING_UNROLL
    for (int p = 0; p < n_terms; ++p) terms[p] = terms[p] * inverse_[p];

    for (int round = 0; round < 2; ++round) {
      const auto level = y_.at_complement(v);
      V sum = terms[n_terms - 1];
      V rate = sum;
      SOFT_CLUSTERING_UNROLL
      for (int p = n_terms - 2; p >= 0; --p) {
        sum = mul_add(sum, level.value, terms[p]);
        rate = mul_add(rate, level.value, sum);
      }
      const V step = (sum * level.value - v) / mul_add(rate, abs(level.slope), 1);
      v = min(max(v + step, 0), highest);
    }
    return v;
  }

 private:
  static constexpr int n_terms = sizeof(T) == 8 ? 8 : 6;

  /// If the inverse were its first term, the others would get v = inverse[0] y(1 - v) Σ r_j^e.
  RootEstimate(const simd::Function& y, double exponent, const std::vector<double>& inverse)
      : exponent_(static_cast<T>(exponent)),
        inverse_(inverse.begin(), inverse.end()),
        y_(y, sizeof(T) == 8 ? 2e-7 : 2e-5),
        guess_(AscendingInverse(
                   [&](double v) { return v / (v + inverse[0] * y(std::min(1 - v, 1 - 1e-16))); }),
               negligible<T>, T(0.999), [](double, double v, double) { return 1e-2 * v; }) {}

  T exponent_;
  std::vector<T> inverse_;  // the coefficients of u / y
  Halves<T> y_;
  simd::Curve<T> guess_;  // about v, as a function of what v would be under a pure power
};

}  // namespace soft_clustering::detail
