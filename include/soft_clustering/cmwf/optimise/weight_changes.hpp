// Finding the weights that have changed, and bringing the sums up to date with them.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/partition/nearest_centers.hpp"

namespace soft_clustering::detail {

/// sums += weight (x - origin), for d floats.
template <int Bytes>
SOFT_CLUSTERING_INLINE void add_offset(const float* x, const float* origin, float weight, Index d,
                                       float* sums) {
  using V = simd::Pack<float, Bytes>;
  Index f = 0;
  for (; f + V::size <= d; f += V::size) {
    mul_add(V::load(x + f) - V::load(origin + f), weight, V::load(sums + f)).store(sums + f);
  }
  for (; f < d; ++f) sums[f] += weight * (x[f] - origin[f]);
}

/// A row gives a cluster more weight, or less.
struct WeightChange {
  Index row;
  int cluster;
  float amount;
};

/// Adds amount (x - z) to a cluster's d `pulls`, and the amount to its total.
struct ApplyChanges {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const Matrix<float>& rows,
                                         const std::vector<WeightChange>& changes, const float* z,
                                         float* pulls, double* totals) {
    constexpr Index lookahead = 8;    // changes, whose rows lie scattered in memory
    constexpr Index line = 16;        // floats
    constexpr Index head = 4 * line;  // the processor follows a longer row by itself
    const Index d = rows.rows();
    for (Index c = 0; c < std::ssize(changes); ++c) {
      const float* later =
          rows.data() + changes[std::min<Index>(c + lookahead, std::ssize(changes) - 1)].row * d;
      for (Index f = 0; f < std::min(d, head); f += line) __builtin_prefetch(later + f);
      const auto [row, j, amount] = changes[c];
      add_offset<Bytes>(rows.data() + row * d, z + j * d, amount, d, pulls + j * d);
      totals[j] += amount;
    }
  }
};

/// Compares the weights that a panel of rows give their NearestCenters with the old ones. Each row
/// gets two sets of bits, as numbers: the centres whose weight has changed, and those that have
/// any.
template <class T>
struct CompareWeights {
  /// A weight, or a change in one, below this share of the row's largest is left out.
  static constexpr T negligible_share = T(1e-4);

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const T* fresh, const T* old, T* changed, T* sharing) {
    using V = simd::Pack<T, Bytes>;
    constexpr Index height = panel_rows<T>;
    for (Index row = 0; row < height; row += V::size) {
      V largest = 0;
      for (int r = 0; r < n_nearest; ++r) largest = max(V::load(fresh + r * height + row), largest);
      const V negligible = largest * negligible_share;
      V differs = 0;
      V counts = 0;
      for (int r = 0; r < n_nearest; ++r) {
        const V weight = V::load(fresh + r * height + row);
        const V bit = static_cast<T>(1 << r);
        differs =
            differs + if_less(negligible, abs(weight - V::load(old + r * height + row)), bit, 0);
        counts = counts + if_less(negligible, weight, bit, 0);
      }
      differs.store(changed + row);
      counts.store(sharing + row);
    }
  }
};

}  // namespace soft_clustering::detail
