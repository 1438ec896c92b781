// The few clusters that can compete for a row, and the kernels that visit only those. Rows and
// centres are d floats side by side here.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "soft_clustering/cmwf/passes/float_rows.hpp"

namespace soft_clustering::detail {

/// With four, clusters that overlap in many dimensions take twice the exact iterations.
inline constexpr int n_rivals = 8;

/// The nearest clusters that a row has been offered, in no order.
struct alignas(64) Rivals {
  Rivals() {
    clusters.fill(-1);
    distances.fill(std::numeric_limits<float>::max());
  }

  bool has(Index cluster) const {
    return std::count(clusters.begin(), clusters.end(), cluster) > 0;
  }

  int nearest() const {
    return static_cast<int>(std::min_element(distances.begin(), distances.end()) -
                            distances.begin());
  }

  int farthest() const {
    return static_cast<int>(std::max_element(distances.begin(), distances.end()) -
                            distances.begin());
  }

  /// A bit for each rival that is marked.
  unsigned among(const std::vector<std::uint8_t>& marks) const {
    unsigned bits = 0;
    SOFT_CLUSTERING_UNROLL
    for (int r = 0; r < n_rivals; ++r) bits |= unsigned{marks[clusters[r]]} << r;
    return bits;
  }

  std::array<int, n_rivals> clusters{};
  std::array<float, n_rivals> distances{};
};

/// Columns of a row of distances, the least first.
using Ranking = std::array<int, n_rivals>;

/// The least of each row of distances. A column's number rides in the low bits of its distance.
struct RankColumns {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<float> distances, std::span<Ranking> rankings) {
    // One register of rows at a time: the keys of a Pack would not stay in registers.
    using Floats = typename simd::Register<float, Bytes>::Type;
    using InMemory = typename simd::Register<float, Bytes>::InMemory;
    using Keys = typename simd::Register<std::int32_t, Bytes>::Type;  // ordered as the distances
    constexpr Index lanes = Bytes / sizeof(float);
    const auto k = static_cast<std::int32_t>(distances.cols);
    const auto low = static_cast<std::int32_t>(std::bit_ceil(static_cast<unsigned>(k)) - 1);
    for (Index row = 0; row < std::ssize(rankings); row += lanes) {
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
      for (Index i = 0; i < std::min<Index>(lanes, std::ssize(rankings) - row); ++i) {
        for (int r = 0; r < n_rivals; ++r) rankings[row + i][r] = keys[r][i] & low;
      }
    }
  }
};

/// Each offered cluster takes the place of a row's farthest rival, if it is nearer. `distances` has
/// a row for each of `rows` and a column for each of `offered`. Calls on_entry(row, place) before
/// such a place is overwritten.
template <class OnEntry>
void admit_rivals(std::span<Rivals> rows, const std::vector<Index>& offered,
                  PanelSpan<float> distances, const OnEntry& on_entry) {
  std::vector<Ranking> rankings(rows.size());
  simd::dispatch<RankColumns>(distances, std::span(rankings));
  for (Index i = 0; i < std::ssize(rows); ++i) {
    Rivals& rivals = rows[i];
    int place = rivals.farthest();
    for (const int c : std::span(rankings[i]).first(std::min<Index>(n_rivals, distances.cols))) {
      if (distances(i, c) >= rivals.distances[place]) break;
      if (rivals.has(offered[c])) continue;
      on_entry(i, place);
      rivals.clusters[place] = static_cast<int>(offered[c]);
      rivals.distances[place] = distances(i, c);
      place = rivals.farthest();
    }
  }
}

/// The distances of the listed rows from their rivals, whose centres are in z.
struct MeasureRivals {
  static constexpr Index lookahead = 4;  // listed rows, which lie scattered in memory

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const Matrix<float>& rows, std::span<const Index> listed,
                                         const float* z, Rivals* all_rivals) {
    using V = simd::Pack<float, Bytes>;
    const Index d = rows.rows();
    const Index whole = d - d % V::size;
    for (const Index& i : listed) {
      const float* x = rows.data() + i * d;
      const Index later = (&i)[std::min<Index>(lookahead, &listed.back() - &i)];
      __builtin_prefetch(all_rivals + later);
      auto& [clusters, totals] = all_rivals[i];
      typename V::Native sums[n_rivals] = {};
      for (Index f = 0; f < whole; f += V::size) {
        __builtin_prefetch(rows.data() + later * d + f);
        SOFT_CLUSTERING_UNROLL
        for (int r = 0; r < n_rivals; ++r) {
          const V difference = V::load(x + f) - V::load(z + clusters[r] * d + f);
          sums[r] += difference.lo * difference.lo;
          sums[r] += difference.hi * difference.hi;
        }
      }
      SOFT_CLUSTERING_UNROLL
      for (int r = 0; r < n_rivals; r += 4) simd::sum_four<float, Bytes>(sums + r, &totals[r]);
      for (Index f = whole; f < d; ++f) {
        SOFT_CLUSTERING_UNROLL
        for (int r = 0; r < n_rivals; ++r) {
          totals[r] += (x[f] - z[clusters[r] * d + f]) * (x[f] - z[clusters[r] * d + f]);
        }
      }
    }
  }
};

/// What measuring one row against its rivals takes, and keeping the result.
inline double cycles_for_rivals(Index d) {
  return n_rivals * (static_cast<double>(d) + 16) / 4;
}

/// The centres that have gone a squared distance `limit` from where they were last offered, which
/// is then here.
inline std::vector<Index> take_drifted(const Matrix<float>& centers, double limit,
                                       Matrix<float>& as_offered) {
  std::vector<Index> drifted;
  for (Index j = 0; j < centers.cols(); ++j) {
    if ((centers.col(j) - as_offered.col(j)).squaredNorm() <= limit) continue;
    as_offered.col(j) = centers.col(j);
    drifted.push_back(j);
  }
  return drifted;
}

}  // namespace soft_clustering::detail
