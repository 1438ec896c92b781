// The stress and its gradient, which EVCLUS takes as a policy.
#pragma once

#include <concepts>

#include "soft_clustering/credal/conflict.hpp"
#include "soft_clustering/evclus/objective/stress.hpp"

namespace soft_clustering {

/// Returns the objective J at the masses M (n x focal sets), and sets ∂J/∂M, of the same shape.
/// It may be called from several threads at once.
template <class G, class C>
concept GradientPolicy = std::copy_constructible<G> &&
                         requires(const G& policy, Stress& stress, const C& conflict,
                                  const Eigen::MatrixXd& masses, Eigen::MatrixXd& gradient) {
                           {
                             policy(stress, conflict, masses, gradient)
                           } -> std::convertible_to<double>;
                         };

/// The stress of Denœux and Masson (2004), J = Σ_{i<j} G_ij² / C with G = M Ξ Mᵀ - Δ, and its
/// gradient ∂J/∂M = (2 / C) G M Ξ.
struct AnalyticGradient {
  /// Returns J, and sets `gradient`.
  double operator()(Stress& stress, const ConflictPolicy auto& conflict,
                    const Eigen::MatrixXd& masses, Eigen::MatrixXd& gradient) const {
    const double misfit = stress.misfit(masses, conflict(masses), gradient);
    detail::multiply(detail::entries(gradient), 2 / stress.norm());
    return misfit / stress.norm();
  }
};

}  // namespace soft_clustering
