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
  Eigen::MatrixXd strips = Eigen::MatrixXd::Zero(8, strip_count(objects));  // a cache line apart
  scan_triangle(objects, threads, [&](TriangleTile& tile) {
    double* values = tile.values.data();
    const auto measure = [&] {
      return simd::dispatch<simd::MeasureExtent<double>>(values, tile.values.size());
    };
    auto extent = measure();
    if (!extent.finite) {
      strips(1, tile.strip) += std::count_if(values, values + tile.values.size(), is_nan<double>);
      std::replace_if(values, values + tile.values.size(), is_nan<double>, 0.0);
      extent = measure();
    }
    strips(0, tile.strip) = std::max(strips(0, tile.strip), extent.highest);
  });
  return {strips.row(0).maxCoeff(), strips.row(1).sum()};
}

inline PairList known_pairs(const Objects& objects) {
  PairList list{objects.size()};
  scan_triangle(objects, Threads(1), [&](const TriangleTile& tile) {
    for (Index j = tile.col; j < tile.col + tile.values.cols(); ++j) {
      for (Index i = tile.row; i < std::min(j, tile.row + Objects::height); ++i) {
        const double& d = tile.values(i - tile.row, j - tile.col);
        if (!is_nan(d)) list.pairs.push_back({i, j, d});
      }
    }
  });
  return list;
}

}  // namespace soft_clustering::detail
