// Factorisations of matrices with a few dozen rows. Eigen's would add seconds to each user's build.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>

#include "soft_clustering/core/vectors.hpp"

namespace soft_clustering::detail {

/// The upper triangular W with Wᵀ C W = I, for a positive definite C. Rows whose covariance is C
/// become round when they are multiplied by it.
inline Eigen::MatrixXd whitening(const Eigen::MatrixXd& covariance) {
  assert(covariance.rows() == covariance.cols());
  const Index d = covariance.rows();
  Eigen::MatrixXd w = Eigen::MatrixXd::Zero(d, d);
  for (Index c = 0; c < d; ++c) {  // Gram-Schmidt, in the inner product of C
    double variance = covariance(c, c);
    w(c, c) = 1;
    for (Index b = 0; b < c; ++b) {
      const std::span<double> earlier = column(w, b).first(b + 1);
      const double overlap = dot(earlier, column(covariance, c));
      add_scaled(column(w, c).first(b + 1), -overlap, earlier);
      variance -= overlap * overlap;
    }
    multiply(column(w, c), 1 / std::sqrt(variance));
  }
  return w;
}

/// Makes the columns orthogonal and of length 1. One of which only rounding remains becomes 0.
inline void orthonormalise(Eigen::MatrixXd& columns) {
  constexpr double rounding = 1e-20;
  for (Index c = 0; c < columns.cols(); ++c) {
    const std::span<double> x = column(columns, c);
    const double before = squared_norm(x);
    for (Index b = 0; b < c; ++b) add_scaled(x, -dot(column(columns, b), x), column(columns, b));
    const double after = squared_norm(x);
    multiply(x, after > rounding * before ? 1 / std::sqrt(after) : 0);
  }
}

/// The eigenvectors of a symmetric matrix, the largest eigenvalue first, by Jacobi's rotations.
inline Eigen::MatrixXd eigenvectors(Eigen::MatrixXd a) {
  constexpr int most_sweeps = 20;      // each doubles the digits, once there are a few
  constexpr double negligible = 1e-6;  // a correlation that small is rounding in float
  const Index d = a.rows();
  Eigen::MatrixXd vectors = Eigen::MatrixXd::Identity(d, d);
  bool rotated = true;
  for (int sweep = 0; sweep < most_sweeps && rotated; ++sweep) {
    rotated = false;
    for (Index q = 1; q < d; ++q) {
      for (Index p = 0; p < q; ++p) {
        if (std::abs(a(p, q)) <= negligible * std::sqrt(std::abs(a(p, p) * a(q, q)))) continue;
        const double angle = std::atan2(2 * a(p, q), a(p, p) - a(q, q)) / 2;
        const auto rotate = [c = std::cos(angle), s = std::sin(angle), d](double* x, double* y,
                                                                          Index step) {
          for (Index e = 0; e < d * step; e += step)
            std::tie(x[e], y[e]) = std::pair(c * x[e] + s * y[e], c * y[e] - s * x[e]);
        };
        rotate(&a(0, p), &a(0, q), 1);
        rotate(&a(p, 0), &a(q, 0), d);
        rotate(&vectors(0, p), &vectors(0, q), 1);
        rotated = true;
      }
    }
  }
  return take_columns(vectors, order_by(-a.diagonal()));
}

}  // namespace soft_clustering::detail
