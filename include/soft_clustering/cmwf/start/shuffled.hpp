#pragma once

#include <utility>

#include "soft_clustering/cmwf/passes/assign.hpp"
#include "soft_clustering/cmwf/start/sample.hpp"

namespace soft_clustering::detail {

/// Noise with the values of `count` of the sample's rows: each column in an order of its own.
template <class T>
Sample<T> shuffled(const BlockScanner<T>& scanner, Index count, Random& random) {
  const Points<T>& sample = scanner.points();
  Matrix<T> rows =
      converted<T>(gather_rows(sample.source(), sample.range(), draw_rows(sample, count, random)));
  for (Index f = 0; f < rows.cols(); ++f) {
    for (Index i = rows.rows() - 1; i > 0; --i) std::swap(rows(i, f), rows(random.below(i + 1), f));
  }
  scanner.geometry().project(rows);
  return {sample, std::move(rows), {}};
}

/// The share of the rows that are confident of their cluster.
template <class T>
double confident_share(BlockScanner<T>& sample, const MembershipStep<T>& step,
                       const Prototypes<T>& prototypes) {
  constexpr T confident = T(0.7);  // the usual cut for a cluster's core
  const Matrix<T> u = assign_points(sample, step, prototypes).memberships;
  return static_cast<double>(std::count_if(u.data(), u.data() + u.size(),
                                           [](T value) { return value > confident; })) /
         static_cast<double>(u.rows());
}

}  // namespace soft_clustering::detail
