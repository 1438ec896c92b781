#pragma once

#include <algorithm>

#include "soft_clustering/evclus/objective/dense_stress.hpp"
#include "soft_clustering/evclus/objective/list_stress.hpp"

namespace soft_clustering::detail {

/// The stress when a few pairs are unknown: that over all pairs, with δ = 0 for those, less that
/// over those alone.
class GappedStress : public Stress {
 public:
  /// `unknown` lists the pairs with a dissimilarity of 0.
  GappedStress(std::unique_ptr<ScaledMatrix> delta, const PairGraph& unknown,
               const Threads& threads)
      : all_(std::move(delta), threads),
        unknown_(unknown),
        gaps_(unknown, Scale(Scaling::max(), 0), threads) {
    norm_ = all_.norm();
    partners_ = all_.partners() - gaps_.partners();
  }

  const Eigen::MatrixXd& curvature(Index i, Eigen::MatrixXd& buffer) const override {
    const Eigen::MatrixXd& whole = all_.curvature(i, buffer);
    // A curvature that is a little too large only shortens the steps a little.
    if (unknown_.degree(i) < unknown_.n / 4) return whole;
    gaps_.curvature(i, buffer);
    for (Index b = 0; b < whole.cols(); ++b) {
      for (Index a = 0; a < whole.rows(); ++a) buffer(a, b) = whole(a, b) - buffer(a, b);
    }
    return buffer;
  }

 private:
  double sum_over_pairs(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                        Eigen::MatrixXd& residuals) override {
    const double misfit =
        all_.misfit(masses, conflicts, residuals) - gaps_.misfit(masses, conflicts, surplus_);
    add_scaled(entries(residuals), -1, entries(surplus_));
    return misfit;
  }

  DenseStress all_;
  const PairGraph& unknown_;
  ListStress gaps_;
  Eigen::MatrixXd surplus_;
};

}  // namespace soft_clustering::detail
