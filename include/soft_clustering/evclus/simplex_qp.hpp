#pragma once

#include <algorithm>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering::detail {

/// Minimises a convex quadratic on the simplex, by moving mass between two focal sets at a time.
/// `slope` is the gradient at `mass`, and both are updated. It ends when a move gains less than
/// `fraction` of what the first gained, or less than rounding.
inline void minimise_on_simplex(const Eigen::MatrixXd& curvature, Eigen::VectorXd& mass,
                                Eigen::VectorXd& slope, double fraction, Index most_moves) {
  const Index size = mass.size();
  const double* h = curvature.data();
  double* m = mass.data();
  double* g = slope.data();
  double enough = 0;
  for (Index move = 0; move < most_moves; ++move) {
    Index to = 0;
    double lowest = g[0];
    for (Index a = 1; a < size; ++a) {
      to = g[a] < lowest ? a : to;
      lowest = std::min(lowest, g[a]);
    }
    Index from = to;
    double amount = 0;
    double best_gain = enough;
    for (Index a = 0; a < size; ++a) {
      if (m[a] == 0) continue;
      const double fall = g[a] - lowest;
      const double bend =
          std::max(h[a * size + a] + h[to * size + to] - 2 * h[to * size + a], 1e-12);
      const double step = std::min(fall / bend, m[a]);
      // The gain of an unbounded move, so that a nearly empty set is emptied rather than left.
      const double gain = fall * fall / bend;
      if (gain > best_gain && step > 0) {
        best_gain = gain;
        from = a;
        amount = step;
      }
    }
    if (from == to) return;
    if (move == 0) enough = std::max(fraction * amount * (g[from] - lowest), 1e-22);
    m[from] -= amount;
    m[to] += amount;
    for (Index a = 0; a < size; ++a) g[a] += amount * (h[to * size + a] - h[from * size + a]);
  }
}

}  // namespace soft_clustering::detail
