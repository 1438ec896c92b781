// The kernels of Triangle, whose tiles are float or double while all else is double.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// A strip S of square tiles stands for itself and for its mirror image, so each entry is loaded
/// once for both products. The strip's columns are the rows of the last panel of x that it spans.
template <class T>
struct StripProduct {
  static constexpr Index side = panel_rows<T>;

  struct Operands {
    PanelSpan<const T> strip, x;
    PanelSpan<T> product;  // += S times that last panel, and in the last panel, Sᵀ x
    T* lanes;              // scratch: the widest register for each entry of Sᵀ x
  };

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(Operands on) {
    using V = simd::Pack<T, Bytes>;
    using Native = typename V::Native;
    constexpr int packs = simd::tile_width<Bytes> / 2;
    const Index k = on.x.cols;
    std::fill_n(on.lanes, k * side * V::half, T(0));
    for (Index p = 0; p < on.strip.count; ++p) {
      // The first two passes over a tile each fetch half of the next.
      const T* next = on.strip.column(std::min(p + 1, on.strip.count - 1), 0);
      const T* ahead = next;
      for (Index row = 0; row < side; row += packs * V::size) {
        for (Index c = 0; c < k; c += 2, ahead = next + side * side / 2) {
          c + 1 < k ? pass<V, packs, 2>(on, p, row, c, ahead)
                    : pass<V, packs, 1>(on, p, row, c, ahead);
        }
      }
    }
    for (Index c = 0; c < k; ++c) {
      for (Index j = 0; j < on.strip.cols; j += 4) {
        T four[4];
        simd::sum_four<T, Bytes>(reinterpret_cast<const Native*>(on.lanes) + c * side + j, four);
        for (int s = 0; s < 4; ++s) on.product.column(on.strip.count - 1, c)[j + s] += four[s];
      }
    }
  }

  /// Some packs of the rows of tile p, against Width columns of x from the `first`.
  template <class V, int Packs, int Width>
  SOFT_CLUSTERING_INLINE static void pass(const Operands& on, Index p, Index row, Index first,
                                          const T* ahead) {
    const T* x = on.x.column(p, first) + row;
    T* across = on.product.column(p, first) + row;
    V own[Packs * Width], sums[Packs * Width];
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < Packs * Width; ++s) {
      own[s] = V::load(x + s % Width * side + s / Width * V::size);
      sums[s] = V::load(across + s % Width * side + s / Width * V::size);
    }
    const T* entries = on.strip.column(p, 0) + row;
    const T* last = on.x.column(on.strip.count - 1, first);
    auto* lanes = reinterpret_cast<typename V::Native*>(on.lanes) + first * side;
    for (Index j = 0; j < on.strip.cols; ++j) {
      __builtin_prefetch(ahead + j * side / 2, 0, 2);
      __builtin_prefetch(ahead + j * side / 2 + side / 4, 0, 2);
      typename V::Native down[Width];
      V factor[Width];
      SOFT_CLUSTERING_UNROLL
      for (int c = 0; c < Width; ++c) {
        down[c] = lanes[c * side + j];
        factor[c] = last[c * side + j];
      }
      SOFT_CLUSTERING_UNROLL
      for (int pack = 0; pack < Packs; ++pack) {
        V delta = V::load(entries + j * side + pack * V::size);
        simd::hold(delta.lo);
        simd::hold(delta.hi);
        SOFT_CLUSTERING_UNROLL
        for (int c = 0; c < Width; ++c) {
          const int s = pack * Width + c;
          sums[s] = mul_add(delta, factor[c], sums[s]);
          down[c] = delta.hi * own[s].hi + (delta.lo * own[s].lo + down[c]);
        }
      }
      SOFT_CLUSTERING_UNROLL
      for (int c = 0; c < Width; ++c) lanes[c * side + j] = down[c];
    }
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < Packs * Width; ++s)
      sums[s].store(across + s % Width * side + s / Width * V::size);
  }
};

/// Of as many rows of a tile as a panel of doubles has.
template <class T>
struct SumOfSquares {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static double run(const T* corner, Index cols) {
    using V = simd::Pack<T, Bytes>;
    double total = 0;
    for (const T* first = corner; first < corner + panel_rows<double>; first += V::size) {
      V sum = 0;
      for (Index j = 0; j < cols; ++j) {
        const V entry = V::load(first + j * panel_rows<T>);
        sum = mul_add(entry, entry, sum);
      }
      T lanes[V::size];
      sum.store(lanes);
      for (const T lane : lanes) total += lane;
    }
    return total;
  }
};

/// Copies one column.
template <class T>
struct Narrow {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const double> from, PanelSpan<T> to) {
    using V = simd::Pack<T, Bytes>;
    for (Index row = 0; row < from.count * panel_rows<double>; row += V::size)
      V::load_scaled(&from(row, 0), 1).store(&to(row, 0));
  }
};

/// Adds column c of each part to column columns[c] of `out`, in its panels [begin, end).
template <class T>
struct AddPartials {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const std::vector<Panels<T>>& parts,
                                         const std::vector<Index>& columns, Index begin, Index end,
                                         PanelSpan<double> out) {
    using V = simd::Pack<T, Bytes>;
    for (Index row = begin * panel_rows<double>; row < end * panel_rows<double>; row += V::size) {
      for (Index c = 0; c < std::ssize(columns); ++c) {
        V sum = 0;
        for (const Panels<T>& part : parts) sum = sum + V::load(&part.span()(row, c));
        T lanes[V::size];
        sum.store(lanes);
        double* to = &out(row, columns[c]);
        for (int lane = 0; lane < V::size; ++lane) to[lane] += lanes[lane];
      }
    }
  }
};

}  // namespace soft_clustering::detail
