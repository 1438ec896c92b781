// A copy of a sample in float, for work that need not be exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/geometry/wide_distances.hpp"
#include "soft_clustering/cmwf/passes/overlap.hpp"
#include "soft_clustering/core/quantile.hpp"

namespace soft_clustering::detail {

/// Whether the search among many clusters applies.
template <class T>
bool has_many_round_clusters(const BlockScanner<T>& sample, Index k) {
  return k >= many_clusters && sample.geometry().traits().is_euclidean;
}

/// Whether FloatRows tell all that the objective depends on.
template <class T>
bool is_plain(const BlockScanner<T>& sample) {
  return !sample.points().masked() && !sample.has_noise();
}

/// The chosen ones of d x K centres, one to a row.
inline Matrix<float> as_rows(const Matrix<float>& centers, const std::vector<Index>& chosen) {
  Matrix<float> rows(std::ssize(chosen), centers.rows());
  for (Index c = 0; c < rows.rows(); ++c) rows.row(c) = centers.col(chosen[c]);
  return rows;
}

/// Calls visit(first_row, distances) on all threads, for blocks of the rows of x.
inline void scan_distances(PanelSpan<const float> x, const Matrix<float>& centers,
                           const Threads& threads,
                           const std::function<void(Index, PanelSpan<float>)>& visit) {
  constexpr Index batch = 4;  // panels
  constexpr Index height = panel_rows<float>;
  const Index k = centers.rows();
  const Index n_blocks = ceil_div(x.count, batch);
  const double cycles = static_cast<double>(x.count * height * k) * (x.cols + 8) / 8;
  std::vector<Panels<float>> buffers(threads.size());
  threads.run(n_blocks, task_count(n_blocks, cycles), [&](const Task& task) {
    Panels<float>& buffer = buffers[task.worker];
    if (buffer.size() == 0) buffer = Panels<float>(batch * height, k | 1);
    for (Index p = task.begin * batch; p < std::min(task.end * batch, x.count); p += batch) {
      const Index count = std::min(batch, x.count - p);
      const PanelSpan<float> out = buffer.span().panels(0, count).columns(0, k);
      wide_distances<true>(x.panels(p, count), centers, out);
      visit(p * height, out);
    }
  });
}

/// sums += weight (x - origin), for d floats.
template <int Bytes>
SOFT_CLUSTERING_INLINE void add_offset(const float* x, const float* origin, float weight, Index d,
                                       float* sums) {
  using V = simd::Pack<float, Bytes>;
  Index f = 0;
  for (; f + V::size <= d; f += V::size) {
    mul_add(V::load(x + f) - V::load(origin + f), weight, V::load(sums + f)).store(sums + f);
  }
  for (; f < d; ++f) sums[f] += weight * (x[f] - origin[f]);
}

/// The rows of a sample that have weight, scaled so that a typical one is near 1. A missing cell
/// lies on the origin.
struct FloatRows {
  static constexpr double reach = 0x1p40;  // leaves room for sums of squares

  template <class T>
  explicit FloatRows(const BlockScanner<T>& sample) : threads(sample.points().settings().threads) {
    const Points<T>& points = sample.points();
    const PanelSpan<const T> x = points.upcoming(0, points.rows()).columns(0, points.dims());
    const Eigen::VectorXd all = sample.row_weights();
    std::vector<Index> kept;
    for (Index i = 0; i < all.size(); ++i) {
      if (all[i] > 0) kept.push_back(i);
    }
    n = std::ssize(kept);
    d = points.dims();
    for (const Index i : kept) weights.push_back(all[i]);
    unit = typical_size(x, kept);

    const Index padded = ceil_div(n, panel_rows<float>) * panel_rows<float>;
    by_rows = large_matrix<float>(d, n);
    panels = Panels<float>(n, d);
    threads.for_each(padded, 4.0 * d, [&](Index i) {
      const T* from = &x(kept[std::min(i, n - 1)], 0);
      float* to = &panels.span()(i, 0);
      for (Index f = 0; f < d; ++f) {
        const float cell = enter_cell(from[f * panel_rows<T>]);
        to[f * panel_rows<float>] = cell;
        if (i < n) by_rows(f, i) = cell;
      }
    });
  }

  float enter_cell(double value) const {
    return static_cast<float>(std::clamp(value * (1 / unit), -reach, reach));
  }

  /// K x d centres in the sample's frame, as d x K in that of these rows.
  template <class T>
  Matrix<float> enter(const Matrix<T>& centers) const {
    Matrix<float> entered(d, centers.rows());
    for (Index j = 0; j < centers.rows(); ++j) {
      for (Index f = 0; f < d; ++f) entered(f, j) = enter_cell(centers(j, f));
    }
    return entered;
  }

  template <class T>
  Matrix<T> leave(const Matrix<float>& centers) const {
    return centers.transpose().template cast<T>() * static_cast<T>(unit);
  }

  Index n_panels() const { return panels.span().count; }

  /// Into how many runs of panels to cut work on all rows.
  Index tasks(double cycles_for_row) const {
    return task_count(n_panels(), cycles_for_row * static_cast<double>(n));
  }

  /// Where the rows of such a run begin and end.
  std::pair<Index, Index> rows_of(const Task& task) const {
    return {task.begin * panel_rows<float>, std::min(task.end * panel_rows<float>, n)};
  }

  /// Calls visit(first_row, count, distances) for blocks of them, if there are any centres.
  void scan(const Task& task, const Matrix<float>& centers,
            const std::function<void(Index, Index, PanelSpan<float>)>& visit) const {
    if (centers.rows() == 0) return;
    scan_distances(panels.span().panels(task.begin, task.end - task.begin), centers, Threads(1),
                   [&](Index offset, PanelSpan<float> distances) {
                     const Index first = rows_of(task).first + offset;
                     visit(first, std::min(distances.count * panel_rows<float>, n - first),
                           distances);
                   });
  }

  template <class T>
  static double typical_size(PanelSpan<const T> x, const std::vector<Index>& rows) {
    constexpr Index count = 31;
    std::vector<double> sizes;
    for (const Index s : Random(0).spread_sample(std::ssize(rows), count)) {
      double largest = 0;
      for (Index f = 0; f < x.cols; ++f)
        largest = std::max<double>(largest, std::abs(x(rows[s], f)));
      if (largest > 0) sizes.push_back(largest);
    }
    return sizes.empty() ? 1 : std::ldexp(1.0, std::ilogb(select_quantile(sizes, 0.5)));
  }

  Threads threads;
  Index n = 0, d = 0;
  double unit = 1;
  std::vector<double> weights;
  Matrix<float> by_rows;  // d x n
  Panels<float> panels;   // n x d
};

}  // namespace soft_clustering::detail
