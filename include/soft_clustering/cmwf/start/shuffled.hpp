#pragma once

#include <utility>

#include "soft_clustering/cmwf/geometry/block_geometry.hpp"
#include "soft_clustering/cmwf/start/sample.hpp"

namespace soft_clustering::detail {

/// Noise with the sample's own values: each column in an order of its own.
template <class T>
Sample<T> shuffled(const Points<T>& sample, const BlockGeometry<T>& geometry, Random& random) {
  Matrix<T> rows = converted<T>(
      gather_rows(sample.source(), sample.range(), draw_rows(sample, sample.rows(), random)));
  for (Index f = 0; f < rows.cols(); ++f) {
    for (Index i = rows.rows() - 1; i > 0; --i) std::swap(rows(i, f), rows(random.below(i + 1), f));
  }
  geometry.project(rows);
  return {sample, std::move(rows), {}};
}

}  // namespace soft_clustering::detail
