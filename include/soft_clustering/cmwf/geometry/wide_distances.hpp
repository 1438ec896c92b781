// Squared distances for many columns and centres, in tiles that stay in cache.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// out(i, j) = ‖x_i - z_j‖², for the K x d column-major centres z.
///
/// With ByProducts it is ‖x‖² + ‖z‖² - 2 ⟨x, z⟩, which takes half the operations. That loses digits
/// where it is below the share `doubtful` of ‖x‖² + ‖z‖², so those entries are summed again.
template <class T, bool ByProducts>
struct WideDistances {
  using Term = std::conditional_t<ByProducts, simd::Product, simd::SquaredDifference<>>;

  /// Columns at a time: of a block's rows they fill half of a 512 kB cache.
  static constexpr Index depth = 128;

  /// It leaves twelve digits of a double, and three of a float.
  static constexpr T doubtful = 0x1p-12;

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const T> x, const T* z, const T* norms,
                                         PanelSpan<T> out) {
    using V = simd::Pack<T, Bytes>;
    // As many sums as the registers hold. A difference, and a product without FMA, needs spares.
    constexpr int width = (Bytes == 64 ? 2 : 1) * (ByProducts && Bytes > 16 ? 6 : 4);
    for (Index first = 0; first < x.cols; first += depth) {
      const PanelSpan<const T> part = x.columns(first, std::min(depth, x.cols - first));
      const T* centers = z + first * out.cols;
      Index j = 0;
      for (; j + width <= out.cols; j += width) strip<V, width>(part, centers, j, first > 0, out);
      for (; j + 2 <= out.cols; j += 2) strip<V, 2>(part, centers, j, first > 0, out);
      if (j < out.cols) strip<V, 1>(part, centers, j, first > 0, out);
    }
    if constexpr (ByProducts) {
      for (Index row = 0; row < x.count * panel_rows<T>; row += V::size) {
        finish<V>(&x(row, 0), x.cols, z, norms, &out(row, 0), out.cols);
      }
    }
  }

  /// All rows against Width centres from j.
  template <class V, int Width>
  SOFT_CLUSTERING_INLINE static void strip(const PanelSpan<const T>& x, const T* z, Index j,
                                           bool resume, const PanelSpan<T>& out) {
    constexpr Index height = panel_rows<T>;
    T packed[depth * Width];
    for (Index f = 0; f < x.cols; ++f) {
      __builtin_memcpy(packed + f * Width, z + f * out.cols + j, sizeof(T) * Width);
    }
    for (Index row = 0; row < x.count * height; row += V::size) {
      T* to = &out(row, j);
      V sums[Width];
      SOFT_CLUSTERING_UNROLL
      for (int c = 0; c < Width; ++c) sums[c] = resume ? V::load(to + c * height) : V(0);
      const T* from = &x(row, 0);
      for (const T* center = packed; center != packed + x.cols * Width; center += Width) {
        V cells = V::load(from);
        simd::hold(cells.lo);
        simd::hold(cells.hi);
        from += height;
        SOFT_CLUSTERING_UNROLL
        for (int c = 0; c < Width; ++c) sums[c] = Term::add(sums[c], cells, V(center[c]), cells);
      }
      SOFT_CLUSTERING_UNROLL
      for (int c = 0; c < Width; ++c) sums[c].store(to + c * height);
    }
  }

  /// Turns the products of a pack of rows into distances.
  template <class V>
  SOFT_CLUSTERING_INLINE static void finish(const T* x, Index d, const T* z, const T* norms, T* out,
                                            Index k) {
    constexpr Index height = panel_rows<T>;
    V norm = 0;
    for (Index f = 0; f < d; ++f) {
      norm = mul_add(V::load(x + f * height), V::load(x + f * height), norm);
    }
    V slack = 0;
    for (Index j = 0; j < k; ++j) {
      const V both = norm + norms[j];
      const V distance = mul_add(V::load(out + j * height), T(-2), both);
      slack = min(mul_add(both, -doubtful, distance), slack);
      distance.store(out + j * height);
    }
    if (!any_less(slack, 0)) return;
    for (Index j = 0; j < k; ++j) {
      const V distance = V::load(out + j * height);
      const V least = (norm + norms[j]) * doubtful;
      if (!any_less(distance, least)) continue;
      V exact = 0;
      for (Index f = 0; f < d; ++f) {
        const V difference = V::load(x + f * height) - z[f * k + j];
        exact = mul_add(difference, difference, exact);
      }
      if_less(distance, least, exact, distance).store(out + j * height);
    }
  }
};

/// norms[j] += ‖z_j‖².
template <class T>
struct CenterNorms {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const T* z, Index k, Index d, T* norms) {
    using V = simd::Pack<T, Bytes>;
    for (const T* end = z + k * d; z != end; z += k) {
      Index j = 0;
      for (; j + V::size <= k; j += V::size) {
        mul_add(V::load(z + j), V::load(z + j), V::load(norms + j)).store(norms + j);
      }
      for (; j < k; ++j) norms[j] += z[j] * z[j];
    }
  }
};

template <bool ByProducts, class T>
void wide_distances(PanelSpan<const std::type_identity_t<T>> x, const Matrix<T>& centers,
                    PanelSpan<T> out) {
  std::vector<T> norms(ByProducts ? centers.rows() : 0);
  if constexpr (ByProducts) {
    simd::dispatch<CenterNorms<T>>(centers.data(), centers.rows(), centers.cols(), norms.data());
  }
  simd::dispatch<WideDistances<T, ByProducts>>(x, centers.data(), std::as_const(norms).data(), out);
}

}  // namespace soft_clustering::detail
