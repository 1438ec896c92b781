// The conflict between mass functions, which EVCLUS takes as a policy.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/credal/focal_sets.hpp"

namespace soft_clustering {

/// Built from the focal sets, it maps masses M (n x sets) to W = M Ξ. Ξ is symmetric, and Ξ_AB is
/// how far the sets A and B contradict each other, from 0 to 1. The conflict is then κ = M Wᵀ.
template <class C>
concept ConflictPolicy = std::is_constructible_v<C, const std::vector<FocalSet>&> &&
                         requires(const C& conflict, const Eigen::MatrixXd& masses) {
                           { conflict(masses) } -> std::convertible_to<Eigen::MatrixXd>;
                         };

/// Dempster's conflict: Ξ_AB is 1 if A and B are disjoint, and otherwise 0.
class ClosedFormConflict {
 public:
  /// `sets` has one focal set for each column of the masses.
  explicit ClosedFormConflict(const std::vector<FocalSet>& sets) : overlaps_(sets.size()) {
    for (Index a = 0; a < std::ssize(sets); ++a) {
      for (Index b = 0; b < std::ssize(sets); ++b) {
        if (!detail::disjoint(sets[a], sets[b])) overlaps_[a].push_back(b);
      }
    }
  }

  /// M Ξ. Rows sum to 1, so column A is 1 minus the masses of the sets that meet A. For a singleton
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

}  // namespace soft_clustering
