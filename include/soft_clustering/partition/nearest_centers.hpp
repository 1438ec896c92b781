// The few centres that are nearest to a row, and the kernels that visit only those.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "soft_clustering/partition/float_rows.hpp"

namespace soft_clustering::detail {

/// With four, clusters that overlap in many dimensions take twice the exact iterations.
inline constexpr int n_nearest = 8;

/// The nearest clusters that a row has been offered, in no order.
struct alignas(64) NearestCenters {
  NearestCenters() {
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

  /// A bit for each of them that is marked.
  unsigned among(const std::vector<std::uint8_t>& marks) const {
    unsigned bits = 0;
    SOFT_CLUSTERING_UNROLL
    for (int r = 0; r < n_nearest; ++r) bits |= unsigned{marks[clusters[r]]} << r;
    return bits;
  }

  /// Cluster j is now groups[j], one of K. Where two have merged, any other cluster holds the free
  /// place until a nearer one is offered. The distances are then out of date.
  void renumber(const std::vector<int>& groups, Index k) {
    assert(k >= n_nearest);
    const auto old = clusters;
    clusters.fill(-1);
    for (int r = 0; r < n_nearest; ++r) {
      Index j = groups[old[r]];
      while (has(j)) j = (j + 1) % k;
      clusters[r] = static_cast<int>(j);
    }
  }

  std::array<int, n_nearest> clusters{};
  std::array<float, n_nearest> distances{};
};

/// Columns of a row of distances, the least first.
using Ranking = std::array<int, n_nearest>;

/// Ranks the least entries in each row of distances. The low bits of a distance are replaced by its
/// column's number, so that one comparison sorts both.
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
      Keys least[n_nearest];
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
      std::int32_t keys[n_nearest][lanes];
      SOFT_CLUSTERING_UNROLL
      for (int r = 0; r < n_nearest; ++r) __builtin_memcpy(keys[r], &least[r], Bytes);
      for (Index i = 0; i < std::min<Index>(lanes, std::ssize(rankings) - row); ++i) {
        for (int r = 0; r < n_nearest; ++r) rankings[row + i][r] = keys[r][i] & low;
      }
    }
  }
};

/// Each offered cluster takes the place of the farthest of a row's list, if it is nearer.
/// `distances` has a row for each of `rows` and a column for each of `offered`. Calls on_entry(row,
/// place) before such a place is overwritten.
template <class OnEntry>
void offer_centers(std::span<NearestCenters> rows, const std::vector<Index>& offered,
                   PanelSpan<float> distances, const OnEntry& on_entry) {
  assert(distances.cols == std::ssize(offered));
  assert(std::ssize(rows) <= distances.count * panel_rows<float>);
  std::vector<Ranking> rankings(rows.size());
  simd::dispatch<RankColumns>(distances, std::span(rankings));
  for (Index i = 0; i < std::ssize(rows); ++i) {
    NearestCenters& own = rows[i];
    int place = own.farthest();
    for (const int c : std::span(rankings[i]).first(std::min<Index>(n_nearest, distances.cols))) {
      if (distances(i, c) >= own.distances[place]) break;
      if (own.has(offered[c])) continue;
      on_entry(i, place);
      own.clusters[place] = static_cast<int>(offered[c]);
      own.distances[place] = distances(i, c);
      place = own.farthest();
    }
  }
}

/// The distances of the listed rows from their NearestCenters, which are columns of z.
struct MeasureNearest {
  static constexpr Index lookahead = 4;  // listed rows, which lie scattered in memory

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const Matrix<float>& rows, std::span<const Index> listed,
                                         const float* z, NearestCenters* lists) {
    using V = simd::Pack<float, Bytes>;
    const Index d = rows.rows();
    const Index whole = d - d % V::size;
    for (const Index& i : listed) {
      const float* x = rows.data() + i * d;
      const Index later = (&i)[std::min<Index>(lookahead, &listed.back() - &i)];
      __builtin_prefetch(lists + later);
      auto& [clusters, totals] = lists[i];
      typename V::Native sums[n_nearest] = {};
      for (Index f = 0; f < whole; f += V::size) {
        __builtin_prefetch(rows.data() + later * d + f);
        SOFT_CLUSTERING_UNROLL
        for (int r = 0; r < n_nearest; ++r) {
          const V difference = V::load(x + f) - V::load(z + clusters[r] * d + f);
          sums[r] += difference.lo * difference.lo;
          sums[r] += difference.hi * difference.hi;
        }
      }
      SOFT_CLUSTERING_UNROLL
      for (int r = 0; r < n_nearest; r += 4) simd::sum_four<float, Bytes>(sums + r, &totals[r]);
      for (Index f = whole; f < d; ++f) {
        SOFT_CLUSTERING_UNROLL
        for (int r = 0; r < n_nearest; ++r) {
          totals[r] += (x[f] - z[clusters[r] * d + f]) * (x[f] - z[clusters[r] * d + f]);
        }
      }
    }
  }
};

/// What measuring one row against its NearestCenters takes, and keeping that list.
inline double cycles_for_nearest(Index d) {
  return n_nearest * (static_cast<double>(d) + 64) / 4;
}

/// The centres that have gone a squared distance `limit` from where they were last offered, which
/// is then here.
inline std::vector<Index> take_drifted(const Matrix<float>& centers, double limit,
                                       Matrix<float>& as_offered) {
  assert(centers.size() == as_offered.size());
  std::vector<Index> drifted;
  for (Index j = 0; j < centers.cols(); ++j) {
    if ((centers.col(j) - as_offered.col(j)).squaredNorm() <= limit) continue;
    as_offered.col(j) = centers.col(j);
    drifted.push_back(j);
  }
  return drifted;
}

}  // namespace soft_clustering::detail
