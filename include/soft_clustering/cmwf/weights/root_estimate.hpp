#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/weights/root_batch.hpp"
#include "soft_clustering/cmwf/weights/weight_curves.hpp"

namespace soft_clustering::detail {

/// A start for the root finder, mostly so near that one round is enough. Where g′ starts as
/// u^(1/e), its inverse is about a polynomial in y = g′^e. What the other centres get in all is
/// then a polynomial in the level, whose coefficients hold Σ_j r_j^(e p), so a step of Newton's
/// method on it costs the same for any number of centres.
class RootEstimate {
  using T = float;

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
    constexpr double roughest = 0.1;  // a worse fit saves no round
    if (series.terms_for(roughest / y(0.53)) > n_terms) return std::nullopt;
    return RootEstimate(y, e, series.powers(n_terms));
  }

  /// Sets the batch's v.
  template <class V>
  SOFT_CLUSTERING_INLINE void start(RootBatch<T>& batch) const {
    alignas(64) PerRow<T> terms[n_terms], level, slope;
    T* v = batch.v;
    sum_powers<V>(batch, terms);
    guess_.evaluate({v, batch.rows, v});
    for (int round = 0; round < (power_ ? 2 : 1); ++round) {  // a power bends y more
      y_.template evaluate_complement<V>({v, batch.rows, level, slope});
      for (Index row = 0; row < batch.rows; row += V::size) {
        const V y = V::load(level + row);
        V sum = V::load(terms[n_terms - 1] + row);
        V rate = sum;
        SOFT_CLUSTERING_UNROLL
        for (int p = n_terms - 2; p >= 0; --p) {
          sum = mul_add(sum, y, V::load(terms[p] + row));
          rate = mul_add(rate, y, sum);
        }
        const V old = V::load(v + row);
        const V step = (sum * y - old) / mul_add(rate, abs(V::load(slope + row)), 1);
        min(max(old + step, 0), batch.most()).store(v + row);
      }
    }
  }

 private:
  static constexpr int n_terms = 6;

  /// The polynomial of each row. v becomes what it would be under a pure power.
  template <class V>
  SOFT_CLUSTERING_INLINE void sum_powers(RootBatch<T>& batch, PerRow<T>* terms) const {
    const T* bases = batch.ratio;
    if (power_) {
      const auto [begin, end] = batch.entries(0, batch.rows);
      power_->evaluate({batch.ratio + begin, end - begin, batch.share + begin});
      bases = batch.share;
    }
    for (Index row = 0; row < batch.rows; row += V::size) {
      V sums[n_terms];
      SOFT_CLUSTERING_UNROLL
      for (V& sum : sums) sum = 0;
      for (auto [e, end] = batch.others(row); e < end; e += group_rows) {
        const V base = V::load(bases + e);
        const V square = base * base;
        V power = 1;
        SOFT_CLUSTERING_UNROLL
        for (int p = 0; p < n_terms; p += 2) {
          sums[p] = mul_add(power, base, sums[p]);
          power = power * square;
          sums[p + 1] = sums[p + 1] + power;
        }
      }
      (sums[0] / (sums[0] + T(1))).store(batch.v + row);
      SOFT_CLUSTERING_UNROLL
      for (int p = 0; p < n_terms; ++p) (sums[p] * inverse_[p]).store(terms[p] + row);
    }
  }

  /// If the inverse were its first term, the others would get v = inverse[0] y(1 - v) Σ r_j^e.
  RootEstimate(const simd::Function& y, double exponent, const std::vector<double>& inverse)
      : inverse_(inverse.begin(), inverse.end()),
        y_(y, 2e-5),
        guess_(AscendingInverse(
                   [&](double v) { return v / (v + inverse[0] * y(std::min(1 - v, 1 - 1e-16))); }),
               negligible<T>, T(0.999), [](double, double v, double) { return 1e-2 * v; }) {
    if (exponent == 1) return;
    power_.emplace([&](double r) { return std::pow(r, exponent); }, T(negligible<double>), T(1),
                   [](double, double power, double) { return 1e-4 * power + negligible<T>; });
  }

  std::optional<simd::Curve<T>> power_;  // r^e, unless e is 1
  std::vector<T> inverse_;               // the coefficients of u / y
  Halves<T> y_;
  simd::Curve<T> guess_;  // about v, as a function of what v would be under a pure power
};

}  // namespace soft_clustering::detail
