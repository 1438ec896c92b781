// The few clusters that can compete for a row, and the kernels that visit only those. Rows and
// centres are d floats side by side here.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>

#include "soft_clustering/cmwf/passes/float_rows.hpp"

namespace soft_clustering::detail {

/// With four, clusters that overlap in many dimensions take twice the exact iterations.
inline constexpr int n_rivals = 8;

/// Nearest first.
using Rivals = std::array<int, n_rivals>;

/// The least of each row of distances. A column's number rides in the low bits of its distance.
struct FindRivals {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<float> distances, std::span<Rivals> rivals) {
    // One register of rows at a time: the keys of a Pack would not stay in registers.
    using Floats = typename simd::Register<float, Bytes>::Type;
    using InMemory = typename simd::Register<float, Bytes>::InMemory;
    using Keys = typename simd::Register<std::int32_t, Bytes>::Type;  // ordered as the distances
    constexpr Index lanes = Bytes / sizeof(float);
    const auto k = static_cast<std::int32_t>(distances.cols);
    const auto low = static_cast<std::int32_t>(std::bit_ceil(static_cast<unsigned>(k)) - 1);
    for (Index row = 0; row < std::ssize(rivals); row += lanes) {
      Keys least[n_rivals];
      SOFT_CLUSTERING_UNROLL
      for (Keys& key : least) key = Keys{} + std::numeric_limits<std::int32_t>::max();
      const float* from = &distances(row, 0);
      for (std::int32_t j = 0; j < k; ++j, from += panel_rows<float>) {
        const Floats distance = *reinterpret_cast<const InMemory*>(from);
        Keys key = ((Keys)distance & ~low) | j;
        SOFT_CLUSTERING_UNROLL
        for (Keys& held : least) {
          const Keys lower = key < held ? key : held;
          key = key < held ? held : key;
          held = lower;
        }
      }
      std::int32_t keys[n_rivals][lanes];
      SOFT_CLUSTERING_UNROLL
      for (int r = 0; r < n_rivals; ++r) __builtin_memcpy(keys[r], &least[r], Bytes);
      for (Index i = 0; i < std::min<Index>(lanes, std::ssize(rivals) - row); ++i) {
        for (int r = 0; r < n_rivals; ++r) rivals[row + i][r] = keys[r][i] & low;
      }
    }
  }
};

/// out(s, r) = ‖x_i - z‖² for row i = listed[s] and the centre z of its rival r. At most one
/// panel's rows are listed.
template <class T>
struct RivalDistances {
  static constexpr Index lookahead = 4;  // listed rows, which lie scattered in memory

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const Matrix<float>& rows, std::span<const Index> listed,
                                         const Rivals* all_rivals, const float* z, T* out) {
    using V = simd::Pack<float, Bytes>;
    const Index d = rows.rows();
    const Index whole = d - d % V::size;
    for (const Index& i : listed) {
      const float* x = rows.data() + i * d;
      const float* later = rows.data() + (&i)[std::min<Index>(lookahead, &listed.back() - &i)] * d;
      const Rivals& rivals = all_rivals[i];
      typename V::Native sums[n_rivals] = {};
      for (Index f = 0; f < whole; f += V::size) {
        __builtin_prefetch(later + f);
        SOFT_CLUSTERING_UNROLL
        for (int r = 0; r < n_rivals; ++r) {
          const V difference = V::load(x + f) - V::load(z + rivals[r] * d + f);
          sums[r] += difference.lo * difference.lo;
          sums[r] += difference.hi * difference.hi;
        }
      }
      float totals[n_rivals];
      SOFT_CLUSTERING_UNROLL
      for (int r = 0; r < n_rivals; r += 4) simd::sum_four<float, Bytes>(sums + r, totals + r);
      for (Index f = whole; f < d; ++f) {
        SOFT_CLUSTERING_UNROLL
        for (int r = 0; r < n_rivals; ++r) {
          totals[r] += (x[f] - z[rivals[r] * d + f]) * (x[f] - z[rivals[r] * d + f]);
        }
      }
      SOFT_CLUSTERING_UNROLL
      for (int r = 0; r < n_rivals; ++r) out[r * panel_rows<T>] = totals[r];
      ++out;
    }
  }
};

/// A row gives a cluster more weight, or less.
struct WeightChange {
  Index row;
  int cluster;
  float amount;
};

/// For the clusters from `first` up to `last`, adds amount (x - z) to their d `pulls`, and the
/// amount to their `totals`.
struct ApplyChanges {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const Matrix<float>& rows,
                                         const std::vector<WeightChange>& changes, Index first,
                                         Index last, const float* z, float* pulls, double* totals) {
    const Index d = rows.rows();
    for (const auto& [row, j, amount] : changes) {
      if (j < first || j >= last) continue;
      add_offset<Bytes>(rows.data() + row * d, z + j * d, amount, d, pulls + j * d);
      totals[j] += amount;
    }
  }
};

}  // namespace soft_clustering::detail
