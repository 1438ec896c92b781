#pragma once

#include <cmath>
#include <limits>

#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/simd/dispatch.hpp"
#include "support/catch.hpp"
#include "support/datasets.hpp"
#include "support/oracles.hpp"

namespace sc = soft_clustering;
using datasets::Dataset;
using datasets::missing;
using datasets::Random;
using datasets::random_masses;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The largest difference between two matrices; infinite if their shapes differ or one has a NaN.
inline double gap(const MatrixXd& a, const MatrixXd& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || a.hasNaN() || b.hasNaN()) return infinity;
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff();
}

inline MatrixXd column(const std::vector<double>& values) {
  return Eigen::Map<const VectorXd>(values.data(), std::ssize(values));
}

inline MatrixXd dense(const sc::detail::SparseRows& sparse) {
  MatrixXd all = MatrixXd::Zero(sparse.rows(), sparse.cols());
  for (Index i = 0; i < sparse.rows(); ++i) {
    for (const auto& [c, value] : sparse.row(i)) all(i, c) += value;
  }
  return all;
}

inline MatrixXd stacked(const MatrixXd& top, const MatrixXd& bottom) {
  return (MatrixXd(top.rows() + bottom.rows(), top.cols()) << top, bottom).finished();
}

inline bool on_simplex(const MatrixXd& rows, double tolerance = 1e-9) {
  return gap(rows.rowwise().sum(), VectorXd::Ones(rows.rows())) <= tolerance &&
         rows.minCoeff() >= 0;
}

/// Makes a share of the pairs unknown.
inline MatrixXd with_unknown_pairs(MatrixXd d, double share, Random& random) {
  for (Index j = 0; j < d.cols(); ++j) {
    for (Index i = 0; i < j; ++i) {
      if (random.uniform() < share) d(i, j) = d(j, i) = missing;
    }
  }
  return d;
}

/// Makes a share of the cells missing, but none in the first column.
inline MatrixXd with_missing_cells(MatrixXd x, double share, Random& random) {
  for (Index e = x.rows(); e < x.size(); ++e) x(e) = random.uniform() < share ? missing : x(e);
  return x;
}

/// A weight that offers only what it must, whose g′ is infinite at 1, and that insists on 0 < u
/// < 1.
struct CircleWeight {
  static double root(double u) {
    if (u <= 0 || u >= 1) throw std::domain_error("called outside (0, 1)");
    return std::sqrt((1 - u) * (1 + u));
  }
  double value(double u) const { return 1 - root(u); }
  double derivative(double u) const { return u / root(u); }
};

/// Runs `check` with each vector size that this processor has.
template <class Check>
void at_every_vector_size(const Check& check) {
  struct Restore {
    ~Restore() { sc::detail::simd::vector_bytes() = sc::detail::simd::widest_vector_bytes(); }
  } restore;
#ifdef SOFT_CLUSTERING_AVX2_ONLY
  constexpr int narrowest = 32;
#else
  constexpr int narrowest = 16;
#endif
  for (int bytes = narrowest; bytes <= sc::detail::simd::widest_vector_bytes(); bytes *= 2) {
    CAPTURE(bytes);
    sc::detail::simd::vector_bytes() = bytes;
    check();
  }
}
