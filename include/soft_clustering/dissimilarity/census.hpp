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
      unknown[tile.strip] += std::count_if(values.begin(), values.end(), is_nan<double>);
      std::replace_if(values.begin(), values.end(), is_nan<double>, 0.0);
      extent = measure();
    }
    if (extent.highest > largest[tile.strip]) largest[tile.strip] = extent.highest;
  });
  return {largest_of(largest), sum(unknown)};
}

inline PairList known_pairs(const Objects& objects) {
  PairList list{objects.size()};
  scan_triangle(objects, Threads(1), [&](const TriangleTile& tile) {
    for (Index j = tile.col; j < tile.col + tile.values.cols; ++j) {
      for (Index i = tile.row; i < std::min(j, tile.row + Objects::height); ++i) {
        const double& d = tile.values(i - tile.row, j - tile.col);
        if (!is_nan(d)) list.pairs.push_back({i, j, d});
      }
    }
  });
  return list;
}

}  // namespace soft_clustering::detail
