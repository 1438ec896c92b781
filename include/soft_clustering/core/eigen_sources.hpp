// The kinds of Eigen object, and the sources that read them in place.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>

#include "soft_clustering/core/matrix_source.hpp"

namespace soft_clustering::detail {

template <class Derived>
void accept_dense(const Eigen::DenseBase<Derived>&);

template <class Input>
concept EigenDense = requires(const Input& input) {
  accept_dense(input);
};

/// Eigen's DirectAccessBit does not tell: a selection of rows has it, but no data().
template <class Input>
concept DenseInMemory = EigenDense<Input> && requires(const Input& input) {
  input.data();
  input.rowStride();
};

/// A matrix or an array, as opposed to a view of one.
template <class Input>
concept OwnsEntries = std::is_base_of_v<typename Input::PlainObject, Input> ||
    !std::is_trivially_destructible_v<Input>;

/// Known by its members, so that Eigen's sparse module need not be included.
template <class Input>
concept EigenSparse = requires(const Input& input) {
  input.pruned();
};

/// A triangular, self-adjoint or diagonal view.
template <class Input>
concept EigenStructured = requires(const Input& input) {
  input.toDenseMatrix();
};

template <class Input>
concept EigenInput = std::is_arithmetic_v<typename Input::Scalar> &&
    (EigenDense<Input> || EigenSparse<Input> || EigenStructured<Input>);

/// Any Eigen object that has its coefficients in memory, read in place.
template <class Scalar, class Element = Scalar>
class StridedSource : public MatrixSource<Scalar> {
 public:
  template <class Dense>
  explicit StridedSource(const Dense& matrix)
      : data_(matrix.data()),
        rows_(matrix.rows()),
        cols_(matrix.cols()),
        row_stride_(matrix.rowStride()),
        col_stride_(matrix.colStride()) {}

  Index rows() const override { return rows_; }
  Index cols() const override { return cols_; }

  void copy_block(Index row, Index col, typename MatrixSource<Scalar>::Block out) const override {
    for (Index c = 0; c < out.cols(); ++c) {
      const Element* from = data_ + row * row_stride_ + (col + c) * col_stride_;
      Scalar* to = out.data() + c * out.outerStride();
      if (row_stride_ == 1 && out.rows() > 1) {
        std::copy_n(from, out.rows(), to);
      } else {
        for (Index r = 0; r < out.rows(); ++r) to[r] = static_cast<Scalar>(from[r * row_stride_]);
      }
    }
  }

 private:
  const Element* data_;
  Index rows_, cols_, row_stride_, col_stride_;
};

/// A sparse matrix in compressed rows or columns, read in place. Absent entries are 0.
template <class Scalar, class Element, class Position>
class SparseSource : public MatrixSource<Scalar> {
 public:
  template <class Sparse>
  explicit SparseSource(const Sparse& matrix)
      : values_(matrix.valuePtr()),
        inner_(matrix.innerIndexPtr()),
        starts_(matrix.outerIndexPtr()),
        counts_(matrix.innerNonZeroPtr()),
        n_entries_(starts_ ? 0 : matrix.nonZeros()),
        rows_(matrix.rows()),
        cols_(matrix.cols()),
        by_rows_(Sparse::IsRowMajor) {}

  Index rows() const override { return rows_; }
  Index cols() const override { return cols_; }

  void copy_block(Index row, Index col, typename MatrixSource<Scalar>::Block out) const override {
    out.setZero();
    const Index first = by_rows_ ? col : row;
    const Index last = first + (by_rows_ ? out.cols() : out.rows());
    for (Index line = 0; line < (by_rows_ ? out.rows() : out.cols()); ++line) {
      const std::span<const Position> filled = positions((by_rows_ ? row : col) + line);
      auto at = std::lower_bound(filled.begin(), filled.end(), first);
      for (; at != filled.end() && *at < last; ++at) {
        Scalar& cell = by_rows_ ? out(line, *at - first) : out(*at - first, line);
        cell = static_cast<Scalar>(values_[&*at - inner_]);
      }
    }
  }

 private:
  /// Those of the entries of one row, or column, ascending.
  std::span<const Position> positions(Index line) const {
    if (!starts_) return {inner_, inner_ + n_entries_};
    const Position* begin = inner_ + starts_[line];
    return {begin, counts_ ? begin + counts_[line] : inner_ + starts_[line + 1]};
  }

  const Element* values_;
  const Position* inner_;
  const Position* starts_;  // null for a sparse vector, which has n_entries_
  const Position* counts_;  // null unless room is left between the lines
  Index n_entries_, rows_, cols_;
  bool by_rows_;
};

}  // namespace soft_clustering::detail
