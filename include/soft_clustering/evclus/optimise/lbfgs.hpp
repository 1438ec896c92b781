// LBFGSpp, under stop rules that depend neither on the number of variables nor on the size of f.
#pragma once

#include <LBFGS.h>

#include <functional>
#include <limits>

#include "soft_clustering/core/errors.hpp"

namespace soft_clustering::detail {

/// LBFGSpp has no callback, but calls its line search once in each iteration, so this one also
/// asks the objective whether to go on. It ends the solver by handing back a zero gradient.
template <class Scalar>
class WolfeSearch {
  using Point = Vector<Scalar>;
  using Parameters = LBFGSpp::LBFGSParam<Scalar>;

 public:
  /// As LBFGSpp 0.1 and 0.2 call it.
  template <class Objective>
  static void LineSearch(Objective& f, Scalar& value, Point& x, Point& gradient, Scalar& step,
                         const Point& direction, const Point& origin,
                         const Parameters& /*unused*/) {
    const Scalar before = value;
    const Scalar slope = gradient.dot(direction);
    const Scalar longest = 1 / direction.cwiseAbs().maxCoeff();
    step = f.is_first_step() ? longest : std::min(Scalar(1), longest_move * longest);
    Scalar low = 0;
    Scalar high = 0;
    for (int trial = 0; slope < 0 && trial < most_trials; ++trial) {
      x = origin + step * direction;
      value = f(x, gradient);
      if (!is_finite(value) || value > before + sufficient_decrease * step * slope) {
        high = step;
      } else if (gradient.dot(direction) < flatter_slope * slope) {
        low = step;
      } else {
        if (f.accept_step(before, value)) return;
        break;
      }
      step = high > 0 ? (low + high) / 2 : 2 * step;
    }
    gradient.setZero();
  }

  /// As later versions call it.
  template <class Objective>
  static void LineSearch(Objective& f, const Parameters& parameters, const Point& origin,
                         const Point& direction, const Scalar& /*step_max*/, Scalar& step,
                         Scalar& value, Point& gradient, Scalar& /*slope*/, Point& x) {
    LineSearch(f, value, x, gradient, step, direction, origin, parameters);
  }

 private:
  static constexpr Scalar sufficient_decrease = 1e-4, flatter_slope = 0.9;  // Wolfe's c₁ and c₂
  static constexpr Scalar longest_move = 4;  // of a variable: a saturated softmax stops learning
  static constexpr int most_trials = 12;     // by then the step has changed 4,096-fold
};

/// `objective` is f(x, gradient), is_first_step() and accept_step(before, after), which returns
/// whether to go on. It must remember the best point itself.
template <class Objective>
void run_lbfgs(Objective& objective, Eigen::VectorXd x) {
  LBFGSpp::LBFGSParam<double> parameters;
  parameters.epsilon = parameters.epsilon_rel = 0;
  double value = 0;
  LBFGSpp::LBFGSSolver<double, WolfeSearch>(parameters).minimize(objective, x, value);
}

}  // namespace soft_clustering::detail
