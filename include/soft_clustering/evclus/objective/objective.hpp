#pragma once

#include "soft_clustering/evclus/objective/gradient.hpp"
#include "soft_clustering/evclus/objective/link_penalty.hpp"

namespace soft_clustering::detail {

/// What a run minimises: the policies' stress, plus the cost of the links.
template <class Conflict, class Gradient>
struct Objective {
  Stress& stress;
  const Conflict& conflict;
  const Gradient& policy;
  const LinkPenalty& links;

  /// Afterwards the stress has the curvature at these masses.
  double operator()(const Eigen::MatrixXd& masses, Eigen::MatrixXd& gradient) const {
    const Index calls = stress.n_calls();
    const double value = policy(stress, conflict, masses, gradient);
    if (gradient.rows() != masses.rows() || gradient.cols() != masses.cols()) {
      refuse("the gradient policy gave a gradient of ", gradient.rows(), " x ", gradient.cols(),
             " for masses of ", masses.rows(), " x ", masses.cols());
    }
    if (Eigen::MatrixXd unused; stress.n_calls() == calls)
      stress.misfit(masses, conflict(masses), unused);
    return value + add_links(masses, gradient);
  }

  /// No pair pulls on a mass with more than 2 / C, so a link outweighs all pairs of its object.
  double add_links(const Eigen::MatrixXd& masses, Eigen::MatrixXd& gradient) const {
    if (links.empty()) return 0;
    return links.add(masses, conflict(masses), 2 * stress.partners() / stress.norm(), gradient);
  }
};

}  // namespace soft_clustering::detail
