// Clusters that overlap, where neighbours say little: a mixture of Gaussians.
#pragma once

#include "soft_clustering/partition/gaussian_mixture.hpp"
#include "soft_clustering/partition/k_means.hpp"

namespace soft_clustering::detail {

struct MixtureMember {
  SparseRows chances() const {
    const Labels first =
        start.size() > 0 ? start
                         : k_means(converted<float>(rows), n_clusters, {.weights = weights}).labels;
    return GaussianMixture(rows, weights, covariance).fit(SparseRows(first, n_clusters), reconcile);
  }

  const Eigen::MatrixXd& rows;
  const std::vector<double>& weights;
  const Reconciler& reconcile;
  Index n_clusters;
  Covariance covariance;
  Labels start{};  // if there are none, those of k-means
};

}  // namespace soft_clustering::detail
