#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// Above this overlap, two centres act as one. Neighbours that merely touch have about 0.2.
inline constexpr double merged_overlap = 0.9;

/// A weight that has only just escaped a collapse still blurs the nearest two clusters. So once it
/// has to move, it moves on until the overlap is below this.
inline constexpr double distinct_overlap = 0.5;

/// From this K on, nothing may cost K² for each row, or K runs.
inline constexpr Index many_clusters = 32;

/// The largest cosine between two columns of memberships, over the rows of this process. Among many
/// clusters, each is compared only with its nearest.
template <class T>
double largest_overlap(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                       const Prototypes<T>& prototypes) {
  const Index k = prototypes.centers.rows();
  std::vector<Index> neighbour;
  if (k >= many_clusters) {
    Eigen::MatrixXd gaps = scanner.geometry().between(prototypes);
    gaps.diagonal().setConstant(std::numeric_limits<double>::max());
    for (Index j = 0; j < k; ++j) neighbour.push_back(place_of_least(column(gaps, j)));
  }
  // K x K inner products, or else those of each column with itself and with its neighbour.
  Eigen::MatrixXd partial =
      Eigen::MatrixXd::Zero(k * (neighbour.empty() ? k : 2), scanner.tasks(k));
  scanner.scan(prototypes, [&](auto block) {
    const PanelSpan<T> u = block.view.values;
    double* sums = &partial(0, block.task);
    block.step.want_memberships = true;
    step(block.step);
    for (Index i = 0; i < block.view.rows; ++i) {
      const T weight = block.step.row_weights[i];
      for (Index j = 0; weight != 1 && j < k; ++j)
        u(i, j) = weight > 0 ? u(i, j) * std::sqrt(weight) : 0;
    }
    if (neighbour.empty()) return simd::add_inner_products<T>(u, u, sums, k);
    for (Index j = 0; j < k; ++j) {
      simd::add_inner_products<T>(u.columns(j, 1), u.columns(j, 1), sums + j, k);
      simd::add_inner_products<T>(u.columns(j, 1), u.columns(neighbour[j], 1), sums + k + j, k);
    }
  });
  const Eigen::VectorXd gram = partial.rowwise().sum();
  double largest = 0;
  const auto include = [&](double product, double left, double right) {
    if (product > 0) largest = std::max(largest, product / std::sqrt(left) / std::sqrt(right));
  };
  for (Index a = 0; a < k; ++a) {
    if (!neighbour.empty()) include(gram[k + a], gram[a], gram[neighbour[a]]);
    for (Index b = 0; neighbour.empty() && b < a; ++b) {
      include(gram[a * k + b], gram[a * k + a], gram[b * k + b]);
    }
  }
  return largest;
}

}  // namespace soft_clustering::detail
