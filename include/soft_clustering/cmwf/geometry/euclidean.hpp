#pragma once

#include "soft_clustering/cmwf/geometry/lone_row.hpp"
#include "soft_clustering/cmwf/geometry/mean_centers.hpp"
#include "soft_clustering/cmwf/geometry/wide_distances.hpp"

namespace soft_clustering {
namespace geometry {

/// d_ij = ‖x_i - z_j‖²: round clusters. With missing cells, the sum runs over those present.
struct Euclidean : MeanCenters {
  /// It takes missing cells.
  Traits traits() const { return {.takes_missing_cells = true, .is_euclidean = true}; }

  /// Fills Block::values with the distances.
  template <class T>
  void measure(const Prototypes<T>& prototypes, const Block<T>& block) const {
    namespace simd = detail::simd;
    const simd::Factors<T> centers{prototypes.centers.data(), prototypes.centers.rows(), 1};
    constexpr bool by_products = sizeof(T) == 8;  // they would leave a float too few digits
    if (block.masked) {
      if (block.lone)
        return detail::lone_row_distances<false, true>(block.x, prototypes.centers, block.values);
      simd::combine<simd::SquaredDifference<true>>(block.x, centers, block.values);
    } else if (is_wide(block.x.cols, block.values.cols)) {
      if (block.lone)
        return detail::lone_row_distances<by_products>(block.x, prototypes.centers, block.values);
      detail::wide_distances<by_products>(block.x, prototypes.centers, block.values);
    } else {
      if (block.lone)
        return detail::lone_row_distances<false>(block.x, prototypes.centers, block.values);
      simd::combine<simd::SquaredDifference<>>(block.x, centers, block.values);
    }
  }

 private:
  /// Otherwise the tiles cost more to set up than they save.
  static bool is_wide(Index d, Index k) { return d >= 32 && k >= 12 && d * k >= 4096; }
};

}  // namespace geometry

/// The name of geometry::Euclidean.
template <>
inline constexpr std::string_view geometry_name<geometry::Euclidean> = "euclidean";

}  // namespace soft_clustering
