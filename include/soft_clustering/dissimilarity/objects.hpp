#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

template <class T>
class Points;
class SparseRows;

/// A set of objects whose dissimilarities are computed or read on demand. NaN marks an unknown one.
class Objects {
 public:
  static constexpr Index height = panel_rows<double>;

  virtual ~Objects() = default;

  /// Each object's row in the input that it came from, counted over all processes.
  const std::vector<Index>& ids() const { return ids_; }

  /// Which of the objects has this id, or -1. The ids must ascend.
  Index place_of(Index id) const {
    if (id < size() && ids_[id] == id) return id;
    const auto place = std::lower_bound(ids_.begin(), ids_.end(), id);
    return place != ids_.end() && *place == id ? place - ids_.begin() : -1;
  }

  /// The number that this process holds.
  Index size() const { return std::ssize(ids_); }
  Index n_panels() const { return ceil_div(size(), height); }

  bool allows_unknown() const { return allows_unknown_; }

  /// `indices` count the objects of all processes, which all make this call and get the same.
  virtual std::unique_ptr<Objects> subset(const std::vector<Index>& indices) const {
    return part(indices);
  }

  /// `indices` count the objects of this process.
  virtual std::unique_ptr<Objects> part(const std::vector<Index>& indices) const = 0;

  /// Fills a height x count panel with the dissimilarities from our objects row, row + 1, ... to
  /// the objects col, col + 1, ... of `others`, a set of the same kind. `row` starts a panel, and
  /// rows past the last get harmless values.
  virtual void measure(Index row, const Objects& others, Index col, Index count,
                       double* out) const = 0;

  /// The same bits for our object `row` and all `others`. `out` has
  /// room for whole panels of the others, and those past the last get harmless values.
  virtual void measure_row(Index row, const Objects& others, double* out) const = 0;

  /// The cost of one dissimilarity, roughly.
  virtual double cycles() const = 0;

  /// Not if they are only the columns of a matrix whose rows are other objects.
  virtual bool knows_own_pairs() const { return true; }

  /// Only for a graph: the row of an object's id has the ids of its neighbours, the nearest first.
  virtual const SparseRows* edges() const { return nullptr; }

  virtual const Points<double>& features() const {
    throw std::logic_error("these objects have no features");
  }

  /// Whether features() has no gaps, and the straight distances between its rows are in the order
  /// of the dissimilarities.
  virtual bool is_euclidean() const { return false; }

  /// Turns squares of those distances into dissimilarities. There must be whole panels of them.
  virtual void from_squares(std::span<double> /*squares*/) const {}

 protected:
  Objects(std::vector<Index> ids, bool allows_unknown)
      : ids_(std::move(ids)), allows_unknown_(allows_unknown) {}

  std::vector<Index> ids_;

 private:
  bool allows_unknown_;
};

inline Index strip_tasks(const Objects& objects, const Objects& others) {
  return task_count(objects.n_panels(), objects.cycles() * objects.size() * others.size());
}

/// Calls visit(task, first row, strip) for each panel of `objects`, where the strip has its
/// dissimilarities to all `others`, and 0 in the rows past the last.
inline void scan_strips(const Objects& objects, const Objects& others, Index tasks,
                        const Threads& threads,
                        const std::function<void(Index, Index, PanelSpan<double>)>& visit) {
  constexpr Index height = Objects::height;
  std::vector<Panels<double>> buffers(threads.size());
  threads.run(objects.n_panels(), tasks, [&](const Task& task) {
    Panels<double>& buffer = buffers[task.worker];
    if (buffer.size() == 0) buffer = Panels<double>(height, others.size());
    const PanelSpan<double> strip = buffer.span();
    for (Index row = task.begin * height; row < task.end * height; row += height) {
      objects.measure(row, others, 0, strip.cols, strip.data);
      const Index rows = objects.size() - row;
      for (Index c = 0; rows < height && c < strip.cols; ++c)
        std::fill(strip.column(0, c) + rows, strip.column(0, c + 1), 0.0);
      visit(task.index, row, strip);
    }
  });
}

/// The same, but few objects are taken one by one, in visit_row(row, its dissimilarities). Those
/// are laid out as one panel, for kernels that treat each entry alike, and end in zeros.
inline void scan_strips_or_rows(
    const Objects& objects, const Objects& others, const Threads& threads,
    const std::function<void(Index, Index, PanelSpan<double>)>& visit_strip,
    const std::function<void(Index, PanelSpan<double>)>& visit_row) {
  if (objects.size() > most_lone_rows) {
    return scan_strips(objects, others, strip_tasks(objects, others), threads, visit_strip);
  }
  const Panels<double> buffer(Objects::height, others.n_panels());
  for (Index row = 0; row < objects.size(); ++row) {
    objects.measure_row(row, others, buffer.data());
    std::fill(buffer.data() + others.size(), buffer.data() + buffer.size(), 0.0);
    visit_row(row, buffer.span());
  }
}

/// Sets the unknown dissimilarities to 0, and returns their places.
inline std::vector<Index> clear_unknown(std::span<double> all) {
  std::vector<Index> places;
  if (!is_nan(sum(all))) return places;  // most tiles and strips have none
  for (Index e = 0; e < std::ssize(all); ++e) {
    if (!is_nan(all[e])) continue;
    all[e] = 0;
    places.push_back(e);
  }
  return places;
}

/// Sets the unknown ones to the mean of the known, or to 0 if none is.
inline void fill_with_mean(std::span<double> all) {
  if (!is_nan(sum(all))) return;
  double mean = 0, count = 0;
  for (const double& d : all) mean += is_nan(d) ? 0 : (d - mean) / ++count;
  std::replace_if(all.begin(), all.end(), is_nan<double>, mean);
}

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
  const bool brief = task_count(strips, objects.cycles() * n * n / 2) == 1;
  threads.run(strips, brief ? 1 : strips, [&](const Task& task) {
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
