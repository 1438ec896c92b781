// The rows whose roots are found together. Each stage runs over all of them before the next, so
// that the processor always has independent work.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "soft_clustering/simd/math.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

/// The rows of a group, which is the widest pack of floats, go through the same number of rounds.
inline constexpr Index group_rows = 32;
inline constexpr Index most_batch_rows = 256;

/// A membership that counts as 0.
template <class T>
inline constexpr T negligible = sizeof(T) == 8 ? 0x1p-36 : 0x1p-23;

template <class T>
using PerRow = T[most_batch_rows];

template <class V, class T>
SOFT_CLUSTERING_INLINE bool any_above(const T* group, T bound) {
  V largest = V::load(group);
  for (Index i = V::size; i < group_rows; i += V::size) largest = max(V::load(group + i), largest);
  return any_less(bound, largest);
}

/// An entry is a group's numbers for one of the centres other than each row's nearest. The first
/// entry is of zeros, and belongs to no group.
template <class T>
struct RootBatch {
  RootBatch(Index most_rows, Index centers)
      : n_centers(centers),
        memory(most_rows * (centers - 1) + group_rows, 3),
        ratio(memory.data()),
        share(ratio + memory.size() / 3),
        slope(share + memory.size() / 3) {
    memory.fill(0);
  }

  /// Where the entries of whole groups begin and end.
  std::pair<Index, Index> entries(Index first_row, Index end_row) const {
    return {first[first_row / group_rows], first[end_row / group_rows]};
  }

  /// The same for one row, whose numbers are `group_rows` apart.
  std::pair<Index, Index> others(Index row) const {
    return {first[row / group_rows] + row % group_rows, first[row / group_rows + 1]};
  }

  /// A bound on v.
  T most() const { return 1 - T(0.5) / static_cast<T>(n_centers); }

  /// g of each share, which at the end takes the place of its slope.
  T* weight() const { return slope; }

  alignas(64) PerRow<T> v{};  // the membership that the nearest centre does not get
  PerRow<T> rise{};           // of the level, from where the shares were taken to v
  PerRow<T> top_weight{};     // g(1 - v)

  Index n_centers;
  Index rows = 0;                                                         // in whole groups
  std::array<Index, most_batch_rows / group_rows + 1> first{group_rows};  // of each group's numbers
  Panels<T> memory;
  T* ratio;  // r_j = min d / d_j
  T* share;  // h(level r_j), where h is the inverse of g′
  T* slope;  // of the share, by the level
};

}  // namespace soft_clustering::detail
