// What the root finder knows of a weight. It is worked out once, and the weight is not called
// again.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "soft_clustering/cmwf/weights/root_batch.hpp"
#include "soft_clustering/simd/curve.hpp"

namespace soft_clustering::detail {

/// The inverse of an increasing function on (0, 1), quick when asked at ascending values.
class AscendingInverse {
 public:
  explicit AscendingInverse(std::function<double(double)> f) : f_(std::move(f)) {}

  double operator()(double target) {
    if (target <= f_low_) std::tie(low_, f_low_) = std::pair(0.0, 0.0);
    double high = low_;
    double f_high = f_low_;
    for (double growth = 1.02; f_high < target && high < top; growth *= growth) {
      std::tie(low_, f_low_) = std::pair(high, f_high);
      high = std::clamp(high * growth, 1e-30, top);
      f_high = f_(high);
    }
    if (f_high < target) return top;
    // Regula falsi, with every third step a bisection so that a bad curve cannot stall it.
    for (int step = 1; step < 200 && high - low_ > 1e-14; ++step) {
      const double t = step % 3 == 0 ? 0.5 : (target - f_low_) / (f_high - f_low_);
      const double u = std::max(low_ + t * (high - low_), 1e-300);
      const double f_u = f_(u);
      const double miss = (target - f_u) * (high - low_) / (f_high - f_low_);
      (f_u < target ? std::tie(low_, f_low_) : std::tie(high, f_high)) = std::pair(u, f_u);
      if (std::abs(miss) < 1e-14 * u && std::abs(target - f_u) < 1e-3 * target) break;
    }
    return low_ + (high - low_) * (target - f_low_) / (f_high - f_low_);
  }

 private:
  static constexpr double top = 1 - 1e-9;
  std::function<double(double)> f_;
  double low_ = 0, f_low_ = 0;
};

/// f(x) and f(1 - x) to about x = 1/2, so that both ends of (0, 1) are resolved.
template <class T>
struct Halves {
  /// Of `upper`. Only a row that three centres contest goes beyond it, and needs both curves.
  static constexpr T reach = 0.625;

  Halves(const simd::Function& f, double accuracy)
      : lower(f, negligible<T>, T(0.5), tolerance(f, accuracy)),
        upper([&](double x) { return f(1 - x); }, negligible<T>, reach, tolerance(f, accuracy)) {}

  static simd::Tolerance tolerance(const simd::Function& f, double accuracy) {
    // For the rounding in f itself, but below the values that a steep f has among many centres.
    const double noise = std::clamp(accuracy * f(1.0 / 256), 1e-300, 1e-14);
    return [=](double /*x*/, double value, double slope) {
      return accuracy * (value + slope) + noise;
    };
  }

  /// f(1 - v), and its slope up to the sign, for whole groups of rows.
  template <class V>
  SOFT_CLUSTERING_INLINE void evaluate_complement(const simd::Samples<T>& at) const {
    upper.evaluate(at);
    for (Index first = 0; first < at.size; first += group_rows) {
      const T* v = at.x + first;
      if (!any_above<V>(v, reach)) continue;
      alignas(64) T value[group_rows], slope[group_rows];
      for (Index i = 0; i < group_rows; i += V::size) (V(1) - V::load(v + i)).store(value + i);
      lower.evaluate({value, group_rows, value, slope});
      for (Index i = 0; i < group_rows; i += V::size) {
        const V own = V::load(v + i);
        T* to = at.value + first + i;
        if_less(reach, own, V::load(value + i), V::load(to)).store(to);
        if (at.slope == nullptr) continue;
        to = at.slope + first + i;
        if_less(reach, own, V::load(slope + i), V::load(to)).store(to);
      }
    }
  }

  simd::Curve<T> lower, upper;
};

/// Of a curve that stands in for g, g′ or the inverse of g′.
template <class T>
inline constexpr double curve_accuracy = sizeof(T) == 8 ? 1e-10 : 5e-7;

/// g′ and its inverse.
template <class T>
struct SlopeCurves {
  using Curve = simd::Curve<T>;
  using Function = simd::Function;
  static constexpr double accuracy = curve_accuracy<T>;

  explicit SlopeCurves(const Function& g_prime)
      : slope_at_zero(g_prime(1e-300)),
        derivative(g_prime, accuracy),
        inverse(invert(g_prime, slope_at_zero)) {}

  /// Whether a far centre gets exactly 0.
  bool clips() const { return slope_at_zero > 1e-12; }

  /// No centre but the nearest can get more than 1/2, so this is never needed near u = 1, where it
  /// may be singular.
  static Curve invert(const Function& g_prime, double at_zero) {
    const auto rise = [&](double u) { return g_prime(u) - at_zero; };
    const double lowest =  // floats too go so low, because their root is the start for doubles
        std::max({rise(negligible<double>), at_zero * std::numeric_limits<T>::epsilon(),
                  std::numeric_limits<T>::min() * 0x1p30});
    return Curve(AscendingInverse(rise), static_cast<T>(lowest),
                 static_cast<T>(std::max(rise(0.53), lowest)), [&](double x, double, double slope) {
                   return accuracy + 4e-15 * (x + at_zero) * slope;  // g′ itself is rounded
                 });
  }

  double slope_at_zero;
  Halves<T> derivative;
  Curve inverse;  // h: u as a function of g′(u) - g′(0)
};

}  // namespace soft_clustering::detail
