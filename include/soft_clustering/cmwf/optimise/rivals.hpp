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
    using V = simd::Pack<float, Bytes>;
    using Bits = typename V::Bits;
    constexpr float normal = 0x1p-100F;  // keeps a distance of 0 from turning subnormal
    const auto k = static_cast<std::uint32_t>(distances.cols);
    const std::uint32_t low = std::bit_ceil(k) - 1;
    for (Index row = 0; row < std::ssize(rivals); row += V::size) {
      V least[n_rivals];
      for (V& key : least) key = std::numeric_limits<float>::max();
      const float* from = &distances(row, 0);
      for (std::uint32_t j = 0; j < k; ++j, from += panel_rows<float>) {
        V key = V::from_bits((max(V::load(from), normal).bits() & Bits(~low)) | Bits(j));
        SOFT_CLUSTERING_UNROLL
        for (V& held : least) {
          const V lower = min(key, held);
          key = max(key, held);
          held = lower;
        }
      }
      for (int r = 0; r < n_rivals; ++r) {
        std::uint32_t columns[V::size];
        (least[r].bits() & Bits(low)).store(columns);
        for (Index i = 0; i < std::min<Index>(V::size, std::ssize(rivals) - row); ++i) {
          rivals[row + i][r] = static_cast<int>(columns[i]);
        }
      }
    }
  }
};

/// At most one panel's rows.
struct RivalRows {
  const float* x;
  Index d;
  std::span<const Rivals> rivals;
};

/// out(i, r) = ‖x_i - z‖² for the centre z of rival r.
template <class T>
struct RivalDistances {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(RivalRows rows, const float* z, T* out) {
    using V = simd::Pack<float, Bytes>;
    const Index d = rows.d;
    const Index whole = d - d % V::size;
    const float* x = rows.x;
    for (const Rivals& rivals : rows.rivals) {
      typename V::Native sums[n_rivals] = {};
      for (Index f = 0; f < whole; f += V::size) {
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
      x += d;
      ++out;
    }
  }
};

/// Adds to d + 1 sums for each cluster: those of weight times x - z, and that of the weights.
template <class T>
struct RivalSums {
  /// A weight below this share of that of the row's first rival is left out.
  static constexpr T negligible_share = T(1e-4);

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(RivalRows rows, const float* z, const T* weights,
                                         float* sums) {
    const Index d = rows.d;
    const float* x = rows.x;
    for (const Rivals& rivals : rows.rivals) {
      for (int r = 0; r < n_rivals; ++r) {
        if (weights[r * panel_rows<T>] <= negligible_share * weights[0]) continue;
        const auto weight = static_cast<float>(weights[r * panel_rows<T>]);
        add_offset<Bytes>(x, z + rivals[r] * d, weight, d, sums + rivals[r] * (d + 1));
        sums[rivals[r] * (d + 1) + d] += weight;
      }
      x += d;
      ++weights;
    }
  }
};

}  // namespace soft_clustering::detail
