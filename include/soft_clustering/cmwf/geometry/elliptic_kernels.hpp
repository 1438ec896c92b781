#pragma once

#include "soft_clustering/points/frame.hpp"
#include "soft_clustering/simd/pack.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

/// One row of a K x d column-major matrix.
template <class T>
struct CenterView {
  const T* data;
  Index step;

  SOFT_CLUSTERING_INLINE T operator[](Index f) const { return data[f * step]; }
};

/// out_i = ‖W (x_i - z)‖², for a lower triangular d x d W. `offsets` has room for d packs. If
/// only the first row counts, the first pack stands for all.
template <class T>
struct WhitenedDistance {
  /// A wild row must not overflow, since even a weight of 0 would then give NaN.
  static constexpr T farthest = Frame<T>::reach * Frame<T>::reach;

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const T> x, CenterView<T> z, const T* w,
                                         T* offsets, PanelSpan<T> out, bool lone) {
    using V = simd::Pack<T, Bytes>;
    const Index d = x.cols;
    for (Index p = 0; p < x.count; ++p) {
      for (Index lane = 0; lane < panel_rows<T>; lane += V::size) {
        if (lone && lane > 0) {
          V::load(out.column(p, 0)).store(out.column(p, 0) + lane);
          continue;
        }
        for (Index f = 0; f < d; ++f) {
          (V::load(x.column(p, f) + lane) - z[f]).store(offsets + f * V::size);
        }
        V squares = 0;
        Index r = 0;
        for (; r < d % 4; ++r) add_squares<1>(offsets, w, d, r, squares);
        for (; r < d; r += 4) add_squares<4>(offsets, w, d, r, squares);
        min(squares, farthest).store(out.column(p, 0) + lane);
      }
    }
  }

  /// For the rows of W from r.
  template <int Height, class V>
  SOFT_CLUSTERING_INLINE static void add_squares(const T* offsets, const T* w, Index d, Index r,
                                                 V& squares) {
    V sums[Height];
    SOFT_CLUSTERING_UNROLL
    for (V& sum : sums) sum = 0;
    for (Index f = 0; f < r + Height; ++f) {
      const V offset = V::load(offsets + f * V::size);
      SOFT_CLUSTERING_UNROLL
      for (int s = 0; s < Height; ++s) sums[s] = mul_add(offset, w[f * d + r + s], sums[s]);
    }
    SOFT_CLUSTERING_UNROLL
    for (const V& sum : sums) squares = mul_add(sum, sum, squares);
  }
};

/// out = [x - z, weight (x - z)], in 2d columns.
template <class T>
struct WeightedOffsets {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const T> x, CenterView<T> z,
                                         PanelSpan<T> weights, PanelSpan<T> out) {
    using V = simd::Pack<T, Bytes>;
    for (Index p = 0; p < x.count; ++p) {
      for (Index lane = 0; lane < panel_rows<T>; lane += V::size) {
        const V weight = V::load(weights.column(p, 0) + lane);
        for (Index f = 0; f < x.cols; ++f) {
          const V offset = V::load(x.column(p, f) + lane) - z[f];
          offset.store(out.column(p, f) + lane);
          (offset * weight).store(out.column(p, x.cols + f) + lane);
        }
      }
    }
  }
};

}  // namespace soft_clustering::detail
