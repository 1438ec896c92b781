#pragma once

#include "soft_clustering/simd/scans.hpp"

namespace soft_clustering {

/// The coordinates that a fit works in: (x - origin) / unit. They keep sums accurate far from the
/// origin, and squares within range at any magnitude.
template <class T>
struct Frame {
  Vector<T> origin{};   ///< d; a typical row
  double unit = 1;      ///< a power of two, so that dividing by it is exact
  bool sparse = false;  ///< whether rows are mostly zeros, and are measured by their other entries

  /// Beyond this, a point is equally far from all centres, and its square would overflow.
  static constexpr T reach = static_cast<T>(sizeof(T) == 8 ? 0x1p480 : 0x1p52);

  /// Rows in the caller's units, moved into the frame.
  Matrix<T> enter(const Matrix<T>& rows) const {
    return ((rows.rowwise() - origin.transpose()) * static_cast<T>(1 / unit))
        .cwiseMax(-reach)
        .cwiseMin(reach);
  }

  /// Rows in the frame, moved back.
  Matrix<T> leave(const Matrix<T>& rows) const {
    return (rows * static_cast<T>(unit)).rowwise() + origin.transpose();
  }
};

namespace detail {

/// Moves panels into a frame, and returns their extent there.
template <class T>
struct EnterFrame {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static simd::Extent<T> run(PanelSpan<T> x, const T* origin, T per_unit,
                                                    T reach) {
    using V = simd::Pack<T, Bytes>;
    simd::ExtentOf<V> extent;
    for (Index column = 0; column < x.cols; ++column) {
      for (Index p = 0; p < x.count; ++p) {
        for (Index lane = 0; lane < panel_rows<T>; lane += V::size) {
          T* place = x.column(p, column) + lane;
          extent.check(V::load(place));
          const V moved = (V::load(place) - origin[column]) * per_unit;
          extent.include(moved);
          min(max(moved, -reach), reach).store(place);
        }
      }
    }
    return extent.result();
  }
};

}  // namespace detail
}  // namespace soft_clustering
