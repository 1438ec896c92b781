// A copy of a table in float, for work that need not be exact. Centres are d x K floats here.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/simd/sparse_products.hpp"

namespace soft_clustering::detail {

inline Matrix<float> take_centers(const Matrix<float>& centers, const std::vector<Index>& chosen) {
  Matrix<float> taken(centers.rows(), std::ssize(chosen));
  for (Index c = 0; c < taken.cols(); ++c) taken.col(c) = centers.col(chosen[c]);
  return taken;
}

/// Moves the entries of each column to distinct rows that are drawn at random.
inline SparseRows shuffle_columns(const SparseRows& rows, Random& random) {
  SparseRows columns = rows.transposed();
  std::vector<Index> places = all_indices(rows.rows());
  for (Index f = 0; f < columns.rows(); ++f) {
    for (Index used = 0; SparseRows::Entry& entry : columns.row(f)) {
      std::swap(places[used], places[used + random.below(rows.rows() - used)]);
      entry.column = places[used++];
    }
  }
  return columns.transposed();
}

/// Weighted rows in two layouts, or else sparse, divided by `unit` so that a typical one is near 1.
struct FloatRows {
  /// Cells are clamped to this, which leaves room for sums of squares.
  static constexpr double reach = 0x1p40;

  /// Takes the first of some rows, their number, and their squared distances from each centre.
  using Visit = std::function<void(Index first, Index count, PanelSpan<float> distances)>;

  /// There is a row for each weight, and cell(i, f) gives its values.
  template <class Cell>
  FloatRows(std::vector<double> row_weights, Index dims, const Cell& cell, const Threads& workers)
      : threads(workers),
        n(std::ssize(row_weights)),
        d(dims),
        unit(typical_size([&](Index i) {
          double largest = 0;
          for (Index f = 0; f < d; ++f) largest = std::max<double>(largest, std::abs(cell(i, f)));
          return largest;
        })),
        weights(std::move(row_weights)),
        by_rows(large_matrix<float>(d, n)),
        panels(n, d),
        per_unit_(1 / unit) {
    assert(n > 0 && d > 0);
    std::fill_n(panels.span().column(n_panels() - 1, 0), height * d, 0.0F);
    threads.for_each(n_panels(), 2.0 * height * d, [&](Index p) {
      constexpr Index stretch = 16;  // columns whose part of the panel stays in the first cache
      for (Index first = 0; first < d; first += stretch) {
        const Index end = std::min(first + stretch, d);
        for (Index i = p * height; i < std::min(n, (p + 1) * height); ++i) {
          float* in_panel = &panels.span()(i, 0);
          float* in_row = &by_rows(0, i);
          for (Index f = first; f < end; ++f)
            in_panel[f * height] = in_row[f] = enter_cell(cell(i, f));
        }
      }
    });
  }

  /// The same for sparse rows, whose columns ascend.
  FloatRows(std::vector<double> row_weights, SparseRows rows, const Threads& workers)
      : threads(workers),
        n(rows.rows()),
        d(rows.cols()),
        unit(typical_size([&](Index i) {
          double largest = 0;
          for (const auto& [f, value] : rows.row(i)) largest = std::max(largest, std::abs(value));
          return largest;
        })),
        weights(std::move(row_weights)),
        sparse(std::move(rows)),
        per_unit_(1 / unit) {
    for (Index i = 0; i < n; ++i) {
      for (auto& [f, value] : sparse->row(i)) value = enter_cell(value);
    }
  }

  /// d x count: the listed rows, as centres.
  Matrix<float> take(const std::vector<Index>& listed) const {
    if (!sparse) return take_centers(by_rows, listed);
    Matrix<float> taken = Matrix<float>::Zero(d, std::ssize(listed));
    for (Index c = 0; c < taken.cols(); ++c) {
      for (const auto& [f, value] : sparse->row(listed[c])) taken(f, c) = static_cast<float>(value);
    }
    return taken;
  }

