// The geometries of directions: rows and centres lie on the unit sphere.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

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
    const double per_weight = 1 / std::max(weight, std::numeric_limits<double>::min());
    const auto mean = [&](Index f) { return sums[k * f + j] * per_weight; };
    double squares = 0;
    for (Index f = 0; f < d; ++f) squares += mean(f) * mean(f);
    const double length = std::sqrt(squares);
    if (length <= std::numeric_limits<T>::epsilon()) return true;
    for (Index f = 0; f < d; ++f) prototypes.centers(j, f) = static_cast<T>(mean(f) * (1 / length));
    return true;
  }
};

/// d_ij = 1 - r(x_i, z_j), with Pearson's r: only the shape of a row's profile counts. The centres
/// have mean 0 and length 1. A constant row is refused. A row with missing cells is standardised
/// over those present, and its distance is summed over them.
struct Correlation : Cosine {
  /// It has coordinates of its own, and takes missing cells.
  Traits traits() const {
    return {.takes_missing_cells = true,
            .own_coordinates = true,
            .is_euclidean = true,
            .rejection = "is constant, so it has no correlation with others"};
  }

  /// Takes each row's mean from it, and gives its cells the mean square 1 / d.
  template <class T>
  std::optional<Index> prepare(Rows<T> rows) const {
    if (detail::is_finite(rows.sum())) return detail::scale_to_unit_length<T>(rows, true);
    for (Index i = 0; i < rows.rows(); ++i) {
      if (!prepare_with_gaps<T>(rows, i)) return i;
    }
    return std::nullopt;
  }

  /// The sphere's best centre has no closed form if cells are missing. Filling those from the
  /// present centre gives a step that never raises the objective, and stays only at an optimum.
  template <class T>
  bool update(Index j, std::span<const double> sums, const TableSummary& table,
              Prototypes<T>& prototypes) const {
    const Index k = prototypes.centers.rows();
    const Index d = prototypes.centers.cols();
    if (std::ssize(sums) == n_sums(k, d, false)) return Cosine::update(j, sums, table, prototypes);
    const auto weight = [&](Index f) { return sums[k * (d + f) + j]; };
    double most = 0;
    for (Index f = 0; f < d; ++f) most = std::max(most, weight(f));
    if (most <= 0) return false;
    Matrix<T> mean(1, d);
    for (Index f = 0; f < d; ++f) {
      const double filled = sums[k * f + j] + (most - weight(f)) * prototypes.centers(j, f);
      mean(f) = static_cast<T>(filled / most);
    }
    if (!prepare<T>(detail::as_block(mean.data(), 1, d, 1))) prototypes.centers.row(j) = mean;
    return true;
  }

 private:
  /// Cells that are not finite stay as they are. Returns false if the others are constant.
  template <class T>
  static bool prepare_with_gaps(Rows<T>& rows, Index i) {
    std::vector<T> present;
    for (Index f = 0; f < rows.cols(); ++f) {
      if (detail::is_finite(rows(i, f))) present.push_back(rows(i, f));
    }
    const Index count = std::ssize(present);
    if (count == 0) return true;
    if (detail::scale_to_unit_length<T>(detail::as_block(present.data(), 1, count, 1), true)) {
      return false;
    }
    const T length = std::sqrt(static_cast<T>(count) / static_cast<T>(rows.cols()));
    for (Index f = 0, next = 0; f < rows.cols(); ++f) {
      if (detail::is_finite(rows(i, f))) rows(i, f) = length * present[next++];
    }
    return true;
  }
};

}  // namespace geometry

/// The name of geometry::Cosine.
template <>
inline constexpr std::string_view geometry_name<geometry::Cosine> = "cosine";

template <>
inline constexpr double detail::sparse_factor<geometry::Cosine> = 0.5;

/// The name of geometry::Correlation.
template <>
inline constexpr std::string_view geometry_name<geometry::Correlation> = "correlation";

}  // namespace soft_clustering
