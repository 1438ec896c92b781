// The membership step for a weight that gives only g and g′.
#pragma once

#include "soft_clustering/cmwf/point_lanes.hpp"
#include "soft_clustering/cmwf/weight_curves.hpp"

namespace soft_clustering::detail {

/// The unknown is v, the membership that the nearest centre does not get. With r_j = min d / d_j
/// and h the inverse of g′, it solves Σ_j h(level r_j) = v over the other centres, where the level
/// is g′(1 - v). Slot 0 holds r_j, or 0 for the first of the nearest centres, which slot 1 marks.
template <class T>
class RootFinder {
 public:
  RootFinder(const simd::Function& value, const simd::Function& derivative)
      : g_(value, derivative) {}

  template <class V>
  SOFT_CLUSTERING_INLINE void solve(PointLanes<V>& points) const {
    V rest = 0;
    V unmarked = 1;
    for (Index j = 0; j < points.size(); ++j) {
      const V ratio = points.ratio(j);
      const V mark = if_less(ratio, 1, 0, unmarked);
      unmarked = unmarked - mark;
      rest = rest + (ratio - mark);
      points.keep(ratio - mark, j);
      points.keep(mark, j, 1);
    }
    const Root<V> root = find_root(points, rest / (rest + T(1)));

    const V top = if_less(0, root.v, g_.value.template at_complement<false>(root.v).value, 1);
    for (Index j = 0; j < points.size(); ++j) {
      const V above = mul_add(root.level, points.kept(j), static_cast<T>(-g_.slope_at_zero));
      V u = 0;
      V g = 0;
      if (!g_.clips() || any_less(0, above)) {
        u = if_less(above, g_.inverse.lowest(), 0, g_.inverse.template at<false>(above).value);
        g = if_less(u, negligible, 0, g_.value.lower.template at<false>(u).value);
      }
      const V mark = points.kept(j, 1);
      points.emit(j, mul_add(mark, V(1) - root.v, u), mul_add(mark, top, g));
    }
  }

 private:
  static constexpr T negligible = WeightCurves<T>::negligible;
  static constexpr T last_step = sizeof(T) == 8 ? 5e-6 : 5e-4;

  template <class V>
  struct Root {
    V v, level;
  };

  /// What the other centres get at one level.
  template <class V>
  struct Others {
    V sum, slope;
    V margin;  // how far the level may move before one of them drops out or comes in
  };

  /// Σ_j h(level r_j) as a polynomial in the level, whose coefficients are those of h times Σ_j
  /// r_j^p. A step of Newton's method then costs the same for any number of centres.
  template <class V>
  struct Moments {
    V value[simd::ChebyshevSeries::n_nodes], slope[simd::ChebyshevSeries::n_nodes];
    V highest;  // the level at which the second centre leaves the range of h
  };

  /// Newton's method inside a bracket.
  template <class V>
  SOFT_CLUSTERING_INLINE Root<V> find_root(const PointLanes<V>& points, const V& start) const {
    V v = start;
    V low = 0;
    V high = 1 - T(0.5) / static_cast<T>(points.size());
    Moments<V> moments;
    if (g_.guess) {
      take_moments(points, moments);
      v = min(g_.guess->template at<false>(v).value, high);
    }
    for (int round = 0;; ++round) {
      const auto level = g_.derivative.at_complement(v);
      const V curvature = abs(level.slope);
      const Others<V> others =
          g_.guess ? from_moments(moments, level.value) : one_by_one(points, level.value);
      const V excess = others.sum - v;
      const V step = excess / mul_add(others.slope, curvature, 1);
      low = if_less(0, excess, v, low);
      high = if_less(excess, 0, v, high);
      // The last step is trusted to first order, unless it crosses the margin.
      const V trusted =
          if_less(abs(step) * curvature, others.margin, min(v, V(1) - v) * last_step, 0);
      const V enough = trusted + 2 * negligible;
      const V error = min(abs(step), high - low);
      const V newton = v + step;
      if (!any_less(enough, error) || round == 100)
        return {max(newton, 0), level.value - curvature * step};

      const V middle = (low + high) * T(0.5);
      const V next = if_less(min(newton - low, high - newton), 0, middle, newton);
      v = if_less(enough, error, round > 12 && round % 2 == 1 ? middle : next, v);
    }
  }

  template <class V>
  SOFT_CLUSTERING_INLINE Others<V> one_by_one(const PointLanes<V>& points, const V& level) const {
    Others<V> others{0, 0, level};
    for (Index j = 0; j < points.size(); ++j) {
      const V above = mul_add(level, points.kept(j), static_cast<T>(-g_.slope_at_zero));
      if (g_.clips()) {
        others.margin = min(abs(above), others.margin);
        if (!any_less(0, above)) continue;
      }
      const auto h = g_.inverse.at(above);
      const V counts = if_less(above, g_.inverse.lowest(), 0, 1);
      others.sum = mul_add(counts, h.value, others.sum);
      others.slope = mul_add(counts * points.kept(j), abs(h.slope), others.slope);
    }
    return others;
  }

  template <class V>
  SOFT_CLUSTERING_INLINE void take_moments(const PointLanes<V>& points, Moments<V>& moments) const {
    V largest = negligible;
    for (Index j = 0; j < points.size(); ++j) largest = max(points.kept(j), largest);
    moments.highest = V(g_.inverse.highest()) / largest;
    const std::vector<T>& h = g_.inverse.quotient();
    for (Index p = 0; p < std::ssize(h); p += 2) {
      V odd = 0;
      V even = 0;
      for (Index j = 0; j < points.size(); ++j) {
        const V power = points.kept(j, p == 0 ? 0 : 2);
        const V next = power * points.kept(j);
        odd = odd + power;
        even = even + next;
        points.keep(next * points.kept(j), j, 2);
      }
      moments.value[p] = odd * h[p];
      moments.value[p + 1] = even * h[p + 1];
      moments.slope[p] = moments.value[p] * static_cast<T>(p + 1);
      moments.slope[p + 1] = moments.value[p + 1] * static_cast<T>(p + 2);
    }
  }

  template <class V>
  SOFT_CLUSTERING_INLINE Others<V> from_moments(const Moments<V>& moments, const V& level) const {
    const Index count = std::ssize(g_.inverse.quotient());
    const V inside = min(level, moments.highest);
    const V slope = simd::power_series(moments.slope, count, inside);
    return {
        mul_add(simd::power_series(moments.value, count, inside), inside, slope * (level - inside)),
        slope, level};
  }

  WeightCurves<T> g_;
};

}  // namespace soft_clustering::detail