  /// K x d centres in the table's units, as d x K in those of these rows.
  template <class T>
  Matrix<float> enter(const Matrix<T>& centers) const {
    assert(centers.cols() == d);
    Matrix<float> entered(d, centers.rows());
    for (Index j = 0; j < centers.rows(); ++j) {
      for (Index f = 0; f < d; ++f) entered(f, j) = enter_cell(centers(j, f));
    }
    return entered;
  }

  /// The inverse of `enter`.
  template <class T>
  Matrix<T> leave(const Matrix<float>& centers) const {
    return centers.transpose().template cast<T>() * static_cast<T>(unit);
  }

  /// Noise with the same values: `count` rows of weight 1, evenly spaced by weight, and then each
  /// column in an order of its own.
  FloatRows shuffled(Index count, Random& random) const {
    std::vector<Index> spaced(count);
    const double spacing = sum(weights) / static_cast<double>(count);
    double running = weights[0];
    for (Index s = 0, i = 0; s < count; ++s) {
      while (i + 1 < n && running < (static_cast<double>(s) + 0.5) * spacing)
        running += weights[++i];
      spaced[s] = i;
    }
    if (sparse) {
      return {std::vector<double>(count, 1), shuffle_columns(sparse->take(spaced), random),
              threads};
    }
    Matrix<float> cells = take(spaced).transpose();
    for (Index f = 0; f < d; ++f) {
      for (Index s = count - 1; s > 0; --s) std::swap(cells(s, f), cells(random.below(s + 1), f));
    }
    return {std::vector<double>(count, 1), d, [&](Index s, Index f) { return cells(s, f); },
            threads};
  }

  Index n_panels() const { return ceil_div(n, height); }

  /// Into how many runs of panels to cut work on all rows.
  Index tasks(double cycles_for_row) const {
    return task_count(n_panels(), cycles_for_row * static_cast<double>(n));
  }

  /// Where the rows of such a run begin and end.
  std::pair<Index, Index> rows_of(const Task& task) const {
    return {task.begin * height, std::min(task.end * height, n)};
  }

  /// Roughly what `scan` takes for one row.
  double cycles_for_scan(Index n_centers) const {
    const double cells = sparse ? simd::cells_per_entry * sparse->n_entries() / n : d;
    return static_cast<double>(n_centers) * (cells + 4) / 16;
  }

  /// Visits the rows of a task, a panel at a time, unless there are no centres. Sparse rows need
  /// the same centres in `strips`.
  void scan(const Task& task, const Matrix<float>& centers, const Visit& visit,
            const simd::SparseDistances<float>& strips = {}) const {
    assert(centers.rows() == d);
    if (centers.cols() == 0) return;
    const Panels<float> distances(height, centers.cols());
    for (Index p = task.begin; p < task.end; ++p) {
      const Index count = std::min(height, n - p * height);
      if (sparse) {
        simd::dispatch<simd::SparseDistances<float>>(
            strips, simd::SparseSpan{&*sparse, p * height, count}, 1.0F, distances.span());
      } else {
        simd::combine<simd::SquaredDifference<>, float>(panels.span().panels(p, 1),
                                                        {centers.data(), 1, d}, distances.span());
      }
      visit(p * height, count, distances.span());
    }
  }

  Threads threads;
  Index n, d;
  double unit;  // a power of two
  std::vector<double> weights;
  Matrix<float> by_rows;             // d x n
  Panels<float> panels;              // n x d
  std::optional<SparseRows> sparse;  // in place of both

 private:
  static constexpr Index height = panel_rows<float>;

  float enter_cell(double value) const {
    return static_cast<float>(std::min(std::max(value * per_unit_, -reach), reach));
  }

  /// About the median, over a few rows, of a row's largest cell.
  double typical_size(const std::function<double(Index row)>& largest_cell) const {
    constexpr Index count = 31;
    std::vector<double> sizes;
    for (const Index i : Random(0).spread_sample(n, count)) {
      if (const double largest = largest_cell(i); largest > 0) sizes.push_back(largest);
    }
    return sizes.empty() ? 1 : std::ldexp(1.0, std::ilogb(select_quantile(sizes, 0.5)));
  }

  double per_unit_;
};

}  // namespace soft_clustering::detail
