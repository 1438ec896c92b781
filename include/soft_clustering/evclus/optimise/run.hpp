#pragma once

#include <algorithm>

#include "soft_clustering/core/progress.hpp"

namespace soft_clustering::detail {

struct MassRun {
  Eigen::MatrixXd masses;
  double objective = 0;
  double link_cost = 0;  // its part that is not stress
  Index n_iter = 0;
  StopReason stop_reason = StopReason::max_iter;
};

struct RunLimits {
  Index max_iter;
  double tol;
};

/// The state that both phases of a run share. It always holds the best masses that it has seen.
template <class Objective>
struct Incumbent {
  Incumbent(const Objective& function, Eigen::MatrixXd start, RunLimits run_limits,
            Monitor& observer)
      : objective(function), limits(run_limits), monitor(observer), best{std::move(start)} {
    best.objective = objective(best.masses, best_gradient);
  }

  /// Sets trial_gradient.
  double evaluate_trial() { return objective(trial, trial_gradient); }

  void keep_trial_if_best(double value) {
    if (value >= best.objective) return;
    best.objective = value;
    best.masses.swap(trial);
    best_gradient.swap(trial_gradient);
  }

  /// Returns whether to go on.
  bool count_iteration() { return monitor.report(++best.n_iter, std::max(best.objective, 0.0)); }

  bool is_small(double change, double fraction) const {
    constexpr double float_offset = 1e-7;  // below this, a stress on float tiles is not known
    return change <= fraction * std::max(best.objective, float_offset);
  }

  Objective objective;
  RunLimits limits;
  Monitor& monitor;
  MassRun best;
  Eigen::MatrixXd best_gradient, trial, trial_gradient;
};

}  // namespace soft_clustering::detail
