// The second phase of a run: every object solves its own quadratic programme, with the others held
// still. That frees the objects that the softmax has trapped, and reaches masses of exactly 0.
#pragma once

#include <cmath>

#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/evclus/objective/stress.hpp"
#include "soft_clustering/evclus/optimise/run.hpp"
#include "soft_clustering/evclus/optimise/simplex_qp.hpp"
#include "soft_clustering/evclus/optimise/step_control.hpp"

namespace soft_clustering::detail {

/// Each row of `next` minimises rate gᵀ s + (s - momentum s₀)ᵀ H (s - momentum s₀) / 2 over its
/// step s from `masses`. That step replaces s₀ as its column of `steps`.
inline void sweep(const Stress& stress, const Eigen::MatrixXd& masses,
                  const Eigen::MatrixXd& gradient, const StepControl& control,
                  const Threads& threads, Eigen::MatrixXd& steps, Eigen::MatrixXd& next) {
  const Index n = masses.rows();
  const Index sets = masses.cols();
  const double factor = control.rate() * stress.norm() / 2;
  const double momentum = control.momentum();
  next.resize(n, sets);
  threads.run(n, task_count(n, SimplexQp::cycles(sets) * n), [&](const Task& task) {
    SimplexQp qp(sets);
    Eigen::MatrixXd buffer;
    for (Index i = task.begin; i < task.end; ++i) {
      const Eigen::MatrixXd& curvature = stress.curvature(i, buffer);
      for (Index a = 0; a < sets; ++a) {
        qp.mass[a] = masses(i, a);
        qp.slope[a] = gradient(i, a) * factor;
      }
      const std::span<double> step = column(steps, i);
      for (Index a = 0; momentum > 0 && a < sets; ++a) {
        if (step[a] != 0) add_scaled(qp.slope, -momentum * step[a], column(curvature, a));
      }
      qp.minimise(curvature);
      for (Index a = 0; a < sets; ++a) {
        next(i, a) = qp.mass[a];
        step[a] = qp.mass[a] - masses(i, a);
      }
    }
  });
}

template <class Objective>
void sweep_until_settled(Incumbent<Objective>& state, const Threads& threads) {
  MassRun& best = state.best;
  const auto may_go_on = [&] {
    return best.n_iter < state.limits.max_iter && !state.monitor.cancelled();
  };
  Eigen::MatrixXd steps = Eigen::MatrixXd::Zero(best.masses.cols(), best.masses.rows());
  StepControl control;
  while (may_go_on()) {
    const double before = best.objective;
    sweep(state.objective.stress, best.masses, state.best_gradient, control, threads, steps,
          state.trial);
    const double after = state.evaluate_trial();
    state.keep_trial_if_best(after);
    state.count_iteration();
    const bool slight = state.is_small(std::abs(before - after), state.limits.tol);
    if (control.settled_after(after < before, slight) && state.limits.tol > 0) {
      best.stop_reason = StopReason::converged;
      return;
    }
  }
}

}  // namespace soft_clustering::detail
