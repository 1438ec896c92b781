// Scaling rows to length 1, at any magnitude.
#pragma once

#include <cmath>
#include <optional>

#include "soft_clustering/core/source.hpp"
#include "soft_clustering/simd/one_lane.hpp"
#include "soft_clustering/simd/pack.hpp"

namespace soft_clustering::detail {

template <class T>
struct UnitLength {
  /// Between these, no square that matters to the sum has underflowed, and none has overflowed.
  static constexpr T least_squares = 0x1p-80, most_squares = 0x1p100;

  struct Table {
    T* data;
    Index rows, cols, stride;
    bool centre;
  };

  /// Returns the first row that has no length, or -1.
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static Index run(Table x) {
    using V = simd::Pack<T, Bytes>;
    Index rejected = -1;
    for (Index row = 0; row < x.rows;) {
      if (row + V::size <= x.rows && scale<V>(x, row)) {
        row += V::size;
        continue;
      }
      if (!scale<simd::OneLane<T>>(x, row)) {
        bring_near_one(x, row);
        if (!scale<simd::OneLane<T>>(x, row) && rejected < 0) rejected = row;
      }
      ++row;
    }
    return rejected;
  }

  /// Scales V::size rows, or none if the squares of one are out of range.
  template <class V>
  SOFT_CLUSTERING_INLINE static bool scale(const Table& x, Index row) {
    T* const begin = x.data + row;
    const Index end = x.cols * x.stride;
    // The mean is taken about the first cell, so that a constant row becomes exactly 0.
    const V first = x.centre ? V::load(begin) : V(0);
    V mean = 0;
    for (Index at = 0; x.centre && at < end; at += x.stride) {
      mean = mean + (V::load(begin + at) - first);
    }
    mean = mean / static_cast<T>(x.cols);
    V squares = 0;
    for (Index at = 0; at < end; at += x.stride) {
      const V cell = V::load(begin + at) - first - mean;
      squares = squares + rounded(V(cell * cell));
    }
    T lengths[V::size];
    squares.store(lengths);
    for (T& length : lengths) {
      if (!is_finite(length) || length < least_squares || length > most_squares) return false;
      length = std::sqrt(length);
    }
    const V factor = V(1) / V::load(lengths);
    for (Index at = 0; at < end; at += x.stride) {
      V((V::load(begin + at) - first - mean) * factor).store(begin + at);
    }
    return true;
  }

  /// Keeps a product from being fused with a sum. GCC fuses a chain of sums in two registers, but
  /// not in one, so a row alone would get other bits than in a batch.
  template <class V>
  SOFT_CLUSTERING_INLINE static V rounded(const V& product) {
    V held = product;
    if constexpr (V::size == 1) {
      simd::hold(held.value);
    } else {
      simd::hold(held.lo);
      simd::hold(held.hi);
    }
    return held;
  }

  static void bring_near_one(const Table& x, Index row) {
    T* const cells = x.data + row;
    T largest = 0;
    for (Index c = 0; c < x.cols; ++c) largest = std::max(largest, std::abs(cells[c * x.stride]));
    for (Index c = 0; largest > 0 && c < x.cols; ++c) {
      cells[c * x.stride] = std::ldexp(cells[c * x.stride], -std::ilogb(largest));
    }
  }
};

/// Scales finite rows to length 1, after taking each one's mean from it if `centre`. Returns the
/// first that has no length.
template <class T>
std::optional<Index> scale_to_unit_length(typename MatrixSource<T>::Block rows, bool centre) {
  const Index rejected =
      simd::dispatch_with_subnormals<UnitLength<T>>(typename UnitLength<T>::Table{
          rows.data(), rows.rows(), rows.cols(), rows.outerStride(), centre});
  return rejected < 0 ? std::nullopt : std::optional(rejected);
}

}  // namespace soft_clustering::detail
