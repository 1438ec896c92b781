// Reading a table that is mostly zeros as its other entries.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/source.hpp"
#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/points/frame.hpp"

namespace soft_clustering::detail {

/// Gives the entries of `count` rows from `first`, checked and by ascending column.
using EntryReader = std::function<SparseRows(Index first, Index count)>;

/// The entries of some rows of any source. Their values are not checked.
template <class T>
SparseRows read_nonzeros(const MatrixSource<T>& source, Index first, Index count) {
  if (source.is_sparse()) {
    return count == source.rows() ? SparseRows(source)
                                  : SparseRows(RowWindow(source, first, count));
  }
  constexpr Index height = 8;  // a cache line of each column
  SparseRows rows(source.cols());
  Matrix<T> tile(std::min(height, count), source.cols());
  for (Index done = 0; done < count; done += height) {
    const Index some = std::min(height, count - done);
    source.copy_block(first + done, 0, as_block(tile.data(), some, tile.cols(), tile.rows()));
    for (Index i = 0; i < some; ++i) {
      for (Index f = 0; f < tile.cols(); ++f) {
        if (is_nan(tile(i, f)) || tile(i, f) != 0) rows.add(f, tile(i, f));
      }
      rows.end_row();
    }
  }
  return rows;
}

/// The median number of entries in a few rows, which is the same for a dense copy.
template <class T>
double typical_entries(const MatrixSource<T>& source) {
  constexpr Index enough = 15;
  std::vector<double> counts;
  for (const Index i : Random(0).spread_sample(source.rows(), enough)) {
    const SparseRows one = read_nonzeros(source, i, 1);
    const auto is_stored_zero = [](SparseRows::Entry e) {
      return !is_nan(e.value) && e.value == 0;
    };
    counts.push_back(
        static_cast<double>(one.n_entries() - std::ranges::count_if(one.row(0), is_stored_zero)));
  }
  return select_quantile(counts, 0.5);
}

/// So many sparse rows are read at once, where not all are kept.
inline constexpr Index sparse_window = 4096;

/// Some ascending rows of the source, through its reader. A sparse source is read in windows,
/// because one that is stored by columns is searched in every column for each read.
template <class T>
SparseRows gather_entries(const MatrixSource<T>& source, const EntryReader& read,
                          const std::vector<Index>& rows) {
  const Index window = source.is_sparse() ? sparse_window : 1;
  SparseRows gathered(source.cols());
  for (auto row = rows.begin(); row != rows.end();) {
    const Index first = *row;
    const auto end = std::lower_bound(row, rows.end(), first + window);
    const SparseRows all = read(first, end[-1] + 1 - first);
    for (; row != end; ++row) gathered.add_row(all.row(*row - first));
  }
  return gathered;
}

/// Moves entries into a frame, and returns the largest coordinate. A column whose origin is not 0
/// gets an entry in every row. Such a column is filled in most rows anyway.
template <class T>
T enter_frame(SparseRows& rows, const Frame<T>& frame, const std::vector<Index>& shifted) {
  if (!shifted.empty()) {
    SparseRows filled(rows.cols());
    for (Index i = 0; i < rows.rows(); ++i) {
      auto next = shifted.begin();
      for (const auto& [f, value] : rows.row(i)) {
        for (; next != shifted.end() && *next <= f; ++next) {
          if (*next < f) filled.add(*next, 0);
        }
        filled.add(f, value);
      }
      for (; next != shifted.end(); ++next) filled.add(*next, 0);
      filled.end_row();
    }
    rows = std::move(filled);
  }
  const auto per_unit = static_cast<T>(1 / frame.unit);
  T largest = 0;
  for (Index i = 0; i < rows.rows(); ++i) {
    for (auto& [f, value] : rows.row(i)) {
      const T moved = (static_cast<T>(value) - frame.origin[f]) * per_unit;
      largest = std::max(largest, std::abs(moved));
      value = std::clamp(moved, -frame.reach, frame.reach);
    }
  }
  return largest;
}

/// Rows with ascending columns as a source. They must outlive it.
template <class T>
class SparseRowsSource : public MatrixSource<T> {
 public:
  explicit SparseRowsSource(const SparseRows& rows) : rows_(rows) {}

  Index rows() const override { return rows_.rows(); }
  Index cols() const override { return rows_.cols(); }
  bool is_sparse() const override { return true; }

  void copy_block(Index row, Index col, MatrixSource<T>::Block out) const override {
    out.setZero();
    visit_entries(row, out.rows(), [&](Index i, Index f, T value) {
      if (f >= col && f < col + out.cols()) out(i - row, f - col) = value;
    });
  }

  void visit_entries(Index row, Index count,
                     const MatrixSource<T>::EntryVisitor& visit) const override {
    for (Index i = row; i < row + count; ++i) {
      for (const auto& [f, value] : rows_.row(i)) visit(i, f, static_cast<T>(value));
    }
  }

 private:
  const SparseRows& rows_;
};

}  // namespace soft_clustering::detail
