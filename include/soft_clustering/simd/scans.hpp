// Kernels that look once at each entry of some panels.
#pragma once

#include <limits>

#include "soft_clustering/simd/math.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail::simd {

template <class T>
struct Extent {
  bool finite;
  T lowest, highest;  // meaningful if finite; 0 always lies between them
};

/// Gathers the Extent of the packs that it is shown.
template <class V>
struct ExtentOf {
  using T = typename V::Scalar;
  V lowest, highest;
  typename V::Bits overflow;

  SOFT_CLUSTERING_INLINE ExtentOf() : lowest(0), highest(0), overflow(0) {}

  // Only an exponent of all ones carries into the sign bit. Integers, to survive -ffast-math.
  SOFT_CLUSTERING_INLINE void check(const V& x) {
    overflow = overflow | (abs(x).bits() + (typename V::Bits(1) << mantissa_bits<T>));
  }

  SOFT_CLUSTERING_INLINE void include(const V& x) {
    lowest = min(x, lowest);
    highest = max(x, highest);
  }

  SOFT_CLUSTERING_INLINE Extent<T> result() const {
    T low[V::size], high[V::size];
    lowest.store(low);
    highest.store(high);
    return {(overflow >> (8 * sizeof(T) - 1)).sum() == 0, *std::min_element(low, low + V::size),
            *std::max_element(high, high + V::size)};
  }
};

template <class T>
struct MeasureExtent {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static Extent<T> run(const T* values, Index size) {
    using V = Pack<T, Bytes>;
    ExtentOf<V> extent;
    for (Index i = 0; i < size; i += V::size) {
      extent.check(V::load(values + i));
      extent.include(V::load(values + i));
    }
    return extent.result();
  }
};

/// For each row, the largest entry of sign * x and its column, the lowest on a tie.
template <class T>
struct RowMaximum {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const T> x, T sign, T* values, T* columns) {
    using V = Pack<T, Bytes>;
    for (Index row = 0; row < x.count * panel_rows<T>; row += V::size) {
      const T* from = &x(row, 0);
      V best = V::load(from) * sign;
      V where = 0;
      for (Index k = 1; k < x.cols; ++k) {
        const V entry = V::load(from + k * panel_rows<T>) * sign;
        where = if_less(best, entry, static_cast<T>(k), where);
        best = max(entry, best);
      }
      best.store(values + row);
      where.store(columns + row);
    }
  }
};

}  // namespace soft_clustering::detail::simd
