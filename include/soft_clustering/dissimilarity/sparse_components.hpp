// Principal components of sparse rows. The centred table would be dense, so its products are
// centred instead.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/small_matrices.hpp"
#include "soft_clustering/dissimilarity/sparse_objects.hpp"
#include "soft_clustering/simd/listed_rows.hpp"
#include "soft_clustering/simd/panel_products.hpp"

namespace soft_clustering::detail {

/// The subspace iteration that finds principal axes.
struct AxesSearch {
  static constexpr Index spare = 8;  // more axes are iterated, so that the last wanted ones settle
  static constexpr int rounds = 3;   // an axis with twice the variance of the rest leads 64 to 1
  static constexpr double rounding = 1e-6;  // of float, relative to the largest singular value

  /// An entry of the first axes, counted by columns.
  static double start(Index entry) { return Random(0).skip(entry).uniform() - 0.5; }
};

/// X Y.
inline Eigen::MatrixXd product(const SparseRows& x, const Eigen::MatrixXd& y,
                               const Threads& threads) {
  const simd::PaddedRows factors(y.rows(), y.cols()), sums(x.rows(), y.cols());
  for (Index i = 0; i < y.rows(); ++i) {
    for (Index c = 0; c < y.cols(); ++c) factors.row(i)[c] = y(i, c);
  }
  Eigen::MatrixXd out(x.rows(), y.cols());
  threads.for_each(x.rows(), 1.0 * y.cols() * x.n_entries() / x.rows(), [&](Index i) {
    simd::dispatch_with_subnormals<simd::SumSparseRow>(x.row(i), factors, sums.row(i));
    for (Index c = 0; c < y.cols(); ++c) out(i, c) = sums.row(i)[c];
  });
  return out;
}

/// n x at most `most`: the scores on the axes that the dense table would give, the widest first.
inline Eigen::MatrixXd sparse_components(const SparseObjects& objects, Values weights, Index most,
                                         const Threads& threads) {
  const auto& [used, columns] = objects.columns();
  if (used.empty()) return Eigen::MatrixXd(objects.size(), 0);
  const SparseRows rows = columns.transposed();
  Eigen::MatrixXd axes(std::ssize(used), most + AxesSearch::spare), scores, weighted;
  for (Index c = 0; c < axes.cols(); ++c) {
    for (Index f = 0; f < axes.rows(); ++f)
      axes(f, c) = AxesSearch::start(c * objects.dims() + used[f]);
  }
  for (int round = 0; round <= AxesSearch::rounds; ++round) {
    // The weighted scores sum to 0, so the columns' means have no part in this product.
    if (round > 0) orthonormalise(axes = product(columns, weighted, threads));
    weighted = scores = product(rows, axes, threads);
    for (Index c = 0; c < scores.cols(); ++c) {
      const double mean = dot(weights, column(scores, c)) / sum(weights);
      for (Index i = 0; i < scores.rows(); ++i)
        weighted(i, c) = weights[i] * (scores(i, c) -= mean);
    }
  }
  const Panels<double> within(scores);
  const Eigen::MatrixXd turn =
      eigenvectors(inner_products<double>(within.span(), Panels<double>(weighted).span(), threads));
  return product(within.span(), take_columns(turn, all_indices(most))).matrix(objects.size());
}

/// The mean squared distance from the weighted mean.
inline double total_variance(const SparseObjects& objects, Values weights) {
  const SparseRows& columns = objects.columns().entries;
  const double total_weight = sum(weights);
  double squares = 0;
  for (Index f = 0; f < columns.rows(); ++f) {
    double mean = 0;
    for (const auto& [i, x] : columns.row(f)) mean += weights[i] * x / total_weight;
    for (const auto& [i, x] : columns.row(f)) squares += (x - mean) * (x - mean);
    squares += mean * mean * static_cast<double>(objects.size() - std::ssize(columns.row(f)));
  }
  return squares / static_cast<double>(objects.size());
}

}  // namespace soft_clustering::detail
