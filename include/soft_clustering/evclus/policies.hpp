// The two pieces of mathematics that EVCLUS takes as policy types.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/evclus/focal_sets.hpp"

namespace soft_clustering {

/// The stress J = Σ (κ_ij - δ_ij)² / C over the known pairs, where C = Σ δ_ij². With masses M and
/// W = M Ξ, where Ξ_AB is 1 if the focal sets A and B are disjoint, the conflict is κ = M Wᵀ.
class Stress {
 public:
  virtual ~Stress() = default;

  /// Returns J, and sets `residuals` to G W, where G_ij = κ_ij - δ_ij on the known pairs.
  virtual double evaluate(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                          Eigen::MatrixXd& residuals) = 0;

  /// Σ_j W_jᵀ W_j over the partners of object i, or a little more, at the last evaluation.
  /// It may be padded with zeros.
  virtual const Eigen::MatrixXd& curvature(Index i, Eigen::MatrixXd& buffer) const = 0;

  /// C, or 1 if that is 0.
  double norm() const { return norm_ > 0 ? norm_ : 1; }

 protected:
  double norm_ = 0;
};

/// Built from the focal sets; maps M to M Ξ.
template <class C>
concept ConflictPolicy = std::constructible_from < C,
        const std::vector<FocalSet>
& > &&requires(const C& conflict, const Eigen::MatrixXd& masses) {
  { conflict(masses) } -> std::convertible_to<Eigen::MatrixXd>;
};

/// Returns J, and sets ∂J/∂M.
template <class G, class C>
concept GradientPolicy = std::default_initializable<G> &&
    requires(const G& policy, Stress& stress, const C& conflict, const Eigen::MatrixXd& masses,
             Eigen::MatrixXd& gradient) {
  { policy(stress, conflict, masses, gradient) } -> std::convertible_to<double>;
};

class ClosedFormConflict {
 public:
  explicit ClosedFormConflict(const std::vector<FocalSet>& sets) : overlaps_(sets.size()) {
    for (Index a = 0; a < std::ssize(sets); ++a) {
      for (Index b = 0; b < std::ssize(sets); ++b) {
        if (!detail::disjoint(sets[a], sets[b])) overlaps_[a].push_back(b);
      }
    }
  }

  /// Rows sum to 1, so column A is 1 minus the masses of the sets that meet A. For a singleton
  /// among the simple sets those are only itself and Ω.
  Eigen::MatrixXd operator()(const Eigen::MatrixXd& masses) const {
    Eigen::MatrixXd conflicts(masses.rows(), masses.cols());
    for (Index a = 0; a < masses.cols(); ++a) {
      const std::span<double> conflict = detail::column(conflicts, a);
      // Exactly 0, so that the product with Δ can skip the column.
      const bool meets_all = overlaps_[a].size() == overlaps_.size();
      std::fill(conflict.begin(), conflict.end(), meets_all ? 0 : 1);
      if (meets_all) continue;
      for (const Index b : overlaps_[a])
        detail::add_scaled(conflict, -1, detail::column(masses, b));
    }
    return conflicts;
  }

 private:
  std::vector<std::vector<Index>> overlaps_;
};

/// ∂J/∂M = (2 / C) G M Ξ.
struct AnalyticGradient {
  double operator()(Stress& stress, const ConflictPolicy auto& conflict,
                    const Eigen::MatrixXd& masses, Eigen::MatrixXd& gradient) const {
    const double value = stress.evaluate(masses, conflict(masses), gradient);
    detail::multiply(detail::entries(gradient), 2 / stress.norm());
    return value;
  }
};

}  // namespace soft_clustering
