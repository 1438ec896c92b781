#pragma once

#include <algorithm>
#include <limits>

#include "soft_clustering/simd/math.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

template <class T>
struct StepBlock {
  PanelSpan<T> distances;  // become u if want_memberships, else the row's weight times g(u)
  const T* row_weights;
  T* scratch;  // a panel of as many columns
  bool want_memberships;
  Index rows = std::numeric_limits<Index>::max();  // later packs are not read, and get weight 0
  T* farthest = nullptr;  // if given, it rises to the largest distance of a row from its nearest

  StepBlock panels(Index first, Index count) const {
    StepBlock part = *this;
    part.distances = distances.panels(first, count);
    part.row_weights += first * panel_rows<T>;
    part.rows = std::clamp<Index>(rows - first * panel_rows<T>, 0, count * panel_rows<T>);
    return part;
  }
};

/// The membership problem of a pack of points, one to a lane: minimise Σ_j g(u_j) d_j on the
/// simplex. A solver reads ratio(j) and calls emit(j, u_j, g(u_j)) once for each centre j.
template <class V>
class PointLanes {
 public:
  using Pack = V;
  using Scalar = typename V::Scalar;

  /// The points of the block from `row` on.
  SOFT_CLUSTERING_INLINE PointLanes(const StepBlock<Scalar>& block, Index row)
      : nearest_(V::load(&block.distances(row, 0))),
        row_weight_(V::load(block.row_weights + row)),
        objective_(0),
        distances_(&block.distances(row, 0)),
        scratch_(block.scratch),
        row_(row),
        size_(block.distances.cols),
        want_memberships_(block.want_memberships) {
    for (Index j = 1; j < size_; ++j) nearest_ = min(distance(j), nearest_);
  }

  SOFT_CLUSTERING_INLINE Index row() const { return row_; }
  SOFT_CLUSTERING_INLINE Index size() const { return size_; }
  SOFT_CLUSTERING_INLINE const V& objective() const { return objective_; }

  SOFT_CLUSTERING_INLINE const V& nearest() const { return nearest_; }
  SOFT_CLUSTERING_INLINE V distance(Index j) const {
    return V::load(distances_ + j * panel_rows<Scalar>);
  }

  /// min d / d_j. For a point that lies on centres it is 1 for those and 0 for the others.
  SOFT_CLUSTERING_INLINE V ratio(Index j) const { return ratio_to(distance(j)); }
  SOFT_CLUSTERING_INLINE V ratio_to(const V& d) const {
    return if_less(nearest_, d, nearest_ / d, 1);
  }

  /// Each centre has two slots for a solver's own use.
  SOFT_CLUSTERING_INLINE V kept(Index j, int slot = 0) const { return V::load(place(j, slot)); }
  SOFT_CLUSTERING_INLINE void keep(const V& value, Index j, int slot = 0) const {
    value.store(place(j, slot));
  }

  SOFT_CLUSTERING_INLINE void emit(Index j, const V& u, const V& g) {
    const V weight = g * row_weight_;
    objective_ = mul_add(weight, distance(j), objective_);
    if (want_memberships_) {
      u.store(distances_ + j * panel_rows<Scalar>);
    } else {
      weight.store(distances_ + j * panel_rows<Scalar>);
    }
  }

  /// Emits every u_j = share r_j, with r_j in slot 0, for g(u) = u², whose objective needs no sum.
  SOFT_CLUSTERING_INLINE void emit_squares(const V& share) {
    objective_ = share * nearest_ * row_weight_;
    const V factor = share * share * row_weight_;
    for (Index j = 0; j < size_; ++j) {
      const V r = kept(j);
      (want_memberships_ ? r * share : r * r * factor).store(distances_ + j * panel_rows<Scalar>);
    }
  }

  /// Emits every u_j = p_j max(d_j, least) / total and g(u_j) = factor p_j, with p_j in slot 0.
  SOFT_CLUSTERING_INLINE void emit_powers(const V& least, const V& total, const V& factor) {
    const V weight = factor * row_weight_;
    objective_ = if_less(nearest_, least, 0, total * weight);
    for (Index j = 0; j < size_; ++j) {
      (want_memberships_ ? kept(j) * max(distance(j), least) / total : kept(j) * weight)
          .store(distances_ + j * panel_rows<Scalar>);
    }
  }

 private:
  SOFT_CLUSTERING_INLINE Scalar* place(Index j, int slot) const {
    return scratch_ + (slot * size_ + j) * V::size;
  }

  V nearest_, row_weight_, objective_;
  Scalar* distances_;
  Scalar* scratch_;
  Index row_, size_;
  bool want_memberships_;
};

/// Hands each pack of a block to a solver, and returns their part of the objective.
struct SolveBlock {
  template <int Bytes, class Solver, class T>
  SOFT_CLUSTERING_INLINE static double run(const Solver& solver, StepBlock<T> block) {
    using V = simd::Pack<T, Bytes>;
    V objective = 0;
    V farthest = 0;
    for (Index row = 0; row < block.distances.count * panel_rows<T>; row += V::size) {
      if (row >= block.rows) {
        if (block.want_memberships) break;
        for (Index j = 0; j < block.distances.cols; ++j) V(0).store(&block.distances(row, j));
        continue;
      }
      PointLanes<V> points(block, row);
      farthest = max(points.nearest(), farthest);
      solver.solve(points);
      objective = objective + points.objective();
    }
    if (block.farthest != nullptr) {
      T lanes[V::size];
      farthest.store(lanes);
      *block.farthest = std::max(*block.farthest, *std::max_element(lanes, lanes + V::size));
    }
    return objective.sum();
  }
};

}  // namespace soft_clustering::detail
