// The spread of rows about their clusters or their neighbours, and the metric that makes it round.
#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/core/small_matrices.hpp"
#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/simd/panel_products.hpp"

namespace soft_clustering::detail {

/// Σ weight (x - y) (x - y)ᵀ over the differences that it is given.
class Scatter {
 public:
  explicit Scatter(Index d) : sums_(Eigen::MatrixXd::Zero(d, d)), batch_(batch_rows, d) {}

  void add(Values x, Values y, double weight) {
    const double root = std::sqrt(weight);
    double* row = &batch_.span()(n_waiting_, 0);
    for (Index f = 0; f < sums_.rows(); ++f) row[f * height] = root * (x[f] - y[f]);
    if (++n_waiting_ == batch_rows) add_batch();
  }

  /// Returns the sum, and starts a new one.
  Eigen::MatrixXd take() {
    for (; n_waiting_ % height != 0; ++n_waiting_) {
      for (Index f = 0; f < sums_.rows(); ++f) batch_.span()(n_waiting_, f) = 0;
    }
    add_batch();
    return std::exchange(sums_, Eigen::MatrixXd::Zero(sums_.rows(), sums_.rows()));
  }

 private:
  static constexpr Index height = panel_rows<double>, batch_rows = 8 * height;

  void add_batch() {
    const PanelSpan<const double> rows = batch_.span().panels(0, n_waiting_ / height);
    simd::add_inner_products(rows, rows, sums_.data(), sums_.rows());
    n_waiting_ = 0;
  }

  Eigen::MatrixXd sums_;
  Panels<double> batch_;
  Index n_waiting_ = 0;
};

/// Of rows whose spread is near 1. Below it, a variance is the rounding of float.
inline constexpr double least_variance = 1e-14;

/// Moves `share` of the way to the round matrix of the same trace.
inline Eigen::MatrixXd shrunk(Eigen::MatrixXd covariance, double share) {
  const double variance = covariance.trace() / static_cast<double>(covariance.rows());
  multiply(entries(covariance), 1 - share);
  for (Index f = 0; f < covariance.rows(); ++f)
    covariance(f, f) += share * variance + least_variance;
  return covariance;
}

/// The size, mean and scatter of each cluster.
struct ClusterMoments {
  /// `points` is d x n, and `chances` n x K. Without `each`, only the pooled scatter is found.
  ClusterMoments(const Eigen::MatrixXd& points, Values weights, const SparseRows& chances,
                 bool each)
      : sizes(chances.cols()),
        means(Eigen::MatrixXd::Zero(points.rows(), chances.cols())),
        pooled(Eigen::MatrixXd::Zero(points.rows(), points.rows())) {
    const SparseRows members = chances.transposed();
    Scatter scatter(points.rows());
    for (Index k = 0; k < members.rows(); ++k) {
      for (const auto& [i, chance] : members.row(k)) {
        sizes[k] += chance * weights[i];
        add_scaled(column(means, k), chance * weights[i], column(points, i));
      }
      if (sizes[k] > 0) multiply(column(means, k), 1 / sizes[k]);
      for (const auto& [i, chance] : members.row(k))
        scatter.add(column(points, i), column(means, k), chance * weights[i]);
      if (each) add_scaled(entries(pooled), 1, entries(scatters.emplace_back(scatter.take())));
    }
    if (!each) pooled = scatter.take();
  }

  std::vector<double> sizes;
  Eigen::MatrixXd means, pooled;
  std::vector<Eigen::MatrixXd> scatters;
};

}  // namespace soft_clustering::detail
