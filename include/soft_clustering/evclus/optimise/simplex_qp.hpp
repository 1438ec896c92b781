#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/vectors.hpp"

namespace soft_clustering::detail {

/// Minimises a convex quadratic on the simplex by the active-set method. One focal set, the pivot,
/// gives or takes whatever the other free sets need for the masses to sum to 1.
class SimplexQp {
 public:
  explicit SimplexQp(Index size) : mass(size), slope(size), size_(size), step_(size) {}

  static double cycles(Index size) { return 100.0 * static_cast<double>(size); }

  /// The start and the gradient there; afterwards the minimiser and the gradient there.
  std::vector<double> mass, slope;

  void minimise(const Eigen::MatrixXd& curvature) {
    h_ = curvature.data();
    h_rows_ = curvature.rows();
    double scale = 0;
    for (Index a = 0; a < size_; ++a) scale = std::max(scale, h(a, a));
    if (scale == 0) return;
    ridge_ = relative_ridge * scale;
    choose_free_sets();
    for (Index round = 0; round < rounds_per_set * size_; ++round) {
      if (!take_newton_step()) continue;
      Index entering = pivot_;
      double lowest = slope[pivot_] - entry_margin * ridge_;
      for (Index a = 0; a < size_; ++a) {
        if (slope[a] < lowest && mass[a] == 0) std::tie(entering, lowest) = std::pair(a, slope[a]);
      }
      if (entering == pivot_) return;
      free_.push_back(entering);
    }
  }

 private:
  static constexpr double relative_ridge = 1e-10;  // with many focal sets the curvature is singular
  static constexpr double entry_margin = 10;       // in ridges, so that no set enters by rounding
  static constexpr Index rounds_per_set = 10;      // reached only if the active set cycles

  double h(Index a, Index b) const { return h_[a + b * h_rows_]; }
  double& factor(Index r, Index c) { return factors_[r + c * (c + 1) / 2]; }  // r ≤ c

  /// The curvature between a move from the pivot to a and one from the pivot to b.
  double reduced(Index a, Index b) const {
    return h(a, b) - h(a, pivot_) - h(b, pivot_) + h(pivot_, pivot_);
  }

  void move_from_pivot(Index a, double amount) {
    mass[a] += amount;
    mass[pivot_] -= amount;
    for (Index b = 0; b < size_; ++b) slope[b] += amount * (h(b, a) - h(b, pivot_));
  }

  /// Sets that are plainly better empty are emptied at once, which saves a factorisation for each.
  void choose_free_sets() {
    pivot_ = place_of_largest(mass);
    free_.clear();
    factored_ = 0;
    for (Index a = 0; a < size_; ++a) {
      if (mass[a] == 0 || a == pivot_) continue;
      if (slope[a] - slope[pivot_] > mass[a] * reduced(a, a) + ridge_) {
        move_from_pivot(a, -mass[a]);
      } else {
        free_.push_back(a);
      }
    }
  }

  /// Extends L D Lᵀ to the sets that became free. Column r holds row r of L, and then 1 / D_r.
  void factorise() {
    factors_.resize(std::max(factors_.size(), free_.size() * (free_.size() + 1) / 2));
    for (; factored_ < std::ssize(free_); ++factored_) {
      const Index r = factored_;
      double diagonal = reduced(free_[r], free_[r]) + ridge_;
      for (Index c = 0; c < r; ++c) {
        double entry = reduced(free_[c], free_[r]);
        for (Index j = 0; j < c; ++j) entry -= factor(j, c) * step_[j];
        step_[c] = entry;
        factor(c, r) = entry * factor(c, c);
        diagonal -= entry * factor(c, r);
      }
      factor(r, r) = 1 / std::max(diagonal, ridge_);
    }
  }

  /// Returns false if a mass reached 0 on the way.
  bool take_newton_step() {
    factorise();
    const Index count = factored_;
    for (Index r = 0; r < count; ++r) {
      double entry = slope[pivot_] - slope[free_[r]];
      for (Index c = 0; c < r; ++c) entry -= factor(c, r) * step_[c];
      step_[r] = entry;
    }
    for (Index r = 0; r < count; ++r) step_[r] *= factor(r, r);

    double length = 1;
    double total = 0;
    Index blocked = -1;
    for (Index r = count - 1; r >= 0; --r) {
      const double step = step_[r];
      for (Index c = 0; c < r; ++c) step_[c] -= factor(c, r) * step;
      total += step;
      if (mass[free_[r]] + length * step < 0)
        std::tie(blocked, length) = std::pair(r, mass[free_[r]] / -step);
    }
    const bool pivot_empties = length * total > mass[pivot_];
    if (pivot_empties) length = mass[pivot_] / total;
    for (Index r = 0; r < count; ++r)
      move_from_pivot(free_[r], std::max(length * step_[r], -mass[free_[r]]));
    mass[pivot_] = pivot_empties ? 0 : std::max(mass[pivot_], 0.0);

    if (pivot_empties) {
      choose_free_sets();
    } else if (blocked >= 0) {
      mass[free_[blocked]] = 0;
      free_.erase(free_.begin() + blocked);
      factored_ = blocked;
    }
    return !pivot_empties && blocked < 0;
  }

  Index size_;
  const double* h_ = nullptr;
  Index h_rows_ = 0;
  double ridge_ = 0;
  Index pivot_ = 0, factored_ = 0;
  std::vector<Index> free_;
  std::vector<double> factors_, step_;
};

}  // namespace soft_clustering::detail
