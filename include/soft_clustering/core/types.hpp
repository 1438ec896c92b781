#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "soft_clustering/core/build_checks.hpp"

/// Evidential clustering and fuzzy c-means.
namespace soft_clustering {

/// A count or a position, from 0.
using Index = Eigen::Index;

/// A matrix of any size, stored column by column.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// A column of any length.
template <class Scalar>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

/// The cluster of each object, from 0.
using Labels = Eigen::VectorXi;

namespace detail {

constexpr Index ceil_div(Index count, Index size) {
  return (count + size - 1) / size;
}

/// Where part `part` of `count` nearly equal parts of [0, n) begins. Index may have only 32 bits.
constexpr Index part_begin(Index n, Index part, Index count) {
  return static_cast<Index>(static_cast<std::int64_t>(part) * n / count);
}

inline std::vector<Index> all_indices(Index n, Index first = 0) {
  std::vector<Index> indices(n);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

/// values[i] for each i of `indices`.
template <class T>
std::vector<T> taken(const std::vector<T>& values, const std::vector<Index>& indices) {
  std::vector<T> some(indices.size());
  for (std::size_t s = 0; s < some.size(); ++s) some[s] = values[indices[s]];
  return some;
}

/// The same for labels. If there are none, there are none for those indices either.
inline Labels taken(const Labels& labels, const std::vector<Index>& indices) {
  Labels some(labels.size() > 0 ? indices.size() : 0);
  for (Index s = 0; s < some.size(); ++s) some[s] = labels[indices[s]];
  return some;
}

/// The indices of the keys from lowest to highest; equal keys keep their order.
inline std::vector<Index> order_by(const Eigen::VectorXd& keys) {
  std::vector<Index> order = all_indices(keys.size());
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return keys[a] < keys[b] || (keys[a] == keys[b] && a < b); });
  return order;
}

template <class Scalar>
Matrix<Scalar> take_rows(const Matrix<Scalar>& matrix, const std::vector<Index>& rows) {
  Matrix<Scalar> taken(std::ssize(rows), matrix.cols());
  for (Index c = 0; c < taken.cols(); ++c) {
    for (Index r = 0; r < taken.rows(); ++r) taken(r, c) = matrix(rows[r], c);
  }
  return taken;
}

inline Eigen::MatrixXd take_columns(const Eigen::MatrixXd& matrix, const std::vector<Index>& cols) {
  const Index n = matrix.rows();
  Eigen::MatrixXd taken(n, std::ssize(cols));
  for (Index c = 0; c < taken.cols(); ++c)
    std::copy_n(matrix.data() + cols[c] * n, n, taken.data() + c * n);
  return taken;
}

/// Without a copy, if the type is the same.
template <class To, class From>
Matrix<To> converted(Matrix<From> matrix) {  // NOLINT(performance-unnecessary-value-param)
  if constexpr (std::is_same_v<To, From>) {
    return matrix;
  } else {
    return matrix.template cast<To>();
  }
}

inline Eigen::MatrixXd transposed(const Eigen::MatrixXd& matrix) {
  return matrix.transpose();
}

/// The column of each row's largest entry among the first `cols`, the lowest on a tie.
template <class Scalar>
Labels row_argmax(const Matrix<Scalar>& scores, Index cols = Eigen::Dynamic) {
  if (cols == Eigen::Dynamic) cols = scores.cols();
  Labels labels = Labels::Zero(scores.rows());
  for (Index i = 0; i < scores.rows(); ++i) {
    for (int k = 1; k < cols; ++k) {
      if (scores(i, k) > scores(i, labels[i])) labels[i] = k;
    }
  }
  return labels;
}

}  // namespace detail
}  // namespace soft_clustering
