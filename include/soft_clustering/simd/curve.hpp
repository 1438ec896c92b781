#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/simd/chebyshev.hpp"
#include "soft_clustering/simd/octave_table.hpp"

namespace soft_clustering::detail::simd {

/// Σ c_i x^i for an even number of terms. Even and odd powers go apart, so that neither waits.
template <class V, class T>
SOFT_CLUSTERING_INLINE V power_series(const std::vector<T>& coefficients, const V& x) {
  const V square = x * x;
  const T* c = coefficients.data() + coefficients.size() - 2;
  V even = c[0];
  V odd = c[1];
  while (c != coefficients.data()) {
    c -= 2;
    even = mul_add(even, square, c[0]);
    odd = mul_add(odd, square, c[1]);
  }
  return mul_add(odd, x, even);
}

/// A fast stand-in for a function on [lowest, highest]: one polynomial if the function is smooth
/// enough down to 0, and otherwise a table, which is slower.
template <class T>
class Curve {
 public:
  Curve(const Function& f, T lowest, T highest, const Tolerance& tolerance)
      : lowest_(lowest), highest_(highest) {
    if (!fit_polynomial(f, tolerance)) table_.emplace(f, lowest, highest, tolerance);
  }

  T lowest() const { return lowest_; }
  T highest() const { return highest_; }

  /// x is clamped to the range.
  void evaluate(const Samples<T>& at) const { dispatch_with_subnormals<Evaluate>(*this, at); }

 private:
  struct Evaluate {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const Curve& curve, Samples<T> at) {
      using V = Pack<T, Bytes>;
      if (curve.table_) return curve.table_->template evaluate<V>(at);
      const V lowest = curve.lowest_;
      const V highest = curve.highest_;
      const V at_zero = curve.at_zero_;
      for (Index i = 0; i < at.size; i += V::size) {
        const V x = min(max(V::load(at.x + i), lowest), highest);
        mul_add(power_series(curve.quotient_, x), x, at_zero).store(at.value + i);
        if (at.slope != nullptr) power_series(curve.slope_, x).store(at.slope + i);
      }
    }
  };

  static double sum(const auto& powers, double x) {
    double total = 0;
    for (auto c = powers.rbegin(); c != powers.rend(); ++c) total = total * x + *c;
    return total;
  }

  /// Fitting the quotient keeps a small value accurate.
  bool fit_polynomial(const Function& f, const Tolerance& tolerance) {
    constexpr double almost_zero = 0x1p-52;  // f need not be defined at 0
    constexpr double margin = 4;             // leaves room for rounding the coefficients
    constexpr double n_probes = 61;          // a prime, so that they fall on no round numbers
    constexpr double probe_ratio = 4;        // towards 0, where the error is relative
    const double at_zero = f(almost_zero);
    const ChebyshevSeries series([&](double x) { return (f(x) - at_zero) / x; }, highest_);
    const double top = std::abs(f(highest_));
    const int n_terms = series.terms_for(tolerance(highest_, top, 0) / highest_ / margin);
    if (n_terms == ChebyshevSeries::n_nodes) return false;
    const std::vector<double> q = series.powers(n_terms);

    std::vector<double> derivative = q;
    for (Index i = 0; i < std::ssize(q); ++i) derivative[i] *= static_cast<double>(i + 1);
    const std::vector<T> rounded(q.begin(), q.end());
    for (double x = lowest_; x < highest_;) {
      const double wanted = f(x);
      const double error = std::abs(at_zero + x * sum(rounded, x) - wanted);
      if (!is_finite(error) || error > tolerance(x, std::abs(wanted), std::abs(sum(derivative, x))))
        return false;
      x = std::min(probe_ratio * x, x + highest_ / n_probes);
    }
    // The slope only scales small steps of Newton's method, and can do with fewer terms.
    const ChebyshevSeries slope_series([&](double x) { return sum(derivative, x); }, highest_);
    constexpr double slope_tolerance = sizeof(T) == 8 ? 1e-5 : 1e-3;
    const double slope_error = slope_tolerance * std::abs(sum(q, highest_));
    const std::vector<double> slope = slope_series.powers(slope_series.terms_for(slope_error));
    at_zero_ = static_cast<T>(at_zero);
    quotient_ = rounded;
    slope_.assign(slope.begin(), slope.end());
    return true;
  }

  T lowest_, highest_, at_zero_ = 0;
  std::vector<T> quotient_, slope_;
  std::optional<OctaveTable<T>> table_;
};

}  // namespace soft_clustering::detail::simd
