#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/evclus/objective/scaled_matrix.hpp"
#include "soft_clustering/evclus/scaling/walk_scale.hpp"

namespace soft_clustering::detail {

/// The Δ of walks: Z diag(signs) Zᵀ without its diagonal. Most rows of Z have two entries that are
/// not 0, so a product costs little more than reading the other factor.
class LowRankMatrix : public ScaledMatrix {
 public:
  LowRankMatrix(const WalkScale& scale, const Profiles& profiles, const Threads& threads)
      : signs_(scale.signs()), diagonal_(profiles.chances.cols()), threads_(threads) {
    std::vector<double> row(scale.rank());
    for (Index i = 0; i < std::ssize(diagonal_); ++i) {
      scale.factor(profiles, i, row);
      for (Index r = 0; r < scale.rank(); ++r) {
        if (row[r] != 0) z_.add(r, row[r]);
        diagonal_[i] += signs_[r] * row[r] * row[r];
      }
      z_.end_object();
    }
  }

  Index size() const override { return z_.size(); }

  /// On real data a tenth of the objects are in another cluster than their likeliest, or more.
  double own_error() const override { return 0.1; }

  /// Zᵀ Z.
  Eigen::MatrixXd gram() const {
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(std::ssize(signs_), std::ssize(signs_));
    for (Index i = 0; i < size(); ++i) {
      for (const auto& [a, left] : z_.of(i)) {
        for (const auto& [b, right] : z_.of(i)) sums(b, a) += left * right;
      }
    }
    return sums;
  }

  /// Xᵀ Z.
  Eigen::MatrixXd project(PanelSpan<const double> x) const {
    const Index stripes = ceil_div(x.cols, stripe);
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(x.cols, std::ssize(signs_));
    threads_.run(stripes, task_count(stripes, cycles(x) / 2), [&](const Task& task) {
      const Index first = task.begin * stripe;
      const Index count = std::min(task.end * stripe, x.cols) - first;
      std::vector<double> row(count);
      for (Index i = 0; i < size(); ++i) {
        const double* from = &x(i, first);
        for (Index c = 0; c < count; ++c) row[c] = from[c * height];
        for (const auto& [r, value] : z_.of(i))
          add_scaled(column(sums, r).subspan(first, count), value, row);
      }
    });
    return sums;
  }

  double sum_of_squares() const override {
    const Eigen::MatrixXd sums = gram();
    double total = 0;
    for (Index b = 0; b < sums.cols(); ++b) {
      for (Index a = 0; a < sums.rows(); ++a)
        total += signs_[a] * signs_[b] * sums(a, b) * sums(a, b);
    }
    return std::max(total - squared_norm(diagonal_), 0.0) / 2;
  }

  void add_product(PanelSpan<const double> x, PanelSpan<double> out) override {
    const Eigen::MatrixXd projected = project(x);
    threads_.run(x.count, task_count(x.count, cycles(x)), [&](const Task& task) {
      for (Index i = task.begin * height; i < std::min(size(), task.end * height); ++i) {
        double* to = &out(i, 0);
        const auto add = [&](double factor, const double* from, Index step) {
          for (Index c = 0; c < x.cols; ++c) to[c * height] += factor * from[c * step];
        };
        for (const auto& [r, value] : z_.of(i)) add(signs_[r] * value, &projected(0, r), 1);
        if (std::abs(diagonal_[i]) > rounding) add(-diagonal_[i], &x(i, 0), height);
      }
    });
  }

 private:
  static constexpr Index height = panel_rows<double>;
  static constexpr Index stripe = 32;        // columns that one task sums, a few cache lines' worth
  static constexpr double rounding = 1e-14;  // the diagonal of a sure object

  double cycles(PanelSpan<const double> x) const {
    return static_cast<double>(z_.n_entries()) * x.cols;
  }

  SparseChances z_;
  std::vector<double> signs_, diagonal_;
  Threads threads_;
};

}  // namespace soft_clustering::detail
