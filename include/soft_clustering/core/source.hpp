// Every input reaches the estimators as a MatrixSource, which is read a block at a time.
#pragma once

#include <type_traits>
#include <vector>

#include "soft_clustering/core/eigen_sources.hpp"
#include "soft_clustering/core/matrix_source.hpp"
#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/core/types.hpp"

namespace soft_clustering {
namespace detail {

template <class Scalar>
typename MatrixSource<Scalar>::Block as_block(Scalar* data, Index rows, Index cols, Index stride) {
  return {data, rows, cols, Eigen::OuterStride<>(stride)};
}

/// A source of another scalar type.
template <class Scalar, class Other>
class CastSource : public MatrixSource<Scalar> {
 public:
  explicit CastSource(const MatrixSource<Other>& source) : source_(source) {}

  Index rows() const override { return source_.rows(); }
  Index cols() const override { return source_.cols(); }
  bool is_sparse() const override { return source_.is_sparse(); }
  bool is_pairwise() const override { return source_.is_pairwise(); }
  bool is_costly() const override { return source_.is_costly(); }
  const Collective& collective() const override { return source_.collective(); }

  void copy_block(Index row, Index col, typename MatrixSource<Scalar>::Block out) const override {
    Matrix<Other> block(out.rows(), out.cols());
    source_.copy_block(row, col, as_block(block.data(), out.rows(), out.cols(), out.rows()));
    out = block.template cast<Scalar>();
  }

  void visit_entries(Index row, Index count,
                     const MatrixSource<Scalar>::EntryVisitor& visit) const override {
    source_.visit_entries(row, count, [&](Index i, Index j, Other value) {
      visit(i, j, static_cast<Scalar>(value));
    });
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
  bool is_sparse() const override { return source_.is_sparse(); }

  void copy_block(Index row, Index col, typename MatrixSource<Scalar>::Block out) const override {
    source_.copy_block(first_ + row, col, out);
  }

  void visit_entries(Index row, Index count,
                     const MatrixSource<Scalar>::EntryVisitor& visit) const override {
    source_.visit_entries(first_ + row, count,
                          [&](Index i, Index j, Scalar value) { visit(i - first_, j, value); });
  }

 private:
  const MatrixSource<Scalar>& source_;
  Index first_, count_;
};

/// Not a concept, so that a compiler's error does not list all the alternatives.
template <class Input>
inline constexpr bool is_eigen_matrix_or_source =
    EigenInput<Input> || std::is_base_of_v<MatrixSource<double>, Input> ||
    std::is_base_of_v<MatrixSource<float>, Input>;

/// Returns use(source), where the source shows `input` as Scalar.
template <class Scalar, EigenInput Input, class Use>
decltype(auto) with_source(const Input& input, const Use& use) {
  using Element = std::remove_const_t<typename Input::Scalar>;
  if constexpr (DenseInMemory<Input>) {
    return use(StridedSource<Scalar, Element>(input));
  } else if constexpr (requires { input.outerIndexPtr(); }) {
    return use(SparseSource<Scalar, Element, typename Input::StorageIndex>(input));
  } else if constexpr (EigenStructured<Input>) {
    return with_source<Scalar>(input.toDenseMatrix(), use);
  } else {
    return with_source<Scalar>(typename Input::PlainObject(input), use);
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
  constexpr Index tile_rows = 24;         // whole cache lines, and no power of 2
  constexpr double cycles_per_cell = 10;  // scattered rows miss the cache
  const auto copy = [&](const Task& task) {
    // Rows go into a tile first: the cells of a row of `local` lie too far apart to stay in cache.
    const Index height = std::min(tile_rows, task.end - task.begin);
    Matrix<Scalar> tile(height, range.cols);
    for (Index first = task.begin; first < task.end; first += height) {
      const Index end = std::min(first + height, task.end);
      if (range.ranks.size() > 1) tile.setZero();
      for (Index s = first, run = 1; s < end; s += run, run = 1) {
        const Index row = rows[s] - range.first;
        if (row < 0 || row >= source.rows()) continue;
        while (s + run < end && rows[s + run] == rows[s] + run && row + run < source.rows()) ++run;
        source.copy_block(row, 0, as_block(&tile(s - first, 0), run, range.cols, height));
      }
      local.middleRows(first, end - first) = tile.topRows(end - first);
    }
  };
  range.ranks.together(
      [&] { threads.run(count, task_count(count, cycles_per_cell * local.size()), copy); });
  Eigen::MatrixXd all = converted<double>(std::move(local));
  range.ranks.sum(all);
  return all;
}

}  // namespace detail

/// A MatrixSource, or any dense or sparse Eigen matrix or expression of an arithmetic type. What is
/// in memory is read in place, and any other expression is evaluated first.
template <class Input>
concept MatrixInput = detail::is_eigen_matrix_or_source<Input>;

}  // namespace soft_clustering
