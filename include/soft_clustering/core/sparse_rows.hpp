#pragma once

#include <cassert>
#include <numeric>
#include <span>
#include <vector>

#include "soft_clustering/core/matrix_source.hpp"
#include "soft_clustering/core/vectors.hpp"

namespace soft_clustering::detail {

/// A matrix without its zeros, built row by row: the edges of a graph, or each object's chances of
/// being in each cluster. The entries of a row are in no particular order.
class SparseRows {
 public:
  struct Entry {
    Index column;
    double value;
  };

  SparseRows() = default;
  explicit SparseRows(Index cols) : cols_(cols) {}

  /// A 1 in the column of each label. The row of a label of -1 is empty.
  SparseRows(const Labels& labels, Index cols) : cols_(cols) {
    for (const int label : entries(labels)) {
      if (label >= 0) add(label, 1);
      end_row();
    }
  }

  /// The stored entries of a source, by ascending column. They include stored zeros and NaN.
  template <class Scalar>
  explicit SparseRows(const MatrixSource<Scalar>& source)
      : cols_(source.cols()), first_(source.rows() + 1) {
    source.visit_entries(0, rows(), [&](Index i, Index j, Scalar) {
      if (i < 0 || i >= rows() || j < 0 || j >= cols_) {
        refuse("the entry at row ", i, ", column ", j, " lies outside the matrix");
      }
      ++first_[i + 1];
    });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    entries_.resize(first_.back());
    std::vector<Index> next = first_;
    source.visit_entries(0, rows(), [&](Index i, Index j, Scalar value) {
      if (next[i] > first_[i] && entries_[next[i] - 1].column >= j) {
        refuse("row ", i, " of the sparse matrix has column ", j, " twice or out of order");
      }
      entries_[next[i]++] = {j, value};
    });
  }

  void add(Index column, double value) {
    assert(column >= 0 && column < cols_);
    entries_.push_back({column, value});
  }
  void end_row() { first_.push_back(std::ssize(entries_)); }
  void add_row(std::span<const Entry> row) {
    entries_.insert(entries_.end(), row.begin(), row.end());
    end_row();
  }

  Index rows() const { return std::ssize(first_) - 1; }
  Index cols() const { return cols_; }
  Index n_entries() const { return std::ssize(entries_); }
  std::span<const Entry> row(Index i) const {
    assert(i >= 0 && i < rows());
    return {entries_.data() + first_[i], entries_.data() + first_[i + 1]};
  }
  std::span<Entry> row(Index i) {
    assert(i >= 0 && i < rows());
    return {entries_.data() + first_[i], entries_.data() + first_[i + 1]};
  }

  double row_sum(Index i) const {
    double total = 0;
    for (const Entry& entry : row(i)) total += entry.value;
    return total;
  }

  /// Of the finite entries, or 0 if none is positive.
  double largest() const {
    double most = 0;
    for (const auto& [column, value] : entries_)
      most = is_finite(value) ? std::max(most, value) : most;
    return most;
  }

  /// The column of each row's largest positive entry, or -1.
  Labels row_argmax() const {
    Labels labels(rows());
    for (Index i = 0; i < rows(); ++i) {
      Entry best{-1, 0};
      for (const Entry& entry : row(i)) best = entry.value > best.value ? entry : best;
      labels[i] = static_cast<int>(best.column);
    }
    return labels;
  }

  SparseRows take(const std::vector<Index>& some) const {
    SparseRows taken(cols_);
    for (const Index i : some) taken.add_row(row(i));
    return taken;
  }

  SparseRows transposed() const {
    SparseRows turned(rows());
    turned.first_.resize(cols_ + 1);
    for (const Entry& entry : entries_) ++turned.first_[entry.column + 1];
    std::partial_sum(turned.first_.begin(), turned.first_.end(), turned.first_.begin());
    turned.entries_.resize(entries_.size());
    std::vector<Index> next = turned.first_;
    for (Index i = 0; i < rows(); ++i) {
      for (const auto& [column, value] : row(i)) turned.entries_[next[column]++] = {i, value};
    }
    return turned;
  }

 private:
  Index cols_ = 0;
  std::vector<Entry> entries_;
  std::vector<Index> first_{0};
};

/// Adds up sparse rows, in time that follows their entries and not their width.
class SparseSum {
 public:
  explicit SparseSum(Index cols) : place_(cols, -1) {}

  void add(Index column, double value) {
    if (place_[column] < 0) {
      place_[column] = std::ssize(sums_);
      sums_.push_back({column, value});
    } else {
      sums_[place_[column]].value += value;
    }
  }

  void add(std::span<const SparseRows::Entry> row, double factor) {
    for (const auto& [column, value] : row) add(column, factor * value);
  }

  std::span<const SparseRows::Entry> sums() const { return sums_; }
  double operator[](Index column) const {
    return place_[column] < 0 ? 0 : sums_[place_[column]].value;
  }

  void clear() {
    for (const SparseRows::Entry& entry : sums_) place_[entry.column] = -1;
    sums_.clear();
  }

 private:
  std::vector<Index> place_;  // of each column among the sums, or -1
  std::vector<SparseRows::Entry> sums_;
};

/// Appends a row of chances in proportion to `odds`, without those below `least` times the best.
inline void add_chances(SparseRows& chances, std::span<const SparseRows::Entry> odds,
                        double least) {
  double best = 0, total = 0;
  for (const auto& [k, value] : odds) best = std::max(best, value);
  for (const auto& [k, value] : odds) total += value > least * best ? value : 0;
  for (const auto& [k, value] : odds) {
    if (value > least * best) chances.add(k, value / total);
  }
  chances.end_row();
}

/// The same for the first `cols` columns of each row of a matrix.
inline SparseRows chances_from(const Eigen::MatrixXd& odds, Index cols, double least = 0) {
  SparseRows chances(cols);
  std::vector<SparseRows::Entry> row(cols);
  for (Index i = 0; i < odds.rows(); ++i) {
    for (Index k = 0; k < cols; ++k) row[k] = {k, odds(i, k)};
    add_chances(chances, row, least);
  }
  return chances;
}

}  // namespace soft_clustering::detail
