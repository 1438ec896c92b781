#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/dissimilarity/typicality.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"
#include "soft_clustering/evclus/start/hard_partition.hpp"

namespace soft_clustering::detail {

/// How many objects are enough to find a start and a scaling.
inline Index pilot_size(Index n_clusters) {
  constexpr Index least = 500, per_cluster = 25;
  return std::max(least, per_cluster * n_clusters);
}

/// All pairs of at most about a thousand objects, on which a fit finds its start.
class DensePilot {
 public:
  DensePilot(const Objects& objects, Index n_clusters, const Threads& threads)
      : n_clusters_(n_clusters),
        d_(square_matrix(objects, threads)),
        largest_(objects.allows_unknown() ? guess_unknown(d_) : largest_of(entries(d_))),
        inliers_(find_inliers()),
        squares_(inliers_.size(), inliers_.size()) {
    require_usable_range(largest_);
    for (Index j = 0; j < squares_.cols(); ++j) {
      for (Index i = 0; i < squares_.rows(); ++i) squares_(i, j) = d_(inliers_[i], inliers_[j]);
    }
    const double per_length = 1 / std::max(largest_of(entries(squares_)), least_length);
    for (double& entry : entries(squares_)) entry = (entry * per_length) * (entry * per_length);
  }

  double largest() const { return largest_; }
  const Eigen::MatrixXd& dissimilarities() const { return d_; }

  /// -1 for an outlier, of which nothing is assumed.
  Labels partition(Random& random) const {
    const Labels found = best_hard_partition(squares_, n_clusters_, random);
    Labels labels = Labels::Constant(d_.rows(), -1);
    for (Index i = 0; i < found.size(); ++i) labels[inliers_[i]] = found[i];
    return labels;
  }

 private:
  static constexpr double least_length = 1e-300;

  /// Gives each unknown pair its shortest detour over a third object. Returns the largest known d.
  static double guess_unknown(Eigen::MatrixXd& d) {
    double largest = 0;
    std::vector<Index> unknown;
    for (Index e = 0; e < d.size(); ++e) {
      if (is_nan(d(e))) unknown.push_back(e);
      largest = is_nan(d(e)) ? largest : std::max(largest, d(e));
    }
    for (const Index e : unknown) d(e) = largest;
    for (const Index e : unknown) {
      const Index i = e % d.rows();
      const Index j = e / d.rows();
      for (Index k = 0; i < j && k < d.rows(); ++k)
        d(j, i) = d(e) = std::min(d(e), d(k, i) + d(k, j));
    }
    return largest;
  }

  /// An outlier's near neighbours are unusually far, and not much nearer than the other objects.
  /// The second test spares a cluster that is merely wider than the rest.
  std::vector<Index> find_inliers() const {
    const Index n = d_.rows();
    constexpr Index most_rank = 3, cluster_per_rank = 10;  // a group of up to three is no cluster
    constexpr double aloof = 0.3;                          // of the mean dissimilarity
    const Index rank = std::min(n / (cluster_per_rank * n_clusters_), most_rank);
    if (rank == 0) return all_indices(n);
    std::vector<double> isolation(n);
    for (Index j = 0; j < n; ++j) {
      double nearest[most_rank + 1] = {};  // the object itself comes first
      std::partial_sort_copy(&d_(0, j), &d_(0, j) + n, nearest, nearest + rank + 1);
      isolation[j] = nearest[rank];
    }
    const double median = quantile(isolation, 0.5);
    if (median == 0) return all_indices(n);
    std::vector<double> ratios = isolation;
    multiply(ratios, 1 / median);
    const double tolerance = outlier_tolerance(ratios);
    std::vector<Index> inliers;
    for (Index j = 0; j < n; ++j) {
      if (ratios[j] <= tolerance || isolation[j] <= aloof * sum(column(d_, j)) / n)
        inliers.push_back(j);
    }
    return inliers;
  }

  Index n_clusters_;
  Eigen::MatrixXd d_;
  double largest_;
  std::vector<Index> inliers_;
  Eigen::MatrixXd squares_;  // among the inliers, at most 1
};

}  // namespace soft_clustering::detail
