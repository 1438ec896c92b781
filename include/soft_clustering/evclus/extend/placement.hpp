// Giving an object the masses that best fit its δ to references whose masses stay fixed. With
// W = M Ξ of those, they minimise mᵀ (Wᵀ W) m - 2 δᵀ W m on the simplex.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/evclus/optimise/simplex_qp.hpp"

namespace soft_clustering::detail {

class Placement {
 public:
  /// Over the known pairs of an object and a reference.
  struct Sums {
    double excess = 0;  // Σ (κ - δ)², less Σ δ²
    double norm = 0;    // Σ δ²
  };

  Placement(Index n, Index n_clusters, Index n_sets, Index tasks)
      : masses(large_matrix<double>(n, n_sets)), sums(tasks), n_clusters_(n_clusters) {}

  /// Places object i, from total ignorance. `targets` is δᵀ W.
  void solve(Index task, Index i, const Eigen::MatrixXd& curvature, Values targets, SimplexQp& qp) {
    std::fill(qp.mass.begin(), qp.mass.end(), 0);
    qp.mass[n_clusters_] = 1;
    for (Index a = 0; a < masses.cols(); ++a) qp.slope[a] = curvature(a, n_clusters_) - targets[a];
    qp.minimise(curvature);
    double excess = 0;
    for (Index a = 0; a < masses.cols(); ++a) {
      excess += qp.mass[a] * (qp.slope[a] - targets[a]);
      masses(i, a) = qp.mass[a];
    }
    sums[task].excess += excess;
  }

  Sums total() const {
    Sums all;
    for (const Sums& part : sums) all = {all.excess + part.excess, all.norm + part.norm};
    return all;
  }

  Eigen::MatrixXd masses;
  std::vector<double> typicality;         // of each object, if the model has outlier scores
  struct alignas(64) TaskSums : Sums {};  // a cache line each
  std::vector<TaskSums> sums;

 private:
  Index n_clusters_;
};

}  // namespace soft_clustering::detail
