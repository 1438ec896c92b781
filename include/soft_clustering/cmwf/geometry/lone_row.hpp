#pragma once

#include "soft_clustering/cmwf/geometry/wide_distances.hpp"
#include "soft_clustering/simd/one_lane.hpp"

namespace soft_clustering::detail {

/// The squared distances of a panel's first row, with the lanes across the centres. Each is summed
/// in the same order as in a full panel.
template <class T, bool ByProducts>
struct LoneRowDistances {
  /// `sums` is 2K zeros, of which the first K become the distances.
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const T* x, Index d, const T* z, Index k, T* sums) {
    using V = simd::Pack<T, Bytes>;
    constexpr Index height = panel_rows<T>;
    T norm = 0;
    for (Index f = 0; f < d; ++f) {
      const T cell = x[f * height];
      norm += cell * cell;
      Index j = 0;
      for (; j + V::size <= k; j += V::size) add<V>(cell, z + f * k + j, sums + j, sums + k + j);
      for (; j < k; ++j) add<simd::OneLane<T>>(cell, z + f * k + j, sums + j, sums + k + j);
    }
    for (Index j = 0; ByProducts && j < k; ++j) {
      const T both = norm + sums[k + j];
      sums[j] = sums[j] * T(-2) + both;
      if (sums[j] >= both * WideDistances<T, true>::doubtful) continue;
      sums[j] = 0;
      for (Index f = 0; f < d; ++f) {
        sums[j] += (x[f * height] - z[f * k + j]) * (x[f * height] - z[f * k + j]);
      }
    }
  }

  template <class V>
  SOFT_CLUSTERING_INLINE static void add(T cell, const T* z, T* sums, T* norms) {
    const V center = V::load(z);
    if constexpr (ByProducts) {
      mul_add(V(cell), center, V::load(sums)).store(sums);
      mul_add(center, center, V::load(norms)).store(norms);
    } else {
      const V difference = V(cell) - center;
      mul_add(difference, difference, V::load(sums)).store(sums);
    }
  }
};

/// Every row of the one panel `out` gets the distances of the first row of x.
template <bool ByProducts, class T>
void lone_row_distances(PanelSpan<const std::type_identity_t<T>> x, const Matrix<T>& centers,
                        PanelSpan<T> out) {
  std::vector<T> sums(2 * out.cols);
  simd::dispatch<LoneRowDistances<T, ByProducts>>(x.data, x.cols, centers.data(), out.cols,
                                                  sums.data());
  for (Index j = 0; j < out.cols; ++j) std::fill_n(out.column(0, j), panel_rows<T>, sums[j]);
}

}  // namespace soft_clustering::detail
