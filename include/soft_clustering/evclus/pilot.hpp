#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "soft_clustering/dissimilarity/matrix_objects.hpp"
#include "soft_clustering/evclus/dense_stress.hpp"
#include "soft_clustering/evclus/hard_partition.hpp"

namespace soft_clustering::detail {

/// Reorders `values`, of which there must be some.
inline double quantile(std::vector<double>& values, double fraction) {
  const auto place =
      values.begin() + static_cast<Index>(fraction * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// How many objects are enough to find a start and a scaling.
inline Index pilot_size(Index n_clusters) {
  return std::max<Index>(500, 25 * n_clusters);
}

/// The pairs on which a fit finds its start and chooses its scaling.
class Pilot {
 public:
  virtual ~Pilot() = default;

  virtual double largest() const = 0;

  /// A sample of the positive dissimilarities, without those of outliers.
  virtual std::vector<double> typical() const = 0;

  /// -1 for an object of which nothing is assumed.
  virtual Labels partition(Random& random) const = 0;

  /// The labels of the objects that scatter() and stress() are about.
  virtual Labels judged_part(const Labels& labels) const { return labels; }

  /// Σ_k (Σ_{i,j∈k} d_ij²) / n_k without the outliers, in some unit.
  virtual double scatter(const Labels& labels) const = 0;

  /// On one thread.
  virtual std::unique_ptr<Stress> stress(const Scale& scale) const = 0;
};

/// All pairs of at most about a thousand objects.
class DensePilot : public Pilot {
 public:
  DensePilot(const Objects& objects, Index n_clusters, const Threads& threads)
      : n_clusters_(n_clusters),
        d_(square_matrix(objects, threads)),
        largest_(largest_of(entries(d_))),
        inliers_(find_inliers()),
        squares_(inliers_.size(), inliers_.size()) {
    if (!is_finite(largest_)) refuse("the dissimilarities are too large for double");
    for (Index j = 0; j < squares_.cols(); ++j) {
      for (Index i = 0; i < squares_.rows(); ++i) squares_(i, j) = d_(inliers_[i], inliers_[j]);
    }
    const double per_length = 1 / std::max(largest_of(entries(squares_)), 1e-300);
    for (double& entry : entries(squares_)) entry = (entry * per_length) * (entry * per_length);
  }

  double largest() const override { return largest_; }

  std::vector<double> typical() const override {
    std::vector<double> values;
    const auto n = std::ssize(inliers_);
    const Index step = 1 + n * n / 20000;
    for (Index j = 0; j < n; ++j) {
      for (Index i = j % step; i < j; i += step) {
        if (d_(inliers_[i], inliers_[j]) > 0) values.push_back(d_(inliers_[i], inliers_[j]));
      }
    }
    return values;
  }

  Labels partition(Random& random) const override {
    const Labels found = best_hard_partition(squares_, n_clusters_, random);
    Labels labels = Labels::Constant(d_.rows(), -1);
    for (Index i = 0; i < found.size(); ++i) labels[inliers_[i]] = found[i];
    return labels;
  }

  double scatter(const Labels& labels) const override {
    Labels kept(squares_.rows());
    for (Index i = 0; i < kept.size(); ++i) kept[i] = labels[inliers_[i]];
    return HardPartition(squares_, kept, n_clusters_).scatter();
  }

  std::unique_ptr<Stress> stress(const Scale& scale) const override {
    return std::make_unique<DenseStress>(MatrixObjects(StridedSource<double>(d_), false), scale,
                                         Threads(1));
  }

 private:
  /// An outlier's near neighbours are unusually far, and not much nearer than the other objects.
  /// The second test spares a cluster that is merely wider than the rest.
  std::vector<Index> find_inliers() const {
    const Index n = d_.rows();
    const Index rank = std::min<Index>(n / (10 * n_clusters_), 3);
    if (rank == 0) return all_indices(n);
    std::vector<double> isolation(n);
    for (Index j = 0; j < n; ++j) {
      double nearest[4];  // the object itself comes first
      std::partial_sort_copy(&d_(0, j), &d_(0, j) + n, nearest, nearest + rank + 1);
      isolation[j] = nearest[rank];
    }
    std::vector<double> sorted = isolation;
    const double low = quantile(sorted, 0.25);
    const double high = quantile(sorted, 0.8);
    // In many dimensions the distances to neighbours vary little, and a smaller excess is telling.
    const double fence = high * (low > 0 ? std::clamp(high / low * high / low, 1.25, 3.0) : 3);
    std::vector<Index> inliers;
    for (Index j = 0; j < n; ++j) {
      if (high == 0 || isolation[j] <= fence || isolation[j] <= 0.3 * sum(column(d_, j)) / n)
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
