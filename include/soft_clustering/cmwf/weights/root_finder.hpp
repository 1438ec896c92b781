// The membership step for a weight that gives only g and g′.
#pragma once

#include <cstdint>
#include <optional>

#include "soft_clustering/cmwf/weights/point_lanes.hpp"
#include "soft_clustering/cmwf/weights/root_estimate.hpp"
#include "soft_clustering/cmwf/weights/weight_curves.hpp"

namespace soft_clustering::detail {

/// The unknown is v, the membership that the nearest centre does not get. With r_j = min d / d_j
/// and h the inverse of g′, it solves Σ_j h(level r_j) = v over the other centres, where the level
/// is g′(1 - v).
template <class T>
class RootFinder {
 public:
  RootFinder(const simd::Function& value, const simd::Function& derivative)
      : g_(value, derivative), estimate_(RootEstimate<T>::of(derivative)) {}

  void require_range_for(Index n_centers) const {
    if (g_.least_top * static_cast<double>(n_centers) <= 1) return;
    refuse("the weight is too steep for ", n_centers, " clusters: g'(1/", n_centers,
           ") is too small for ", sizeof(T) == 8 ? "double" : "float; use double");
  }

  template <class V>
  SOFT_CLUSTERING_INLINE void solve(PointLanes<V>& points) const {
    const V rest = leave_out_nearest(points);
    const V high = 1 - T(0.5) / static_cast<T>(points.size());
    // Where centres are clipped, most points lie whole in one cluster.
    const V start = estimate_    ? (*estimate_)(points, high)
                    : g_.clips() ? V(0)
                                 : rest / (rest + T(1));
    emit(points, find_root(points, start, high));
  }

 private:
  static constexpr T last_step = sizeof(T) == 8 ? 5e-6 : 5e-4;

  /// What is kept for each of the other centres, in their order.
  enum Slot : std::uint8_t {
    ratio,
    shifted,  // 1 if the nearest centre comes before this one, which so has moved down a place
    share,    // h(level r_j)
    slope,    // of the share, by the level
  };

  template <class V>
  struct Root {
    V v, rise;  // the level there, less that at which the shares were taken
  };

  /// What the other centres get at one level.
  template <class V>
  struct Others {
    V sum, slope;
    V margin;  // how far the level may move before one of them drops out or comes in
  };

  /// Returns Σ_j r_j over the others.
  template <class V>
  SOFT_CLUSTERING_INLINE static V leave_out_nearest(const PointLanes<V>& points) {
    V sum = 0;
    V passed = 0;
    V own = points.ratio(0);
    for (Index j = 0; j + 1 < points.size(); ++j) {
      const V next = points.ratio(j + 1);
      passed = if_less(own, 1, passed, 1);
      const V other = if_less(0, passed, next, own);
      points.keep(other, j, ratio);
      points.keep(passed, j, shifted);
      sum = sum + other;
      own = next;
    }
    return sum;
  }

  /// Newton's method inside a bracket.
  template <class V>
  SOFT_CLUSTERING_INLINE Root<V> find_root(const PointLanes<V>& points, const V& start,
                                           const V& most) const {
    V v = start;
    V low = -negligible<T>;  // so that 0 itself is tried, but only once
    V high = most;
    for (int round = 0;; ++round) {
      const auto level = g_.derivative.at_complement(v);
      const V curvature = abs(level.slope);
      const Others<V> others = take_shares(points, level.value);
      const V excess = others.sum - v;
      const V step = excess / mul_add(others.slope, curvature, 1);
      low = if_less(0, excess, v, low);
      high = if_less(excess, 0, v, high);
      // The last step is trusted to first order, unless it crosses the margin.
      const V trusted =
          if_less(abs(step) * curvature, others.margin, min(v, V(1) - v) * last_step, 0);
      const V enough = trusted + 2 * negligible<T>;
      const V error = min(abs(step), high - low);
      const V newton = v + step;
      if (!any_less(enough, error) || round == 100)
        return {max(newton, 0), V(0) - curvature * step};

      const V middle = (low + high) * T(0.5);
      const V next = if_less(0, min(newton - low, high - newton), newton, middle);
      v = if_less(enough, error, round > 12 && round % 2 == 1 ? middle : next, v);
    }
  }

  template <class V>
  SOFT_CLUSTERING_INLINE Others<V> take_shares(const PointLanes<V>& points, const V& level) const {
    Others<V> others{0, 0, level};
    for (Index j = 0; j + 1 < points.size(); ++j) {
      const V above = mul_add(level, points.kept(j, ratio), static_cast<T>(-g_.slope_at_zero));
      simd::Tangent<V> h{0, 0};
      if (g_.clips()) others.margin = min(abs(above), others.margin);
      if (!g_.clips() || any_less(0, above)) {
        h = g_.inverse.at(above);
        // Outside its range h is flat. A steep slope there would pass for convergence.
        const V room = min(above - g_.inverse.lowest(), V(g_.inverse.highest()) - above);
        h = {if_less(above, g_.inverse.lowest(), 0, h.value),
             if_less(0, room, abs(h.slope) * points.kept(j, ratio), 0)};
      }
      points.keep(h.value, j, share);
      points.keep(h.slope, j, slope);
      others.sum = others.sum + h.value;
      others.slope = others.slope + h.slope;
    }
    return others;
  }

  /// Takes the last step for each share, and puts the nearest centre back in its place.
  template <class V>
  SOFT_CLUSTERING_INLINE void emit(PointLanes<V>& points, const Root<V>& root) const {
    V held_u = V(1) - root.v;
    V held_g = if_less(0, root.v, g_.value.template at_complement<false>(root.v).value, 1);
    for (Index j = 0; j + 1 < points.size(); ++j) {
      const V u = max(mul_add(points.kept(j, slope), root.rise, points.kept(j, share)), 0);
      V g = 0;
      if (!g_.clips() || any_less(0, u))
        g = if_less(u, negligible<T>, 0, g_.value.lower.template at<false>(u).value);
      const V moved = points.kept(j, shifted);
      points.emit(j, if_less(0, moved, held_u, u), if_less(0, moved, held_g, g));
      held_u = if_less(0, moved, u, held_u);
      held_g = if_less(0, moved, g, held_g);
    }
    points.emit(points.size() - 1, held_u, held_g);
  }

  WeightCurves<T> g_;
  std::optional<RootEstimate<T>> estimate_;
};

}  // namespace soft_clustering::detail
