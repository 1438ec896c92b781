// The outlier score of dissimilarity/typicality.hpp, from a row's distances to the centres. A row
// is judged by the cluster of which it is most typical.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"
#include "soft_clustering/dissimilarity/typicality.hpp"

namespace soft_clustering {

/// How far from their centres the rows of a fit lie.
struct ClusterRadii {
  /// K: the root of each cluster's median d_ij. Empty in a model that cannot judge rows.
  std::vector<double> radii{};
  double tolerance = 2;  ///< a row this many radii from every centre has a typicality of 1/2
};

namespace detail {

inline void check_radii(const ClusterRadii& spread, Index k) {
  if (spread.radii.empty()) return;
  if (std::ssize(spread.radii) != k) {
    refuse("the model has ", spread.radii.size(), " radii for ", k, " clusters");
  }
  for (const double radius : spread.radii) {
    if (!is_finite(radius) || radius < 0) refuse("the model has a radius of ", radius);
  }
  require_above("tolerance", spread.tolerance, 1);
}

/// With x = (ratio / tolerance)², the score is 1 / (1 + x^power).
template <class T>
struct RowJudge {
  RowJudge() = default;

  /// `unit` is that of the frame in which rows will be measured.
  RowJudge(const ClusterRadii& spread, double unit)
      : power(std::log2(1 / typicality(2 * spread.tolerance, spread.tolerance) - 1) / 2) {
    constexpr double least = std::numeric_limits<T>::min();
    for (const double radius : spread.radii) {
      const double limit = spread.tolerance * (radius / unit);
      factors.push_back(static_cast<T>(1 / std::max(limit * limit, least)));
    }
  }

  /// Writes the scores into the block's spare numbers, and returns whether any may be an outlier's.
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static bool run(const RowJudge& judge,
                                         const typename BlockScanner<T>::Block& block) {
    using V = simd::Pack<T, Bytes>;
    constexpr T farthest = 0x1p100, most_octaves = 100;  // both within the range of float
    V lowest = 1;
    for (Index row = 0; row < block.rows; row += V::size) {
      const T* distances = &block.view.values(row, 0);
      V x = farthest;
      for (Index j = 0; j < block.view.values.cols; ++j) {
        x = min(V::load(distances + j * panel_rows<T>) * judge.factors[j], x);
      }
      if (block.view.masked) {  // a row without values is like no other
        const V share = V::load(block.present_shares + row);
        x = if_less(T(0), share, x / max(share, 1 / farthest), farthest);
      }
      const V score = V(1) / (exp2(min(log2(x) * judge.power, most_octaves)) + T(1));
      score.store(block.spare + row);
      lowest = min(score, lowest);
    }
    return any_less(lowest, T(outlier_threshold));
  }

  T power = 0;
  std::vector<T> factors;  // K: from a distance to x; none if the model has no radii
};

}  // namespace detail
}  // namespace soft_clustering
