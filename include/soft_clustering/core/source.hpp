// Every input reaches the estimators as a MatrixSource, which is read a block at a time.
#pragma once

#include <type_traits>
#include <vector>

#include "soft_clustering/core/collective.hpp"
#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/core/types.hpp"

namespace soft_clustering {

/// Derive from this to feed the estimators from a file, a database or a formula.
template <class Scalar>
class MatrixSource {
 public:
  using Block = Eigen::Map<Matrix<Scalar>, 0, Eigen::OuterStride<>>;

  virtual ~MatrixSource() = default;

  virtual Index rows() const = 0;
  virtual Index cols() const = 0;

  /// Fills `out` with the block whose corner is (row, col). Several threads call it at once.
  virtual void copy_block(Index row, Index col, Block out) const = 0;

  /// True for dissimilarities that are symmetric and zero on the diagonal by construction.
  virtual bool is_pairwise() const { return false; }

  /// The processes that hold the other rows.
  virtual const Collective& collective() const { return Collective::alone(); }
};

namespace detail {

template <class Scalar>
typename MatrixSource<Scalar>::Block as_block(Scalar* data, Index rows, Index cols, Index stride) {
  return {data, rows, cols, Eigen::OuterStride<>(stride)};
}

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

/// A source of another scalar type.
template <class Scalar, class Other>
class CastSource : public MatrixSource<Scalar> {
 public:
  explicit CastSource(const MatrixSource<Other>& source) : source_(source) {}

  Index rows() const override { return source_.rows(); }
  Index cols() const override { return source_.cols(); }
  bool is_pairwise() const override { return source_.is_pairwise(); }
  const Collective& collective() const override { return source_.collective(); }

  void copy_block(Index row, Index col, typename MatrixSource<Scalar>::Block out) const override {
    Matrix<Other> block(out.rows(), out.cols());
    source_.copy_block(row, col, as_block(block.data(), out.rows(), out.cols(), out.rows()));
    out = block.template cast<Scalar>();
  }

 private:
  const MatrixSource<Other>& source_;
};

/// Some consecutive rows of another source.
template <class Scalar>
class RowWindow : public MatrixSource<Scalar> {
 public:
  RowWindow(const MatrixSource<Scalar>& source, Index first, Index count)
      : source_(source), first_(first), count_(count) {}

  Index rows() const override { return count_; }
  Index cols() const override { return source_.cols(); }

  void copy_block(Index row, Index col, typename MatrixSource<Scalar>::Block out) const override {
    source_.copy_block(first_ + row, col, out);
  }

 private:
  const MatrixSource<Scalar>& source_;
  Index first_, count_;
};

/// Returns use(source), where the source shows `input` as Scalar.
template <class Scalar, class Derived, class Use>
decltype(auto) with_source(const Eigen::DenseBase<Derived>& input, const Use& use) {
  using Source = StridedSource<Scalar, typename Derived::Scalar>;
  if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0) {
    return use(Source(input.derived()));
  } else {
    return use(Source(input.derived().eval()));
  }
}

template <class Scalar, class Other, class Use>
decltype(auto) with_source(const MatrixSource<Other>& input, const Use& use) {
  if constexpr (std::is_same_v<Scalar, Other>) {
    return use(input);
  } else {
    return use(CastSource<Scalar, Other>(input));
  }
}

/// Where this process's rows lie among those of all.
struct RowRange {
  template <class Scalar>
  explicit RowRange(const MatrixSource<Scalar>& source) : RowRange(source, source.collective()) {}

  template <class Scalar>
  RowRange(const MatrixSource<Scalar>& source, const Collective& processes) : ranks(processes) {
    const std::vector<double> heights = ranks.gather(static_cast<double>(source.rows()));
    const std::vector<double> widths = ranks.gather(static_cast<double>(source.cols()));
    first = static_cast<Index>(sum(Values(heights).first(ranks.rank())));
    total = static_cast<Index>(sum(heights));
    const Index fullest = place_of_largest(heights);
    cols = static_cast<Index>(widths[fullest]);
    for (int r = 0; r < ranks.size(); ++r) {
      if (heights[r] > 0 && widths[r] != widths[fullest]) {
        refuse("rank ", r, " has ", widths[r], " columns, but rank ", fullest, " has ", cols);
      }
    }
    require_not_empty(total, cols);
  }

  const Collective& ranks;
  Index first, total, cols;
};

/// The given rows of a whole table, on every rank. `source` has those from range.first.
template <class Scalar>
Eigen::MatrixXd gather_rows(const MatrixSource<Scalar>& source, const RowRange& range,
                            const std::vector<Index>& rows, const Threads& threads = Threads(1)) {
  const auto count = std::ssize(rows);
  Matrix<Scalar> local(count, range.cols);
  if (range.ranks.size() > 1) local.setZero();
  const auto copy = [&](const Task& task) {
    for (Index s = task.begin, run = 1; s < task.end; s += run, run = 1) {
      const Index row = rows[s] - range.first;
      if (row < 0 || row >= source.rows()) continue;
      while (s + run < task.end && rows[s + run] == rows[s] + run && row + run < source.rows())
        ++run;
      source.copy_block(row, 0, as_block(&local(s, 0), run, range.cols, count));
    }
  };
  range.ranks.together([&] { threads.run(count, task_count(count, 10.0 * local.size()), copy); });
  Eigen::MatrixXd all = converted<double>(std::move(local));
  range.ranks.sum(all);
  return all;
}

}  // namespace detail

/// A dense Eigen matrix, array, block, map or expression of any arithmetic type, or a MatrixSource.
template <class Input>
concept MatrixInput = std::is_base_of_v<MatrixSource<double>, Input> ||
    std::is_base_of_v<MatrixSource<float>, Input> || requires(const Input& input) {
  input.derived().coeff(0, 0);
  requires std::is_arithmetic_v<typename Input::Scalar>;
};

}  // namespace soft_clustering
