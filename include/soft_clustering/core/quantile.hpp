#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering::detail {

/// The value that a share of the others lie below, or 0 if there are none. It reorders them.
inline double select_quantile(std::span<double> values, double share) {
  if (values.empty()) return 0;
  const auto place =
      values.begin() + static_cast<Index>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

inline double quantile(std::vector<double> values, double share) {
  return select_quantile(values, share);
}

/// Between the two nearest values, as in R and NumPy. There must be some, and it reorders them.
inline double interpolated_quantile(std::span<double> values, double share) {
  const double place = share * static_cast<double>(values.size() - 1);
  const double below = select_quantile(values, share);
  const auto above = values.subspan(static_cast<std::size_t>(place) + 1);
  return above.empty() ? below
                       : std::lerp(below, std::ranges::min(above), place - std::floor(place));
}

/// As quantile(), for values with weights, each as a pair.
inline double weighted_quantile(std::vector<std::pair<double, double>> values, double share) {
  std::sort(values.begin(), values.end());
  double wanted = 0;
  for (const auto& [value, weight] : values) wanted += share * weight;
  for (const auto& [value, weight] : values) {
    wanted -= weight;
    if (wanted <= 0) return value;
  }
  return 0;
}

}  // namespace soft_clustering::detail
