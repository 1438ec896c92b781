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
    constexpr bool by_products = sizeof(T) == 8;  // they would leave a float too few digits
    const bool wide = !block.masked && is_wide(block.x.cols, block.values.cols);
    if (block.lone) {
      detail::lone_row_distances(block.x, prototypes.centers, block.masked, wide && by_products,
                                 block.values);
    } else if (wide) {
      detail::wide_distances<by_products>(block.x, prototypes.centers, block.values);
    } else if (block.masked) {
      by_differences<true>(prototypes.centers, block);
    } else {
      by_differences<false>(prototypes.centers, block);
    }
  }

 private:
  template <bool Masked, class T>
  static void by_differences(const Matrix<T>& centers, const Block<T>& block) {
    namespace simd = detail::simd;
    simd::combine<simd::SquaredDifference<Masked>>(
        block.x, simd::Factors<T>{centers.data(), centers.rows(), 1}, block.values);
  }

  /// Otherwise the tiles cost more to set up than they save.
  static bool is_wide(Index d, Index k) { return d >= 32 && k >= 12 && d * k >= 4096; }
};

}  // namespace geometry

/// The name of geometry::Euclidean.
template <>
inline constexpr std::string_view geometry_name<geometry::Euclidean> = "euclidean";

}  // namespace soft_clustering
