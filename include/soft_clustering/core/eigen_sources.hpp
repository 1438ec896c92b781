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
concept EigenDense = requires(const Input& input) { accept_dense(input); };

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
concept EigenSparse = requires(const Input& input) { input.pruned(); };

/// A triangular, self-adjoint or diagonal view.
template <class Input>
concept EigenStructured = requires(const Input& input) { input.toDenseMatrix(); };

template <class Input>
concept EigenInput = std::is_arithmetic_v<typename Input::Scalar> &&
                     (EigenDense<Input> || EigenSparse<Input> || EigenStructured<Input>);

/// Entry (r, c) is data[r row_stride + c col_stride].
template <class Element>
struct StridedLayout {
  const Element* data;
  Index rows, cols, row_stride, col_stride;
};

/// Any matrix that has its entries in memory, read in place.
template <class Scalar, class Element = Scalar>
class StridedSource : public MatrixSource<Scalar> {
 public:
  explicit StridedSource(const StridedLayout<Element>& layout) : layout_(layout) {}

  template <DenseInMemory Dense>
  explicit StridedSource(const Dense& matrix)
      : layout_{matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(),
                matrix.colStride()} {}

  Index rows() const override { return layout_.rows; }
  Index cols() const override { return layout_.cols; }

  void copy_block(Index row, Index col, typename MatrixSource<Scalar>::Block out) const override {
    const Index step = layout_.row_stride;
    for (Index c = 0; c < out.cols(); ++c) {
      const Element* from = layout_.data + row * step + (col + c) * layout_.col_stride;
      Scalar* to = out.data() + c * out.outerStride();
      if (step == 1 && out.rows() > 1) {
        std::copy_n(from, out.rows(), to);
      } else {
        for (Index r = 0; r < out.rows(); ++r) to[r] = static_cast<Scalar>(from[r * step]);
      }
    }
  }

 private:
  StridedLayout<Element> layout_;
};

/// Compressed rows or columns, which are called lines here.
template <class Element, class Position>
struct SparseLayout {
  const Element* values;
  const Position* positions;  // of each value within its line, ascending
  const Position* starts;     // of each line among the values; null for a vector
  Index rows, cols;
  bool by_rows;
  const Position* counts = nullptr;  // of each line's values, if room is left between the lines
  Index n_values = 0;                // of a vector

  std::span<const Position> line(Index index) const {
    if (!starts) return {positions, positions + n_values};
    const Position* begin = positions + starts[index];
    return {begin, counts ? begin + counts[index] : positions + starts[index + 1]};
  }
};

/// A sparse matrix, read in place. Absent entries are 0.
template <class Scalar, class Element, class Position>
class SparseSource : public MatrixSource<Scalar> {
 public:
  explicit SparseSource(const SparseLayout<Element, Position>& layout) : layout_(layout) {}

  template <EigenSparse Sparse>
  explicit SparseSource(const Sparse& matrix)
      : layout_{matrix.valuePtr(),
                matrix.innerIndexPtr(),
                matrix.outerIndexPtr(),
                matrix.rows(),
                matrix.cols(),
                Sparse::IsRowMajor != 0,
                matrix.innerNonZeroPtr(),
                matrix.nonZeros()} {}

  Index rows() const override { return layout_.rows; }
  Index cols() const override { return layout_.cols; }
  bool is_sparse() const override { return true; }

  void copy_block(Index row, Index col, typename MatrixSource<Scalar>::Block out) const override {
    out.setZero();
    visit_block(row, col, out.rows(), out.cols(),
                [&](Index i, Index j, Scalar value) { out(i - row, j - col) = value; });
  }

  void visit_entries(Index row, Index count,
                     const MatrixSource<Scalar>::EntryVisitor& visit) const override {
    visit_block(row, 0, count, cols(), visit);
  }

 private:
  void visit_block(Index row, Index col, Index height, Index width, const auto& visit) const {
    const bool by_rows = layout_.by_rows;
    const Index first = by_rows ? col : row, last = first + (by_rows ? width : height);
    const Index first_line = by_rows ? row : col;
    for (Index line = first_line; line < first_line + (by_rows ? height : width); ++line) {
      const std::span<const Position> filled = layout_.line(line);
      auto at = std::lower_bound(filled.begin(), filled.end(), first);
      for (; at != filled.end() && *at < last; ++at) {
        const auto value = static_cast<Scalar>(layout_.values[&*at - layout_.positions]);
        visit(by_rows ? line : *at, by_rows ? *at : line, value);
      }
    }
  }

  SparseLayout<Element, Position> layout_;
};

}  // namespace soft_clustering::detail
