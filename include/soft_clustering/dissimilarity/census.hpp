// Which pairs of a set are known.
#pragma once

#include <algorithm>

#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/simd/scans.hpp"

namespace soft_clustering::detail {

struct PairCensus {
  double largest, unknown;
};

inline PairCensus take_census(const Objects& objects, const Threads& threads) {
  std::vector<double> largest(strip_count(objects)), unknown = largest;
  scan_triangle(objects, threads, [&](const TriangleTile& tile) {
    const std::span<double> values = tile.entries();
    const auto measure = [&] {
      return simd::dispatch<simd::MeasureExtent<double>>(values.data(), std::ssize(values));
    };
    auto extent = measure();
    if (!extent.finite) {
      unknown[tile.strip] += static_cast<double>(clear_unknown(tile.entries()).size());
      extent = measure();
    }
    if (extent.highest > largest[tile.strip]) largest[tile.strip] = extent.highest;
  });
  return {largest_of(largest), sum(unknown)};
}

/// The pairs that are known, or else those that are not, with a dissimilarity of 0.
inline PairList list_pairs(const Objects& objects, bool known = true) {
  PairList list{objects.size()};
  scan_triangle(objects, Threads(1), [&](const TriangleTile& tile) {
    for (Index j = tile.col; j < tile.col + tile.values.cols; ++j) {
      for (Index i = tile.row; i < std::min(j, tile.row + Objects::height); ++i) {
        const double& d = tile.values(i - tile.row, j - tile.col);
        if (is_nan(d) != known) list.pairs.push_back({i, j, known ? d : 0});
      }
    }
  });
  return list;
}

}  // namespace soft_clustering::detail
