#pragma once

#include "soft_clustering/cmwf/geometry/mean_centers.hpp"

namespace soft_clustering {
namespace geometry {

/// d_ij = ‖x_i - z_j‖²: round clusters. With missing cells, the sum runs over those present.
struct Euclidean : MeanCenters {
  /// It takes missing cells.
  Traits traits() const { return {.takes_missing_cells = true}; }

  /// Fills Block::values with the distances.
  template <class T>
  void measure(const Prototypes<T>& prototypes, const Block<T>& block) const {
    namespace simd = detail::simd;
    const simd::Factors<T> centers{prototypes.centers.data(), prototypes.centers.rows(), 1};
    if (block.masked) {
      simd::combine<simd::SquaredDifference<true>>(block.x, centers, block.values);
    } else {
      simd::combine<simd::SquaredDifference<>>(block.x, centers, block.values);
    }
  }
};

}  // namespace geometry

/// The name of geometry::Euclidean.
template <>
inline constexpr std::string_view geometry_name<geometry::Euclidean> = "euclidean";

}  // namespace soft_clustering
