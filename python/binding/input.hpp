#pragma once

#include <memory>
#include <optional>
#include <soft_clustering/dissimilarity/inputs.hpp>
#include <soft_clustering/ensemble/partitions.hpp>

#include "arrays.hpp"

namespace binding {

/// What Python passed as X. The sources read its memory in place, and need no GIL.
struct Input {
  template <class Scalar>
  using Source = std::shared_ptr<const sc::MatrixSource<Scalar>>;

  const sc::MatrixSource<double>& matrix() const {
    if (!wide) sc::detail::refuse("this needs a matrix, and not a list of pairs or of clusterings");
    return *wide;
  }

  /// Returns use(source), where the source shows the matrix as Scalar.
  template <class Scalar>
  auto read_as(const auto& use) const {
    if constexpr (std::is_same_v<Scalar, float>) {
      if (narrow) return use(*narrow);
    }
    return sc::detail::with_source<Scalar>(
        matrix(), [&](const sc::MatrixSource<Scalar>& source) { return use(source); });
  }

  std::vector<nb::ndarray<nb::ro>> arrays{};  // kept alive for the sources
  Source<double> wide{};                      // null for a list
  Source<float> narrow{};                     // only for a table of float32
  std::optional<sc::PairList> pairs{};
  std::optional<sc::Partitions> partitions{};
};

}  // namespace binding
