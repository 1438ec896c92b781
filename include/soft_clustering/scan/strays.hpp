// The few far objects that would decide every mean of dissimilarities.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/core/random.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"

namespace soft_clustering::detail {

/// At most `count` of the objects, from all along their order.
inline std::unique_ptr<Objects> some_of(const Objects& objects, Index count) {
  return objects.part(Random(0).spread_sample(objects.size(), count));
}

/// The dissimilarity that this share of the known pairs do not exceed, copies aside; 0 if none.
inline double pair_quantile(const Objects& objects, double share) {
  std::vector<double> apart;
  scan_triangle(objects, Threads(1), [&](const TriangleTile& tile) {
    for (const double& d : tile.entries()) {
      if (!is_nan(d) && d > 0) apart.push_back(d);
    }
  });
  return select_quantile(apart, share);
}

/// Those of `objects` that have at most `company` of the `others` within `reach`. An unknown pair
/// may be within it.
inline std::vector<Index> lonely(const Objects& objects, const Objects& others, double reach,
                                 Index company) {
  std::vector<Index> found;
  scan_strips(objects, others, 1, Threads(1), [&](Index /*task*/, Index row, PanelSpan<double> d) {
    for (Index i = row; i < std::min(objects.size(), row + Objects::height); ++i) {
      Index close = 0;
      for (Index j = 0; j < d.cols && close <= company; ++j)
        close += is_nan(d(i - row, j)) || d(i - row, j) <= reach ? 1 : 0;
      if (close <= company) found.push_back(i);
    }
  });
  return found;
}

/// A stray is farther from all but a handful of others than nearly any two objects are apart.
inline std::vector<Index> all_but_strays(const Objects& sample) {
  constexpr Index n_probes = 64;        // enough for a quantile, and to clear most objects at once
  constexpr double nearly_any = 0.9;    // a group of a twentieth has a tenth of the pairs
  constexpr double pairs_of_stray = 3;  // over n: its share of the pairs, with a margin
  const auto n = static_cast<double>(sample.size());
  const double handful = std::ceil(std::sqrt(n) / 4);  // 5 of 300, itself included
  const auto probes = some_of(sample, n_probes);
  const double reach =
      pair_quantile(*probes, std::clamp(1 - pairs_of_stray * handful / n, 0.5, nearly_any));
  const auto company = static_cast<Index>(std::min(handful, n / 10));

  const std::vector<Index> suspects = lonely(sample, *probes, reach, company);
  std::vector<Index> kept = all_indices(sample.size());
  if (reach == 0 || suspects.empty()) return kept;
  for (const Index s : lonely(*sample.part(suspects), sample, reach, company))
    kept[suspects[s]] = -1;
  std::erase(kept, -1);
  return kept;
}

}  // namespace soft_clustering::detail
