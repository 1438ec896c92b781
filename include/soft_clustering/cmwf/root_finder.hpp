// The membership step for a weight that gives only g and g′.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "soft_clustering/cmwf/point_lanes.hpp"
#include "soft_clustering/simd/octave_table.hpp"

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
      if (std::abs(miss) < 1e-14 * u) break;
    }
    return low_ + (high - low_) * (target - f_low_) / (f_high - f_low_);
  }

 private:
  static constexpr double top = 1 - 1e-9;
  std::function<double(double)> f_;
  double low_ = 0, f_low_ = 0;
};

/// The unknown is v, the membership that the nearest centre does not get. With r_j = min d / d_j
/// and h the inverse of g′, it solves Σ_j h(g′(1 - v) r_j) = v over the other centres. None of
/// those can get more than 1/2, so h is never needed near u = 1, where it may be singular.
/// g, g′ and h are tabulated once, and the weight itself is not called again.
template <class T>
class RootFinder {
  using Table = simd::OctaveTable<T>;
  using Function = typename Table::Function;
  static constexpr bool wide = sizeof(T) == 8;
  static constexpr T negligible = wide ? 0x1p-36 : 0x1p-23;  // a membership that counts as 0
  static constexpr double accuracy = wide ? 1e-10 : 5e-7;

 public:
  RootFinder(const Function& value, const Function& derivative)
      : slope_at_zero_(derivative(1e-300)),
        value_(on_unit_interval(value)),
        derivative_(on_unit_interval(derivative)),
        inverse_(invert(derivative, slope_at_zero_)),
        // Newton's last step is trusted to first order, unless a centre may drop out during it.
        last_step_(slope_at_zero_ > 1e-12 ? 0 : (wide ? 5e-6 : 5e-4)) {}

  template <class V>
  SOFT_CLUSTERING_INLINE void solve(PointLanes<V>& points) const {
    V rest = 0;
    V found = 0;
    for (Index j = 0; j < points.size(); ++j) {  // the first of the nearest centres is marked -1
      const V ratio = points.ratio(j);
      const V mark = if_less(ratio, 1, 0, V(1) - found);
      found = found + mark;
      rest = rest + (ratio - mark);
      points.keep(mul_add(mark, -2, ratio), j);
    }

    V v = rest / (rest + T(1));  // exact for g(u) = u²
    V low = 0;
    V high = 1 - T(0.5) / static_cast<T>(points.size());
    V step;
    V curvature;
    for (int round = 0;; ++round) {
      const auto level = at(derivative_, V(1) - v, v);
      curvature = abs(level.slope);
      V excess = V(0) - v;
      V response = 0;
      for (Index j = 0; j < points.size(); ++j) {
        const V ratio = points.kept(j);
        const V above = mul_add(level.value, ratio, static_cast<T>(-slope_at_zero_));
        const auto h = inverse_.at(above, above);
        const V u = if_less(above, inverse_.lowest(), 0, h.value);
        const V slope = if_less(above, inverse_.lowest(), 0, abs(h.slope) * ratio);
        points.keep(u, j, 1);
        points.keep(slope, j, 2);
        excess = excess + u;
        response = response + slope;
      }
      step = excess / mul_add(response, curvature, 1);
      low = if_less(0, excess, v, low);
      high = if_less(excess, 0, v, high);
      const V enough = mul_add(min(v, V(1) - v), last_step_, 2 * negligible);
      const V open = if_less(min(abs(step), high - low), enough, 0, 1);
      if (open.sum() == 0 || round == 100) break;

      const V middle = (low + high) * T(0.5);
      const V newton = v + step;
      const V inside = if_less(newton, low, middle, if_less(high, newton, middle, newton));
      v = if_less(0, open, round > 6 && round % 2 == 1 ? middle : inside, v);
    }

    v = max(v + step, 0);
    const V drop = V(0) - curvature * step;
    for (Index j = 0; j < points.size(); ++j) {
      const V other = max(mul_add(points.kept(j, 2), drop, points.kept(j, 1)), 0);
      const V u = if_less(points.kept(j), 0, V(1) - v, other);
      const V complement = if_less(points.kept(j), 0, v, V(1) - other);
      const V g = if_less(u, negligible, 0, at(value_, u, complement).value);
      points.emit(j, u, if_less(0, complement, g, 1));
    }
  }

 private:
  /// Branch 0 is f(x) and branch 1 is f(1 - x), so that both ends of (0, 1) are resolved.
  static Table on_unit_interval(const Function& f) {
    return Table(
        {f, [&](double x) { return f(1 - x); }}, negligible, T(0.5),
        [](double, double value, double slope) { return accuracy * (value + slope) + 1e-14; });
  }

  template <class V>
  SOFT_CLUSTERING_INLINE static auto at(const Table& table, const V& u, const V& complement) {
    return table.template at<true>(min(u, complement), u - complement);
  }

  /// u as a function of g′(u) - g′(0).
  static Table invert(const Function& derivative, double at_zero) {
    const auto rise = [&](double u) { return derivative(u) - at_zero; };
    const double lowest = std::max({rise(negligible), at_zero * std::numeric_limits<T>::epsilon(),
                                    std::numeric_limits<T>::min() * 0x1p30});
    return Table({AscendingInverse(rise)}, static_cast<T>(lowest),
                 static_cast<T>(std::max(rise(0.625), lowest)),
                 [&](double x, double, double slope) {
                   return accuracy + 4e-15 * (x + at_zero) * slope;  // g′ itself is rounded
                 });
  }

  double slope_at_zero_;
  Table value_, derivative_, inverse_;
  T last_step_;
};

}  // namespace soft_clustering::detail
