#pragma once

#include <algorithm>
#include <cmath>

#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/evclus/lbfgs.hpp"
#include "soft_clustering/evclus/policies.hpp"
#include "soft_clustering/evclus/simplex_qp.hpp"
#include "soft_clustering/evclus/softmax.hpp"

namespace soft_clustering::detail {

struct MassRun {
  Eigen::MatrixXd masses;
  double stress = 0;
  Index n_iter = 0;
  StopReason stop_reason = StopReason::max_iter;
};

struct RunLimits {
  Index max_iter;
  double tol;
};

/// One run from given masses. It always holds the best masses that it has seen.
template <class Conflict, class Gradient>
class MassDescent {
 public:
  MassDescent(Stress& stress, const Conflict& conflict, Eigen::MatrixXd start, RunLimits limits,
              Monitor& monitor, const Threads& threads)
      : stress_(stress),
        conflict_(conflict),
        limits_(limits),
        monitor_(monitor),
        threads_(threads),
        best_{std::move(start)} {
    best_.stress = Gradient{}(stress_, conflict_, best_.masses, best_gradient_);
  }

  /// L-BFGS on the softmax parameters, for as long as it makes good progress. A mass near 0 has
  /// hardly any gradient, so it starts with `spread` more mass shared among all focal sets.
  MassDescent& lbfgs(double spread) {
    const double floor = spread / static_cast<double>(best_.masses.cols());
    Eigen::VectorXd parameters(best_.masses.size());
    for (Index e = 0; e < parameters.size(); ++e) parameters[e] = std::log(best_.masses(e) + floor);
    if (!monitor_.cancelled()) run_lbfgs(*this, std::move(parameters));
    return *this;
  }

  /// Sweeps in which every object solves its own quadratic programme with the others held still.
  /// They free the objects that the softmax has trapped, and reach masses of exactly 0.
  MassRun finish() {
    Eigen::MatrixXd steps = Eigen::MatrixXd::Zero(best_.masses.cols(), best_.masses.rows());
    double rate = 1;
    double streak = 0;  // of sweeps that lowered the stress; the momentum grows with it
    int calm = 0;
    while (best_.n_iter < limits_.max_iter && !monitor_.cancelled()) {
      const double before = best_.stress;
      sweep(rate, streak / (streak + 3), steps);
      const double after = try_masses();
      if (after >= before && streak == 0) rate /= 2;
      if (after < before) rate = std::min(1.0, rate * 1.2);
      const bool plain = streak == 0;
      streak = after < before ? streak + 1 : 0;
      // One small step may be the turning point of the momentum; two in a row are not.
      calm = is_small(std::abs(before - after), limits_.tol) ? calm + 1 : 0;
      monitor_.report(++best_.n_iter, std::max(best_.stress, 0.0));
      if (limits_.tol > 0 &&
          (calm == 2 || (calm == 1 && plain && after >= before) || rate < 1e-4)) {
        best_.stop_reason = StopReason::converged;
        break;
      }
    }
    if (monitor_.cancelled()) best_.stop_reason = StopReason::cancelled;
    return std::move(best_);
  }

  // What run_lbfgs calls.

  double operator()(const Eigen::VectorXd& parameters, Eigen::VectorXd& gradient) {
    const Index n = best_.masses.rows();
    const Index sets = best_.masses.cols();
    softmax_.assign(parameters.data(), n, sets);
    simd::dispatch<Softmax>(softmax_.span());
    trial_.resize(n, sets);
    softmax_.span().copy_to(trial_.data(), n, n);
    const double value = Gradient{}(stress_, conflict_, trial_, trial_gradient_);
    gradient.resize(n * sets);
    through_softmax(trial_, trial_gradient_, gradient.data());
    keep_if_best(value);
    return value;
  }

  bool is_first_step() const { return best_.n_iter == 0; }

  bool accept_step(double before, double after) {
    return monitor_.report(++best_.n_iter, std::max(best_.stress, 0.0)) &&
           4 * best_.n_iter < limits_.max_iter &&
           !is_small(before - after, std::max(limits_.tol, 1e-2));
  }

 private:
  /// Below 1e-7 the stress is no better known than its offset.
  bool is_small(double change, double fraction) const {
    return change <= fraction * std::max(best_.stress, 1e-7);
  }

  double try_masses() {
    const double value = Gradient{}(stress_, conflict_, trial_, trial_gradient_);
    keep_if_best(value);
    return value;
  }

  void keep_if_best(double value) {
    if (value >= best_.stress) return;
    best_.stress = value;
    best_.masses.swap(trial_);
    best_gradient_.swap(trial_gradient_);
  }

  /// Each row of trial_ minimises rate gᵀ s + (s - momentum s₀)ᵀ H (s - momentum s₀) / 2 over its
  /// step s, which replaces s₀ as its column of `steps`.
  void sweep(double rate, double momentum, Eigen::MatrixXd& steps) {
    const Index n = best_.masses.rows();
    const Index sets = best_.masses.cols();
    trial_.resize(n, sets);
    threads_.run(n, task_count(n, 100.0 * n * sets), [&](const Task& task) {
      SimplexQp qp(sets);
      Eigen::MatrixXd buffer;
      for (Index i = task.begin; i < task.end; ++i) {
        const Eigen::MatrixXd& curvature = stress_.curvature(i, buffer);
        const double factor = rate * stress_.norm() / 2;
        for (Index a = 0; a < sets; ++a) {
          qp.mass[a] = best_.masses(i, a);
          qp.slope[a] = best_gradient_(i, a) * factor;
        }
        const std::span<double> step = column(steps, i);
        for (Index a = 0; momentum > 0 && a < sets; ++a) {
          if (step[a] != 0) add_scaled(qp.slope, -momentum * step[a], column(curvature, a));
        }
        qp.minimise(curvature);
        for (Index a = 0; a < sets; ++a) {
          trial_(i, a) = qp.mass[a];
          step[a] = qp.mass[a] - best_.masses(i, a);
        }
      }
    });
  }

  Stress& stress_;
  const Conflict& conflict_;
  RunLimits limits_;
  Monitor& monitor_;
  Threads threads_;
  MassRun best_;
  Eigen::MatrixXd best_gradient_, trial_, trial_gradient_;
  Panels<double> softmax_;
};

}  // namespace soft_clustering::detail
