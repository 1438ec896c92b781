#pragma once

#include "soft_clustering/core/types.hpp"

namespace soft_clustering {

/// The scaled dissimilarities δ of the known pairs, and the sums over them from which a gradient
/// policy builds the stress. The conflict κ = M Wᵀ is given by its factors, and never formed.
class Stress {
 public:
  virtual ~Stress() = default;

  /// Returns Σ G_ij² over the known pairs i < j, where G_ij = κ_ij - δ_ij on those and is 0
  /// elsewhere. Sets `residuals` to G W. All three matrices are n x focal sets.
  double misfit(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                Eigen::MatrixXd& residuals) {
    ++n_calls_;
    return sum_over_pairs(masses, conflicts, residuals);
  }

  /// C = Σ δ_ij² over the same pairs, or 1 if that is 0.
  double norm() const { return norm_ > 0 ? norm_ : 1; }

  /// The mean number of known pairs that an object is in.
  double partners() const { return partners_; }

  /// How often misfit() has been called.
  Index n_calls() const { return n_calls_; }

  /// Σ_j W_jᵀ W_j over the partners of object i, or a little more, at the last call of misfit().
  /// It may be padded with zeros, and may live in `buffer`.
  virtual const Eigen::MatrixXd& curvature(Index i, Eigen::MatrixXd& buffer) const = 0;

 protected:
  virtual double sum_over_pairs(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                                Eigen::MatrixXd& residuals) = 0;

  double norm_ = 0, partners_ = 0;

 private:
  Index n_calls_ = 0;
};

}  // namespace soft_clustering
