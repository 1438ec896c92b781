// The first phase of a run, as published: L-BFGS on parameters whose softmax are the masses.
#pragma once

#include <algorithm>
#include <cmath>

#include "soft_clustering/evclus/optimise/lbfgs.hpp"
#include "soft_clustering/evclus/optimise/run.hpp"
#include "soft_clustering/evclus/optimise/softmax.hpp"

namespace soft_clustering::detail {

template <class Objective>
class SoftmaxPhase {
 public:
  /// It may take `most_share` of max_iter.
  explicit SoftmaxPhase(Incumbent<Objective>& state, double most_share = 1)
      : state_(state), most_share_(most_share) {}

  /// A mass near 0 has hardly any gradient, so it starts with `spread` more mass shared among all
  /// focal sets.
  void run(double spread) {
    if (state_.is_small(state_.best.objective, least_gain)) return;  // there is nothing to gain
    const Eigen::MatrixXd& masses = state_.best.masses;
    const double floor = spread / static_cast<double>(masses.cols());
    Eigen::VectorXd parameters(masses.size());
    for (Index e = 0; e < parameters.size(); ++e) parameters[e] = std::log(masses(e) + floor);
    if (!state_.monitor.cancelled()) run_lbfgs(*this, std::move(parameters));
  }

  // What run_lbfgs calls.

  double operator()(const Eigen::VectorXd& parameters, Eigen::VectorXd& gradient) {
    const Index n = state_.best.masses.rows();
    const Index sets = state_.best.masses.cols();
    softmax_.assign(parameters.data(), n, sets);
    simd::dispatch<Softmax>(softmax_.span());
    state_.trial.resize(n, sets);
    softmax_.span().copy_to(state_.trial.data(), n, n);
    const double value = state_.evaluate_trial();
    gradient.resize(n * sets);
    through_softmax(state_.trial, state_.trial_gradient, gradient.data());
    state_.keep_trial_if_best(value);
    return value;
  }

  bool is_first_step() const { return state_.best.n_iter == 0; }

  bool accept_step(double before, double after) {
    return state_.count_iteration() && state_.best.n_iter < most_share_ * state_.limits.max_iter &&
           !state_.is_small(before - after, std::max(state_.limits.tol, least_gain));
  }

 private:
  static constexpr double least_gain = 0.01;  // slower than this, the sweeps do better

  Incumbent<Objective>& state_;
  double most_share_;
  Panels<double> softmax_;
};

}  // namespace soft_clustering::detail
