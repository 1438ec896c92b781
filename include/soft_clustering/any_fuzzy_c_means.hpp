// C-means for programs that let their users choose the weight and the geometry.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "soft_clustering/cmwf/any_model.hpp"
#include "soft_clustering/cmwf_fuzzy_c_means.hpp"

namespace soft_clustering {

/// One type for every weight and geometry, with the same results and speed as each.
template <class Scalar = double>
using AnyFuzzyCMeans = CMWFFuzzyCMeans<AnyWeight, Scalar, AnyGeometry>;

/// A weight and a geometry, by name.
struct CMWFChoice {
  std::string weight = "g1";                  ///< one of AnyWeight::names
  std::optional<double> m = std::nullopt;     ///< for g1 and g3
  std::optional<double> beta = std::nullopt;  ///< for g6 and g7
  std::string geometry = "euclidean";         ///< one of AnyGeometry::names
};

/// With `m` or `beta` this is the textbook method. Without, the weight adapts and outliers are set
/// aside.
/// @throws std::invalid_argument for an unknown name, or a bad parameter or option.
template <class Scalar = double>
AnyFuzzyCMeans<Scalar> make_fuzzy_c_means(CMWFOptions options, const CMWFChoice& choice = {}) {
  const AnyWeight weight = AnyWeight::named(choice.weight, choice.m, choice.beta);
  const AnyGeometry geometry = AnyGeometry::named(choice.geometry);
  if (choice.m || choice.beta) return {std::move(options), weight, geometry};
  return {options, Adaptive(weight), geometry};
}

}  // namespace soft_clustering
