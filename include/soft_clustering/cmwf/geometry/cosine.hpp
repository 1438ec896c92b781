// The geometries of directions: rows and centres lie on the unit sphere.
#pragma once

#include <cmath>

#include "soft_clustering/cmwf/geometry/euclidean.hpp"
#include "soft_clustering/points/unit_length.hpp"

namespace soft_clustering {
namespace detail {

template <class T>
struct Halve {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<T> values) {
    using V = simd::Pack<T, Bytes>;
    for (Index p = 0; p < values.count; ++p) {
      for (T* at = values.column(p, 0); at != values.column(p, values.cols); at += V::size) {
        (V::load(at) * T(0.5)).store(at);
      }
    }
  }
};

}  // namespace detail

namespace geometry {

/// d_ij = 1 - cos(x_i, z_j): only a row's direction counts. The centres have length 1. A row of
/// zeros and a missing cell are refused.
struct Cosine : MeanCenters {
  /// It has coordinates of its own.
  Traits traits() const {
    return {.own_coordinates = true,
            .is_euclidean = true,
            .rejection = "is all zeros, so it has no cosine to others"};
  }

  /// Scales each row to length 1.
  template <class T>
  std::optional<Index> prepare(Rows<T> rows) const {
    return detail::scale_to_unit_length<T>(rows, false);
  }

  /// The noise distance is a value of 1 - cos.
  double noise_cost(double distance) const { return distance; }

  /// Half the squared chord, which unlike 1 - ⟨x, z⟩ keeps its digits near a centre.
  template <class T>
  void measure(const Prototypes<T>& prototypes, const Block<T>& block) const {
    Euclidean().measure(prototypes, block);
    detail::simd::dispatch<detail::Halve<T>>(block.values);
  }

  /// The direction of the weighted sum. If the rows cancel, any is as good, and the centre stays.
  template <class T>
  bool update(Index j, std::span<const double> sums, const TableSummary& /*table*/,
              Prototypes<T>& prototypes) const {
    const Index k = prototypes.centers.rows();
    const Index d = prototypes.centers.cols();
    const double weight = sums[k * d + j];
    if (weight <= 0) return false;
    const auto mean = [&](Index f) { return sums[k * f + j] / weight; };
    double squares = 0;
    for (Index f = 0; f < d; ++f) squares += mean(f) * mean(f);
    const double length = std::sqrt(squares);
    for (Index f = 0; length > std::numeric_limits<T>::epsilon() && f < d; ++f) {
      prototypes.centers(j, f) = static_cast<T>(mean(f) / length);
    }
    return true;
  }
};

/// d_ij = 1 - r(x_i, z_j), with Pearson's r: only the shape of a row's profile counts. The centres
/// have mean 0 and length 1. A constant row and a missing cell are refused.
struct Correlation : Cosine {
  /// It has coordinates of its own.
  Traits traits() const {
    return {.own_coordinates = true,
            .is_euclidean = true,
            .rejection = "is constant, so it has no correlation with others"};
  }

  /// Takes each row's mean from it, and scales it to length 1.
  template <class T>
  std::optional<Index> prepare(Rows<T> rows) const {
    return detail::scale_to_unit_length<T>(rows, true);
  }
};

}  // namespace geometry

/// The name of geometry::Cosine.
template <>
inline constexpr std::string_view geometry_name<geometry::Cosine> = "cosine";

/// The name of geometry::Correlation.
template <>
inline constexpr std::string_view geometry_name<geometry::Correlation> = "correlation";

}  // namespace soft_clustering
