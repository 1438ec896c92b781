#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

/// A set of objects whose dissimilarities are computed or read on demand. NaN marks an unknown one.
class Objects {
 public:
  static constexpr Index height = panel_rows<double>;

  virtual ~Objects() = default;

  /// The number that this process holds.
  virtual Index size() const = 0;

  /// `indices` ascend, and count the objects of all processes. The subset is whole on each.
  virtual std::unique_ptr<Objects> subset(const std::vector<Index>& indices) const = 0;

  /// Fills a height x count panel with the dissimilarities from our objects row, row + 1, ... to
  /// the objects col, col + 1, ... of `others`, a set of the same kind. `row` starts a panel, and
  /// rows past the last get harmless values.
  virtual void measure(Index row, const Objects& others, Index col, Index count,
                       double* out) const = 0;

  /// The cost of one dissimilarity, roughly.
  virtual double cycles() const = 0;

  Index n_panels() const { return ceil_div(size(), height); }
};

/// A piece of the triangle row < col. Its entries outside that triangle are 0.
struct TriangleTile {
  static constexpr Index width = 2 * Objects::height;

  Index strip, row, col;
  PanelSpan<double> values;  // one panel

  std::span<double> entries() const { return {values.data, values.column(0, values.cols)}; }

  void clear_outside() const {
    for (Index c = 0; c < values.cols && col + c < row + Objects::height; ++c) {
      std::fill(values.column(0, c) + std::max<Index>(col + c - row, 0), values.column(0, c + 1),
                0.0);
    }
  }
};

inline Index strip_count(const Objects& objects) {
  return ceil_div(objects.size(), TriangleTile::width);
}

/// Visits each pair once. The tiles of a strip of columns are visited in order, by one thread.
inline void scan_triangle(const Objects& objects, const Threads& threads,
                          const std::function<void(const TriangleTile&)>& visit) {
  const Index n = objects.size();
  const Index strips = strip_count(objects);
  const bool small = task_count(strips, objects.cycles() * n * n / 2) == 1;
  threads.run(strips, small ? 1 : strips, [&](const Task& task) {
    alignas(64) double buffer[Objects::height * TriangleTile::width];
    for (Index index = task.begin; index < task.end; ++index) {
      const Index strip = strips - 1 - index;  // the longest first, so that threads end together
      const Index col = strip * TriangleTile::width;
      const Index count = std::min(TriangleTile::width, n - col);
      for (Index row = 0; row < col + count; row += Objects::height) {
        objects.measure(row, objects, col, count, buffer);
        const TriangleTile tile{strip, row, col, {buffer, 1, count, 0}};
        tile.clear_outside();
        visit(tile);
      }
    }
  });
}

/// The whole symmetric matrix, for a small set.
inline Eigen::MatrixXd square_matrix(const Objects& objects, const Threads& threads) {
  const Index n = objects.size();
  Eigen::MatrixXd all(n, n);
  scan_triangle(objects, threads, [&](const TriangleTile& tile) {
    for (Index j = tile.col; j < tile.col + tile.values.cols; ++j) {
      for (Index i = tile.row; i < std::min(j + 1, tile.row + Objects::height); ++i) {
        all(i, j) = all(j, i) = tile.values(i - tile.row, j - tile.col);
      }
    }
  });
  return all;
}

}  // namespace soft_clustering::detail
