#pragma once

#include "soft_clustering/simd/math.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

/// The membership problem of a pack of points, one to a lane: minimise Σ_j g(u_j) d_j on the
/// simplex. A solver reads ratio(j) and calls emit(j, u_j, g(u_j)) once for each centre j.
template <class V>
class PointLanes {
 public:
  using Pack = V;
  using Scalar = typename V::Scalar;

  /// `distances` is a panel's column 0, and is overwritten with the result. `scratch` has room for
  /// four packs for each centre.
  SOFT_CLUSTERING_INLINE PointLanes(Scalar* distances, Index size, const Scalar* row_weights,
                                    Scalar* scratch, bool want_memberships)
      : nearest_(V::load(distances)),
        row_weight_(V::load(row_weights)),
        objective_(0),
        distances_(distances),
        scratch_(scratch),
        size_(size),
        want_memberships_(want_memberships) {
    for (Index j = 1; j < size; ++j) nearest_ = min(distance(j), nearest_);
  }

  SOFT_CLUSTERING_INLINE Index size() const { return size_; }
  SOFT_CLUSTERING_INLINE const V& objective() const { return objective_; }

  SOFT_CLUSTERING_INLINE const V& nearest() const { return nearest_; }
  SOFT_CLUSTERING_INLINE V distance(Index j) const {
    return V::load(distances_ + j * panel_rows<Scalar>);
  }

  /// min d / d_j. For a point that lies on centres it is 1 for those and 0 for the others.
  SOFT_CLUSTERING_INLINE V ratio(Index j) const {
    const V d = distance(j);
    return if_less(nearest_, d, nearest_ / d, 1);
  }

  /// Each centre has four slots for a solver's own use.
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

 private:
  SOFT_CLUSTERING_INLINE Scalar* place(Index j, int slot) const {
    return scratch_ + (4 * j + slot) * V::size;
  }

  V nearest_, row_weight_, objective_;
  Scalar* distances_;
  Scalar* scratch_;
  Index size_;
  bool want_memberships_;
};

}  // namespace soft_clustering::detail
