// The one outlier score. An object's distance from its cluster is compared with the distances in
// the dense half of that cluster, because up to a third of the rest may be noise.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/core/quantile.hpp"

namespace soft_clustering::detail {

/// An object whose typicality is below this is an outlier.
inline constexpr double outlier_threshold = 0.5;

/// How many times the median distance makes an outlier. `ratios` are distances over their medians.
/// The less they vary in the dense half, as in many dimensions, the smaller an excess is telling.
inline double outlier_tolerance(std::vector<double> ratios) {
  constexpr double densest = 0.1;  // the quantile that the median is compared with
  constexpr double least = 1.5,
                   most = 12;  // real clusters have wider parts; noise is not far sparser
  // So many spreads of that size lie between the median and an outlier. A few objects have no long
  // tail.
  constexpr double most_spreads = 6.5, objects_per_spread = 5;
  const double spreads =
      std::min(static_cast<double>(ratios.size()) / objects_per_spread, most_spreads);
  const double low = select_quantile(ratios, densest);
  return low > 0 ? std::clamp(std::pow(low, -spreads), least, most) : most;
}

/// From 1 at the median distance and below, through 1/2 at `tolerance` times that, towards 0.
inline double typicality(double ratio, double tolerance) {
  constexpr double steepness = 12;  // three quarters of the way to an outlier, it is still 0.95
  constexpr double farthest = 1e6;  // in tolerances; the power is still finite
  return 1 / (1 + std::pow(std::min(ratio / tolerance, farthest), steepness / std::log(tolerance)));
}

/// What the score needs of some references, to judge any object by its nearest ones.
struct OutlierScores {
  static constexpr Index n_neighbours = 8;  // their mean distance then varies little by chance

  std::vector<double> typicality{};  // of each reference; none if the fit had no dissimilarities
  std::vector<double> radii{};       // its cluster's median distance; 0 for a copy and for a stray
  double tolerance = 2;              // see outlier_tolerance
};

}  // namespace soft_clustering::detail
