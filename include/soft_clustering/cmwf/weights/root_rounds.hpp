#pragma once

#include <algorithm>

#include "soft_clustering/cmwf/weights/root_batch.hpp"
#include "soft_clustering/cmwf/weights/weight_curves.hpp"

namespace soft_clustering::detail {

/// A last step s is taken to first order, which leaves an error of about s² / min(v, 1 - v).
template <class T>
inline constexpr T root_accuracy = sizeof(T) == 8 ? 2.5e-11 : 5e-7;

/// Newton's method inside a bracket, on Σ_j h(level r_j) = v, where the level is g′(1 - v). A row
/// that has settled stays where it is, so its result does not depend on the other rows.
template <class T>
class RootRounds {
 public:
  /// From the batch's v to its root.
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const SlopeCurves<T>& g, T accuracy, RootBatch<T>* batch) {
    RootRounds(g, accuracy, *batch).template settle<simd::Pack<T, Bytes>>();
  }

 private:
  static constexpr T least_error = 4 * negligible<T> * negligible<T>;
  static constexpr int most_rounds = 100;
  static constexpr int patience = 12;  // rounds, after which every other one is a bisection

  RootRounds(const SlopeCurves<T>& g, T accuracy, RootBatch<T>& batch)
      : g_(g), accuracy_(accuracy), batch_(batch) {}

  /// Each round takes the runs of groups that have not settled.
  template <class V>
  SOFT_CLUSTERING_INLINE void settle() {
    bool settled[most_batch_rows / group_rows] = {};
    for (Index round = 0, open = batch_.rows; open > 0; ++round) {
      for (Index begin = 0, end = 0; begin < batch_.rows; begin = end + group_rows) {
        for (end = begin; end < batch_.rows && !settled[end / group_rows];) end += group_rows;
        if (end == begin) continue;
        take_shares<V>(begin, end);
        for (Index row = begin; row < end; row += V::size) add_shares<V>(row);
        for (Index row = begin; row < end; row += V::size) find_step<V>(row);
        for (Index row = begin; row < end; row += group_rows) {
          if (round < most_rounds && is_open<V>(row)) {
            for (Index lane = 0; lane < group_rows; lane += V::size) move<V>(row + lane, round);
            if (is_open<V>(row)) continue;
          }
          settled[row / group_rows] = true;
          open -= group_rows;
        }
      }
    }
    const V most = batch_.most();
    for (Index row = 0; row < batch_.rows; row += V::size)
      min(max(V::load(batch_.v + row) + V::load(step_ + row), 0), most).store(batch_.v + row);
  }

  template <class V>
  SOFT_CLUSTERING_INLINE bool is_open(Index group_row) const {
    return any_above<V>(beyond_ + group_row, T(0));
  }

  template <class V>
  SOFT_CLUSTERING_INLINE void take_shares(Index begin, Index end) {
    g_.derivative.template evaluate_complement<V>(
        {batch_.v + begin, end - begin, level_ + begin, curvature_ + begin});
    const V offset = static_cast<T>(-g_.slope_at_zero);
    const T* ratio = batch_.ratio;
    T* share = batch_.share;
    for (Index row = begin; row < end; row += V::size) {
      const V level = V::load(level_ + row);
      for (auto [e, last] = batch_.others(row); e < last; e += group_rows)
        mul_add(level, V::load(ratio + e), offset).store(share + e);
    }
    const auto [first, last] = batch_.entries(begin, end);
    g_.inverse.evaluate({share + first, last - first, share + first, batch_.slope + first});
  }

  template <class V>
  SOFT_CLUSTERING_INLINE void add_shares(Index row) {
    const V level = V::load(level_ + row);
    const V offset = static_cast<T>(-g_.slope_at_zero);
    const V lowest = g_.inverse.lowest();
    const V highest = g_.inverse.highest();
    const bool clips = g_.clips();
    const T* ratios = batch_.ratio;
    T* shares = batch_.share;
    T* slopes = batch_.slope;
    V sum = 0;
    V rate = 0;
    V margin = clips ? abs(offset) : level;
    for (auto [e, end] = batch_.others(row); e < end; e += group_rows) {
      const V ratio = V::load(ratios + e);
      const V above = mul_add(level, ratio, offset);
      if (clips) margin = min(abs(above), margin);
      // Outside its range h is flat. A steep slope there would pass for convergence.
      const V share = if_less(above, lowest, 0, V::load(shares + e));
      const V steep = abs(V::load(slopes + e)) * ratio;
      const V slope = if_less(0, min(above - lowest, highest - above), steep, 0);
      share.store(shares + e);
      slope.store(slopes + e);
      sum = sum + share;
      rate = rate + slope;
    }
    sum.store(sum_ + row);
    rate.store(rate_ + row);
    margin.store(margin_ + row);
  }

  template <class V>
  SOFT_CLUSTERING_INLINE void find_step(Index row) {
    const V v = V::load(batch_.v + row);
    const V curvature = abs(V::load(curvature_ + row));
    const V step = (V::load(sum_ + row) - v) / mul_add(V::load(rate_ + row), curvature, 1);
    const V rise = V(0) - curvature * step;
    // As the last step it is trusted, unless it crosses the margin.
    const V allowed =
        if_less(abs(rise), V::load(margin_ + row), min(v, V(1) - v) * accuracy_, 0) + least_error;
    step.store(step_ + row);
    rise.store(batch_.rise + row);
    allowed.store(allowed_ + row);
    (step * step - allowed).store(beyond_ + row);
  }

  /// Narrows the brackets, and moves each v that has not settled.
  template <class V>
  SOFT_CLUSTERING_INLINE void move(Index row, Index round) {
    const V v = V::load(batch_.v + row);
    const V step = V::load(step_ + row);
    // The bracket starts below 0, so that 0 itself is tried, but only once.
    const V low = if_less(0, step, v, round == 0 ? V(-negligible<T>) : V::load(low_ + row));
    const V high = if_less(step, 0, v, round == 0 ? V(batch_.most()) : V::load(high_ + row));
    const V width = high - low;
    const V beyond = min(width * width - V::load(allowed_ + row), V::load(beyond_ + row));
    low.store(low_ + row);
    high.store(high_ + row);
    beyond.store(beyond_ + row);

    const V newton = v + step;
    const V middle = (low + high) * T(0.5);
    const V next = if_less(0, min(newton - low, high - newton), newton, middle);
    if_less(0, beyond, round > patience && round % 2 == 1 ? middle : next, v).store(batch_.v + row);
  }

  alignas(64) PerRow<T> level_, curvature_;  // g′ and g″ at 1 - v
  PerRow<T> sum_, rate_;                     // of the shares, and of their slopes
  PerRow<T> margin_;  // how far the level may move before a centre drops out or comes in
  PerRow<T> step_, low_, high_;
  PerRow<T> allowed_, beyond_;  // what a last step's square may be, and how much more this one's is
  const SlopeCurves<T>& g_;
  T accuracy_;
  RootBatch<T>& batch_;
};

}  // namespace soft_clustering::detail
