// The first principal coordinates of some objects, from their dissimilarities alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/points/points.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

inline void centre(std::span<double> x) {
  const double mean = sum(x) / static_cast<double>(x.size());
  for (double& value : x) value -= mean;
}

/// Takes the mean away, and then the part along each of the first `count` unit columns of `basis`.
/// Leaves length 1, or all 0 if no more than rounding remains.
inline void orthonormalise(std::span<double> x, const Eigen::MatrixXd& basis, Index count) {
  constexpr double rounding = 1e-20;
  const double before = squared_norm(x);
  centre(x);
  for (Index c = 0; c < count; ++c) add_scaled(x, -dot(column(basis, c), x), column(basis, c));
  const double after = squared_norm(x);
  multiply(x, after > rounding * before ? 1 / std::sqrt(after) : 0);
}

/// n x n: the squared dissimilarities in units of `unit`. An unknown one is the mean of the known.
inline Panels<double> squared_dissimilarities(const Objects& objects, double unit,
                                              const Threads& threads) {
  constexpr double farthest = 1e30;  // in units; products of the squares are still finite
  const Index n = objects.size();
  Panels<double> squares(n, n);
  scan_strips(objects, objects, strip_tasks(objects, objects), threads,
              [&, per_unit = 1 / unit](Index /*task*/, Index row, PanelSpan<double> strip) {
                using Array = Eigen::Map<Eigen::ArrayXd>;
                const Index size = n * Objects::height;
                if (objects.allows_unknown())
                  std::replace_if(strip.data, strip.data + size, is_nan<double>, -unit);
                Array d(strip.data, size);
                Array(&squares.span()(row, 0), size) =
                    (d * per_unit).min(farthest) * (d * per_unit).min(farthest).abs();
              });
  if (objects.allows_unknown()) {
    const std::span<double> all(squares.data(), squares.size());
    const auto unknown = [](double square) { return square < 0; };
    const auto count = static_cast<double>(std::count_if(all.begin(), all.end(), unknown));
    const double known = std::max(static_cast<double>(n * (n - 1)) - count, 1.0);
    std::replace_if(all.begin(), all.end(), unknown, (sum(all) + count) / known);
  }
  for (Index i = 0; i < n; ++i) squares.span()(i, i) = 0;
  return squares;
}

/// Multiplies columns of mean 0 by the objects' inner products, but for a constant in each column.
class InnerProductsOf {
 public:
  /// `unit` is about the size of a dissimilarity.
  InnerProductsOf(const Objects& objects, double unit, const Threads& threads) {
    if (!objects.is_euclidean() || objects.features().dims() > objects.size() / 2) {
      factor_ = squared_dissimilarities(objects, unit, threads);
      return;
    }
    const Points<double>& points = objects.features();
    Eigen::MatrixXd rows(objects.size(), points.dims());
    for (Index row = 0; row < rows.rows(); row += Objects::height) {
      points.block(row, {})
          .columns(0, rows.cols())
          .copy_to(&rows(row, 0), std::min(Objects::height, rows.rows() - row), rows.rows());
    }
    for (Index f = 0; f < rows.cols(); ++f) centre(column(rows, f));
    multiply(entries(rows), points.frame().unit / unit);
    factor_ = Panels<double>(rows);
    has_features_ = true;
  }

  /// No more axes than this exist.
  Index rank() const { return factor_.span().cols; }

  /// X (Xᵀ columns) from features, and otherwise -D² columns / 2.
  Eigen::MatrixXd times(const Eigen::MatrixXd& columns) const {
    const Panels<double> product(columns);
    Eigen::MatrixXd right = Eigen::MatrixXd::Zero(rank(), columns.cols());
    if (has_features_) {
      simd::add_inner_products<double>(factor_.span(), product.span(), right.data(), rank());
    } else {
      add_scaled(entries(right), -0.5, entries(columns));
    }
    product.fill(0);
    simd::combine<simd::Product>(factor_.span(), {right.data(), 1, rank()}, product.span());
    Eigen::MatrixXd result(columns.rows(), columns.cols());
    product.span().copy_to(result.data(), result.rows(), result.rows());
    return result;
  }

 private:
  Panels<double> factor_;
  bool has_features_ = false;
};

/// n x at most `most`: classical scaling by subspace iteration, the widest axis first, in units of
/// `unit`. Axes of about the same width stay mixed. The objects must keep their rows.
inline Eigen::MatrixXd leading_axes(const Objects& objects, double unit, Index most,
                                    const Threads& threads) {
  constexpr int rounds = 6;  // an axis with twice the variance of the rest then leads 64 to 1
  constexpr double negligible = 1e-9;
  const InnerProductsOf products(objects, unit, threads);
  const Index count = std::min(most, products.rank());
  Eigen::MatrixXd axes, next(objects.size(), count);
  Random random(0);
  for (double& entry : entries(next)) entry = random.uniform();
  for (int round = 0; round < rounds; ++round) {
    axes.swap(next);
    for (Index c = 0; c < count; ++c) orthonormalise(column(axes, c), axes, c);
    next = products.times(axes);
  }
  // Dissimilarities that are not Euclidean also have axes of negative scatter.
  Eigen::VectorXd scatter(count);
  for (Index c = 0; c < count; ++c) {
    scatter[c] = dot(column(axes, c), column(next, c));
    multiply(column(axes, c), std::sqrt(std::max(scatter[c], 0.0)));
  }
  const double least = negligible * std::max(largest_of(entries(scatter)), 0.0);
  std::vector<Index> order = order_by(scatter);
  std::erase_if(order, [&](Index c) { return scatter[c] <= least; });
  return take_columns(axes, {order.rbegin(), order.rend()});
}

}  // namespace soft_clustering::detail
