#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/quantile.hpp"

namespace soft_clustering::detail {

/// How far an object may be from a near neighbour, judged from how far all objects are.
struct Isolation {
  static constexpr double crowded = 0.25, ordinary = 0.8;  // quantiles; a fifth may be outliers
  static constexpr double least_tolerance = 1.25, most_tolerance = 3;  // as Gaussian tails need

  explicit Isolation(std::vector<double> distances) : reach(select_quantile(distances, ordinary)) {
    // In many dimensions the distances to neighbours vary little, and a smaller excess is telling.
    if (const double low = select_quantile(distances, crowded); low > 0)
      tolerance = std::clamp(reach / low * reach / low, least_tolerance, most_tolerance);
  }

  double fence() const { return reach * tolerance; }

  double reach;                       // the ordinary distance
  double tolerance = most_tolerance;  // how many times that is still no surprise
};

}  // namespace soft_clustering::detail
