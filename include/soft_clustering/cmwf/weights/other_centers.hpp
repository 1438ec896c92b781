#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/cmwf/weights/point_lanes.hpp"
#include "soft_clustering/cmwf/weights/root_batch.hpp"

namespace soft_clustering::detail {

/// From a block's distances to a batch, and from the batch's results back. Each row leaves out its
/// nearest centre, and those after it move down a place.
template <class T>
class OtherCenters {
 public:
  OtherCenters(Index rows, Index n_centers)
      : batch_(rows, n_centers), places_(rows / group_rows * (n_centers - 1)) {}

  RootBatch<T>& batch() { return batch_; }

  /// A ratio up to `least_ratio` counts as 0. If that is positive, entries of zeros are dropped.
  template <class V>
  SOFT_CLUSTERING_INLINE void list(const StepBlock<T>& block, T least_ratio) {
    const Index n_others = block.distances.cols - 1;
    const Index last_pack = (block.rows - 1) / V::size * V::size;
    batch_.rows = ceil_div(block.rows, group_rows) * group_rows;
    for (Index group = 0; group < batch_.rows / group_rows; ++group) {
      Index end = batch_.first[group];
      T* entry = batch_.ratio + end;
      for (Index lane = 0; lane < group_rows; lane += V::size)
        take_ratios<V>({block, std::min(group * group_rows + lane, last_pack)}, least_ratio,
                       entry + lane);
      for (Index j = 0; j < n_others; ++j, entry += group_rows) {
        const bool counts = least_ratio == 0 || any_above<V>(entry, T(0));
        places_[group * n_others + j] = counts ? end : 0;
        if (!counts) continue;
        if (entry != batch_.ratio + end) std::copy_n(entry, group_rows, batch_.ratio + end);
        end += group_rows;
      }
      batch_.first[group + 1] = end;
    }
  }

  /// As a solver, it emits what the batch holds.
  template <class V>
  SOFT_CLUSTERING_INLINE void solve(PointLanes<V>& points) const {
    const Index n_others = points.size() - 1;
    const Index* place = places_.data() + points.row() / group_rows * n_others;
    const T* shares = batch_.share + points.row() % group_rows;
    const T* weights = batch_.weight() + points.row() % group_rows;
    const V& nearest = points.nearest();
    const V v = V::load(batch_.v + points.row());
    V held_u = V(1) - v;
    V held_g = if_less(0, v, V::load(batch_.top_weight + points.row()), 1);
    V so_far = points.distance(0);
    for (Index j = 0; j < n_others; ++j) {
      const V u = V::load(shares + place[j]);
      const V g = if_less(u, negligible<T>, 0, V::load(weights + place[j]));
      points.emit(j, if_less(nearest, so_far, u, held_u), if_less(nearest, so_far, g, held_g));
      held_u = if_less(nearest, so_far, held_u, u);
      held_g = if_less(nearest, so_far, held_g, g);
      so_far = min(points.distance(j + 1), so_far);
    }
    points.emit(n_others, held_u, held_g);
  }

 private:
  template <class V>
  SOFT_CLUSTERING_INLINE static void take_ratios(const PointLanes<V>& points, const V& least,
                                                 T* ratios) {
    V so_far = points.distance(0);
    for (Index j = 0; j + 1 < points.size(); ++j) {
      const V next = points.distance(j + 1);
      const V ratio = points.ratio_to(if_less(points.nearest(), so_far, points.distance(j), next));
      if_less(least, ratio, ratio, 0).store(ratios + j * group_rows);
      so_far = min(next, so_far);
    }
  }

  RootBatch<T> batch_;
  std::vector<Index> places_;  // of each group's entry for each other centre, or of the zeros
};

}  // namespace soft_clustering::detail
