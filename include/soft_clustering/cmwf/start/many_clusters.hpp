#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/optimise/descend.hpp"
#include "soft_clustering/cmwf/passes/float_copy.hpp"
#include "soft_clustering/partition/k_means.hpp"

namespace soft_clustering::detail {

inline constexpr double split_offset = 0.2;

/// Good hard centres of the sample, K x d in its frame, or fewer if it has fewer distinct rows.
template <class T>
Matrix<T> search_many_clusters(BlockScanner<T>& sample, Index k, Index patience, Random& random) {
  const FloatRows rows = float_copy(sample);
  const Matrix<float> found = KMeansSearch(rows, k, random).best_centers(patience);
  Prototypes<T> all{rows.leave<T>(found)};
  sample.geometry().project(all.centers);
  std::vector<Index> clamped;  // their rows lie further out than the floats could tell
  for (Index j = 0; j < found.cols(); ++j) {
    const auto is_clamped = [](float cell) { return std::abs(cell) >= FloatRows::reach; };
    const auto cells = column(found, j);
    if (std::any_of(cells.begin(), cells.end(), is_clamped)) clamped.push_back(j);
  }
  reseed(sample, clamped, all);
  return std::move(all.centers);
}

}  // namespace soft_clustering::detail
