#pragma once

#include <algorithm>

#include "soft_clustering/cmwf/geometry/lone_row.hpp"
#include "soft_clustering/cmwf/geometry/mean_centers.hpp"

namespace soft_clustering {
namespace geometry {

/// d_ij = ‖x_i - z_j‖²: round clusters. With missing cells, the sum runs over those present.
struct Euclidean : MeanCenters {
  /// It takes missing cells.
  Traits traits() const { return {.takes_missing_cells = true, .is_euclidean = true}; }

  /// Fills Block::values with the distances.
  template <class T>
  void measure(const Prototypes<T>& prototypes, const Block<T>& block) const {
    if (block.masked) {
      sum_terms<detail::simd::SquaredDifference<true>>(prototypes.centers, block);
    } else {
      sum_terms<detail::simd::SquaredDifference<false>>(prototypes.centers, block);
    }
  }

 private:
  template <class Term, class T>
  static void sum_terms(const Matrix<T>& centers, const Block<T>& block) {
    if (block.lone) return detail::lone_row_distances<Term>(block.x, centers, block.values);
    // Centres with more cells than the cache holds are copied side by side, a strip at a time.
    constexpr Index cached = 1 << 15, strip = 24;
    const Index k = centers.rows();
    if (centers.size() <= cached)
      return detail::simd::combine<Term, T>(block.x, {centers.data(), k, 1}, block.values);
    for (Index j = 0; j < k; j += strip) {
      const Matrix<T> some = centers.middleRows(j, std::min(strip, k - j));
      detail::simd::combine<Term, T>(block.x, {some.data(), some.rows(), 1},
                                     block.values.columns(j, some.rows()));
    }
  }
};

}  // namespace geometry

/// The name of geometry::Euclidean.
template <>
inline constexpr std::string_view geometry_name<geometry::Euclidean> = "euclidean";

template <>
inline constexpr double detail::sparse_factor<geometry::Euclidean> = 1;

}  // namespace soft_clustering
