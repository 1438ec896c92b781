#pragma once

#include <algorithm>
#include <cmath>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// Above this overlap, two centres act as one. Neighbours that merely touch have about 0.2.
inline constexpr double merged_overlap = 0.9;

/// A weight that has only just escaped a collapse still blurs the nearest two clusters. So once it
/// has to move, it moves on until the overlap is below this.
inline constexpr double distinct_overlap = 0.5;

/// The largest cosine between two columns of memberships, over the rows of this process.
template <class T>
double largest_overlap(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                       const Prototypes<T>& prototypes) {
  const Index k = prototypes.centers.rows();
  Eigen::MatrixXd partial = Eigen::MatrixXd::Zero(k * k, scanner.tasks(k));
  scanner.scan(prototypes, [&](auto block) {
    const PanelSpan<T> u = block.view.values;
    block.step.want_memberships = true;
    step(block.step);
    for (Index i = 0; i < block.view.rows; ++i) {
      const T weight = block.step.row_weights[i];
      for (Index j = 0; weight != 1 && j < k; ++j) u(i, j) *= std::sqrt(weight);
    }
    simd::add_inner_products<T>(u, u, &partial(0, block.task), k);
  });
  const Eigen::VectorXd gram = partial.rowwise().sum();
  double largest = 0;
  for (Index a = 0; a < k; ++a) {
    for (Index b = 0; b < a; ++b) {
      if (gram[a * k + b] <= 0) continue;
      largest = std::max(largest,
                         gram[a * k + b] / std::sqrt(gram[a * k + a]) / std::sqrt(gram[b * k + b]));
    }
  }
  return largest;
}

}  // namespace soft_clustering::detail
