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

/// From this K on, nothing may cost K² for each row, or K runs.
inline constexpr Index many_clusters = 32;

/// The cosines between columns of memberships, over the rows of this process. Among many clusters,
/// each is compared only with its nearest.
template <class T>
class Overlaps {
 public:
  Overlaps(const BlockScanner<T>& scanner, const Prototypes<T>& prototypes)
      : k_(prototypes.centers.rows()),
        partial_(Eigen::MatrixXd::Zero(k_ * (k_ < many_clusters ? k_ : 2), scanner.tasks(k_))) {
    if (k_ < many_clusters) return;
    Eigen::MatrixXd gaps = scanner.geometry().between(prototypes);
    gaps.diagonal().setConstant(std::numeric_limits<double>::max());
    for (Index j = 0; j < k_; ++j) neighbour_.push_back(place_of_least(column(gaps, j)));
  }

  /// The block's values are memberships, and are overwritten.
  void add(const typename BlockScanner<T>::Block& block) {
    const PanelSpan<T> u = block.view.values;
    double* sums = &partial_(0, block.task);
    for (Index i = 0; i < block.view.rows; ++i) {
      const T weight = block.step.row_weights[i];
      for (Index j = 0; weight != 1 && j < k_; ++j) {
        u(i, j) = weight > 0 ? u(i, j) * std::sqrt(weight) : 0;
      }
    }
    if (neighbour_.empty()) return simd::add_inner_products<T>(u, u, sums, k_);
    for (Index j = 0; j < k_; ++j) {
      simd::add_inner_products<T>(u.columns(j, 1), u.columns(j, 1), sums + j, k_);
      simd::add_inner_products<T>(u.columns(j, 1), u.columns(neighbour_[j], 1), sums + k_ + j, k_);
    }
  }

  double largest() const {
    const Eigen::VectorXd gram = partial_.rowwise().sum();
    double most = 0;
    const auto include = [&](double product, double left, double right) {
      if (product > 0) most = std::max(most, product / std::sqrt(left) / std::sqrt(right));
    };
    for (Index a = 0; a < k_; ++a) {
      if (!neighbour_.empty()) include(gram[k_ + a], gram[a], gram[neighbour_[a]]);
      for (Index b = 0; neighbour_.empty() && b < a; ++b) {
        include(gram[a * k_ + b], gram[a * k_ + a], gram[b * k_ + b]);
      }
    }
    return most;
  }

 private:
  Index k_;
  std::vector<Index> neighbour_;
  // For each task, K x K inner products, or else those of each column with itself and its
  // neighbour.
  Eigen::MatrixXd partial_;
};

/// In a pass of its own.
template <class T>
double largest_overlap(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                       const Prototypes<T>& prototypes) {
  Overlaps<T> overlaps(scanner, prototypes);
  scanner.scan(prototypes, [&](auto block) {
    block.step.want_memberships = true;
    step(block.step);
    overlaps.add(block);
  });
  return overlaps.largest();
}

}  // namespace soft_clustering::detail
