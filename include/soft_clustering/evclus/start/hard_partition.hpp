// The start of EVCLUS: k-means on a small matrix of squared dissimilarities, metric or not.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/core/seeding.hpp"

namespace soft_clustering::detail {

/// A partition, and Σ_k (Σ_{i,j∈k} d_ij²) / n_k: for points, twice the k-means objective.
class HardPartition {
 public:
  HardPartition(const Eigen::MatrixXd& squares, Labels labels, Index n_clusters)
      : squares_(&squares),
        labels_(std::move(labels)),
        to_cluster_(Eigen::MatrixXd::Zero(squares.rows(), n_clusters)),
        within_(n_clusters),
        sizes_(n_clusters) {
    for (Index j = 0; j < labels_.size(); ++j)
      add_scaled(column(to_cluster_, labels_[j]), 1, column(squares, j));
    for (Index i = 0; i < labels_.size(); ++i) {
      within_[labels_[i]] += to_cluster_(i, labels_[i]);
      sizes_[labels_[i]] += 1;
    }
  }

  const Labels& labels() const { return labels_; }

  double scatter() const {
    double total = 0;
    for (Index k = 0; k < std::ssize(sizes_); ++k) total += scatter_of(k);
    return total;
  }

  /// Hartigan's method: moves single objects for as long as that lowers the scatter.
  HardPartition& polish() {
    constexpr int most_passes = 50;  // later moves are too few to matter to a start
    for (int pass = 0, moves = 1; pass < most_passes && moves > 0; ++pass) {
      moves = 0;
      for (Index i = 0; i < labels_.size(); ++i) moves += move_if_better(i) ? 1 : 0;
    }
    return *this;
  }

 private:
  double scatter_of(Index k) const { return within_[k] / std::max(sizes_[k], 1.0); }

  /// The change in cluster k's scatter if object i joins (1) or leaves (-1).
  double change(Index i, Index k, double sign) const {
    return (within_[k] + 2 * sign * to_cluster_(i, k)) / (sizes_[k] + sign) - scatter_of(k);
  }

  bool move_if_better(Index i) {
    const int from = labels_[i];
    if (sizes_[from] == 1) return false;
    int to = from;
    constexpr double rounding = 1e-12;
    double cheapest = -change(i, from, -1) - rounding * (1 + within_[from] / sizes_[from]);
    for (int k = 0; k < std::ssize(sizes_); ++k) {
      const double cost = change(i, k, 1);
      if (k != from && cost < cheapest) std::tie(to, cheapest) = std::pair(k, cost);
    }
    if (to == from) return false;
    for (const auto& [k, sign] : {std::pair(from, -1.0), std::pair(to, 1.0)}) {
      within_[k] += 2 * sign * to_cluster_(i, k);
      sizes_[k] += sign;
      add_scaled(column(to_cluster_, k), sign, column(*squares_, i));
    }
    labels_[i] = to;
    return true;
  }

  const Eigen::MatrixXd* squares_;
  Labels labels_;
  Eigen::MatrixXd to_cluster_;  // n x K: Σ_{j∈k} d_ij²
  std::vector<double> within_, sizes_;
};

/// Each object with its nearest of K medoids, found greedily and then by swaps.
inline Labels medoid_labels(const Eigen::MatrixXd& squares, Index n_clusters, Random& random) {
  const CostColumns costs = [&](const std::vector<Index>& candidates) {
    return take_columns(squares, candidates);
  };
  Eigen::MatrixXd current =
      costs(greedy_seeds(std::vector<double>(squares.rows(), 1), n_clusters, costs, random));
  const Index most_swaps = 3 * n_clusters;  // few medoids need to move twice
  const Index trials = 10 + n_clusters;     // so that one falls in each badly served cluster
  for (Index round = 0; round < most_swaps; ++round) {
    const Swap swap = best_swap(Service(current), trials, costs, random);
    if (swap.change >= 0) break;
    std::copy_n(&squares(0, swap.object), squares.rows(), &current(0, swap.center));
  }
  return Service(current).nearest;
}

inline Labels best_hard_partition(const Eigen::MatrixXd& squares, Index n_clusters,
                                  Random& random) {
  Labels best;
  double least = std::numeric_limits<double>::max();
  constexpr int attempts = 4;  // swaps alone still miss a cluster now and then
  for (int attempt = 0; attempt < attempts; ++attempt) {
    HardPartition partition(squares, medoid_labels(squares, n_clusters, random), n_clusters);
    if (partition.polish().scatter() < least) {
      least = partition.scatter();
      best = partition.labels();
    }
  }
  return best;
}

}  // namespace soft_clustering::detail
