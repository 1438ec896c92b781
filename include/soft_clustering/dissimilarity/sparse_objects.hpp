// Rows of features that are mostly zeros. Only the columns that two rows share cost time:
//
//     Σ (x - y)² = Σ x² + Σ y² - Σ_shared 2 x y        and likewise for Σ |x - y|
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/dissimilarity/metric_kernels.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/points/frame.hpp"

namespace soft_clustering::detail {

class SparseObjects : public Objects {
  using Row = std::span<const SparseRows::Entry>;

  /// What all parts of a set share.
  struct Table {
    SparseRows rows;  // in the unit, or for the cosine at length 1
    Metric metric;
    double unit = 1;
  };

 public:
  /// The entries by columns, which list the objects in ascending order.
  struct Columns {
    std::vector<Index> used;  // those that have an entry, ascending
    SparseRows entries;       // used x objects
  };

  /// The columns of each row must ascend. A set that is measured against another needs its unit.
  SparseObjects(SparseRows rows, Metric metric, std::optional<double> unit = std::nullopt)
      : SparseObjects(std::make_shared<Table>(checked(std::move(rows), metric, unit))) {}

  SparseObjects(std::shared_ptr<const Table> table, std::optional<std::vector<Index>> ids = {})
      : Objects(ids ? std::move(*ids) : all_indices(table->rows.rows()), false),
        table_(std::move(table)) {
    for (Index i = 0; i < size(); ++i) norms_.push_back(sum_terms(row_of(i), {}));
  }

  Index dims() const { return table_->rows.cols(); }
  Metric metric() const { return table_->metric; }
  double unit() const { return table_->unit; }

  /// As if each column were shared by one pair in ten, as words are.
  double cycles() const override {
    return 5 + 0.3 * table_->rows.n_entries() / table_->rows.rows();
  }

  std::unique_ptr<Objects> part(const std::vector<Index>& indices) const override {
    return std::make_unique<SparseObjects>(table_, taken(ids_, indices));
  }

  /// They are listed when first needed.
  const Columns& columns() const {
    std::call_once(is_listed_, [this] { columns_ = list_columns(); });
    return columns_;
  }

  void measure(Index row, const Objects& others, Index col, Index count,
               double* out) const override {
    std::vector<double> sums(count);
    for (Index r = 0; r < height; ++r) {
      if (row + r < size()) sum_row(row + r, dynamic_cast<const SparseObjects&>(others), col, sums);
      for (Index c = 0; c < count; ++c) out[c * height + r] = sums[c];
    }
    finish_sums(metric(), unit(), {out, out + count * height});
  }

  void measure_row(Index row, const Objects& others, double* out) const override {
    double* const end = out + others.n_panels() * height;
    std::fill(out + others.size(), end, 0.0);
    sum_row(row, dynamic_cast<const SparseObjects&>(others), 0, {out, out + others.size()});
    finish_sums(metric(), unit(), {out, end});
  }

 private:
  static Table checked(SparseRows rows, Metric metric, std::optional<double> unit) {
    std::vector<double> largest(rows.rows());
    for (Index i = 0; i < rows.rows(); ++i) {
      for (const auto& [j, x] : rows.row(i)) {
        if (check_cell(x, i, j, true))
          refuse("the value at row ", i, ", column ", j,
                 " is NaN, but a fit that kept its rows sparse takes no missing cells");
        largest[i] = std::max(largest[i], std::abs(x));
      }
      if (metric == Metric::cosine && largest[i] == 0)
        refuse("row ", i, " is all zeros, so it has no cosine to others");
    }
    // A power of two divides exactly, and keeps the squares within range.
    if (!unit) unit = std::ldexp(1.0, std::max(std::ilogb(largest_of(largest)), -1000));
    for (Index i = 0; i < rows.rows(); ++i) {
      double squares = 0;
      for (auto& [j, x] : rows.row(i)) {
        x /= metric == Metric::cosine ? largest[i] : *unit;
        x = std::clamp(x, -Frame<double>::reach, Frame<double>::reach);
        squares += x * x;
      }
      if (metric != Metric::cosine) continue;
      for (auto& [j, x] : rows.row(i)) x /= std::sqrt(squares);
    }
    return {std::move(rows), metric, metric == Metric::cosine ? 1 : *unit};
  }

  Row row_of(Index i) const { return table_->rows.row(ids_[i]); }

  Columns list_columns() const {
    std::vector<Index> used;
    for (Index i = 0; i < size(); ++i) {
      for (const auto& [j, x] : row_of(i)) used.push_back(j);
    }
    std::sort(used.begin(), used.end());
    used.erase(std::unique(used.begin(), used.end()), used.end());
    used.shrink_to_fit();
    SparseRows narrow(std::ssize(used));
    for (Index i = 0; i < size(); ++i) {
      for (const auto& [j, x] : row_of(i))
        narrow.add(std::lower_bound(used.begin(), used.end(), j) - used.begin(), x);
      narrow.end_row();
    }
    return {std::move(used), narrow.transposed()};
  }

  /// The metric's sum over the differences themselves.
  double sum_terms(Row ours, Row theirs) const {
    double total = 0;
    for (auto x = ours.begin(), y = theirs.begin(); x != ours.end() || y != theirs.end();) {
      const Index j =
          std::min(x != ours.end() ? x->column : dims(), y != theirs.end() ? y->column : dims());
      double step = x != ours.end() && x->column == j ? (x++)->value : 0;
      step -= y != theirs.end() && y->column == j ? (y++)->value : 0;
      total += metric() == Metric::manhattan ? std::abs(step) : step * step;
    }
    return total;
  }

  /// The metric's sums from our object i to the others from `first` on.
  void sum_row(Index i, const SparseObjects& others, Index first, std::span<double> sums) const {
    const auto& [used, entries] = others.columns();
    const bool is_manhattan = metric() == Metric::manhattan;
    const Index end = first + std::ssize(sums);
    std::fill(sums.begin(), sums.end(), 0);
    auto place = used.begin();
    for (const auto [j, x] : row_of(i)) {
      place = std::lower_bound(place, used.end(), j);
      if (place == used.end() || *place != j) continue;
      const Row holders = entries.row(place - used.begin());
      auto y = std::ranges::lower_bound(holders, first, {}, &SparseRows::Entry::column);
      for (; y != holders.end() && y->column < end; ++y) {
        sums[y->column - first] += is_manhattan
                                       ? std::abs(x) + std::abs(y->value) - std::abs(x - y->value)
                                       : 2 * x * y->value;
      }
    }
    constexpr double close = 1e-3;  // of the norms; a smaller difference has lost three digits
    for (Index other = first; other < end; ++other) {
      const double norms = norms_[i] + others.norms_[other], rest = norms - sums[other - first];
      sums[other - first] =
          rest > close * norms ? rest : sum_terms(row_of(i), others.row_of(other));
    }
  }

  std::shared_ptr<const Table> table_;
  std::vector<double> norms_;  // the metric's sum from each object to the origin
  mutable std::once_flag is_listed_;
  mutable Columns columns_;
};

}  // namespace soft_clustering::detail
