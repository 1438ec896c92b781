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
        within_(Eigen::VectorXd::Zero(n_clusters)),
        sizes_(within_) {
    for (Index j = 0; j < labels_.size(); ++j) to_cluster_.col(labels_[j]) += squares.col(j);
    for (Index i = 0; i < labels_.size(); ++i) {
      within_[labels_[i]] += to_cluster_(i, labels_[i]);
      sizes_[labels_[i]] += 1;
    }
  }

  const Labels& labels() const { return labels_; }
  double scatter() const { return within_.cwiseQuotient(sizes_.cwiseMax(1)).sum(); }

  /// Hartigan's method: moves single objects for as long as that lowers the scatter.
  HardPartition& polish() {
    for (int pass = 0, moves = 1; pass < 50 && moves > 0; ++pass) {
      moves = 0;
      for (Index i = 0; i < labels_.size(); ++i) moves += move_if_better(i) ? 1 : 0;
    }
    return *this;
  }

 private:
  /// The change in cluster k's scatter if object i joins (1) or leaves (-1).
  double change(Index i, Index k, double sign) const {
    return (within_[k] + 2 * sign * to_cluster_(i, k)) / (sizes_[k] + sign) -
           within_[k] / std::max(sizes_[k], 1.0);
  }

  bool move_if_better(Index i) {
    const int from = labels_[i];
    if (sizes_[from] == 1) return false;
    int to = from;
    double cheapest = -change(i, from, -1) - 1e-12 * (1 + within_[from] / sizes_[from]);
    for (int k = 0; k < sizes_.size(); ++k) {
      const double cost = change(i, k, 1);
      if (k != from && cost < cheapest) std::tie(to, cheapest) = std::pair(k, cost);
    }
    if (to == from) return false;
    for (const auto& [k, sign] : {std::pair(from, -1.0), std::pair(to, 1.0)}) {
      within_[k] += 2 * sign * to_cluster_(i, k);
      sizes_[k] += sign;
      to_cluster_.col(k) += sign * squares_->col(i);
    }
    labels_[i] = to;
    return true;
  }

  const Eigen::MatrixXd* squares_;
  Labels labels_;
  Eigen::MatrixXd to_cluster_;  // n x K: Σ_{j∈k} d_ij²
  Eigen::VectorXd within_, sizes_;
};

/// Each object with its nearest of K medoids, found greedily and then by swaps.
inline Labels medoid_labels(const Eigen::MatrixXd& squares, Index n_clusters, Random& random) {
  const CostColumns costs = [&](const std::vector<Index>& candidates) {
    Eigen::MatrixXd columns(squares.rows(), std::ssize(candidates));
    for (Index c = 0; c < columns.cols(); ++c) columns.col(c) = squares.col(candidates[c]);
    return columns;
  };
  Eigen::MatrixXd current =
      costs(greedy_seeds(Eigen::VectorXd::Ones(squares.rows()), n_clusters, costs, random));
  for (Index round = 0; round < 3 * n_clusters; ++round) {
    const Swap swap = best_swap(Service(current), 10 + n_clusters, costs, random);
    if (swap.change >= 0) break;
    current.col(swap.center) = squares.col(swap.object);
  }
  return row_argmax<double>(-current);
}

inline Labels best_hard_partition(const Eigen::MatrixXd& squares, Index n_clusters,
                                  Random& random) {
  Labels best;
  double least = std::numeric_limits<double>::max();
  for (int attempt = 0; attempt < 4; ++attempt) {
    HardPartition partition(squares, medoid_labels(squares, n_clusters, random), n_clusters);
    if (partition.polish().scatter() < least) {
      least = partition.scatter();
      best = partition.labels();
    }
  }
  return best;
}

}  // namespace soft_clustering::detail
