#pragma once

#include <algorithm>
#include <cassert>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/geometry/block_geometry.hpp"
#include "soft_clustering/cmwf/weights/membership_step.hpp"
#include "soft_clustering/points/points.hpp"

namespace soft_clustering::detail {

/// Walks the points in blocks that stay in cache, and measures each against K prototypes, which are
/// in the points' frame.
template <class T>
class BlockScanner {
 public:
  struct Block {
    Index task, first_row, rows;
    geometry::Block<T> view;  // its values are the rows x K distances
    StepBlock<T> step;        // the same, then the noise cluster if there is one
    T* spare;                 // two numbers for each row of the view
    T* present_shares;        // of each row's cells, if the view is masked
    simd::SparseSpan sparse;  // the rows of sparse points, whose view has no x
  };

  BlockScanner(const Points<T>& points, const BlockGeometry<T>& geometry,
               std::optional<double> noise_distance)
      : points_(points),
        geometry_(geometry),
        noise_distance_(noise_distance),
        workspaces_(points.settings().threads.size()),
        ones_(height, 1) {
    ones_.fill(1);
    if (noise_distance) {
      const double in_frame =
          std::min<double>(*noise_distance / points.frame().unit, Frame<T>::reach);
      noise_ = static_cast<T>(geometry.noise_cost(in_frame));
    }
  }

  /// The same rows, with the same ones set aside, in another geometry.
  BlockScanner in(const BlockGeometry<T>& geometry) const {
    BlockScanner other(points_, geometry, noise_distance_);
    other.set_aside(aside_);
    other.set_summary(summary_);
    return other;
  }

  const Points<T>& points() const { return points_; }
  const BlockGeometry<T>& geometry() const { return geometry_; }
  bool has_noise() const { return noise_distance_.has_value(); }
  std::optional<double> noise_distance() const { return noise_distance_; }

  /// What `measure` would give for the noise cluster.
  T noise_cost() const { return noise_; }

  /// From now on these rows of this process, which ascend, have weight 0.
  void set_aside(std::vector<Index> rows) {
    assert(std::is_sorted(rows.begin(), rows.end()));
    aside_ = std::move(rows);
  }
  void also_set_aside(const std::function<bool(Index row)>& is_unwanted) {
    std::vector<Index> rows;
    for (Index i = 0; i < points_.rows(); ++i) {
      if (is_unwanted(i) || std::binary_search(aside_.begin(), aside_.end(), i)) rows.push_back(i);
    }
    aside_ = std::move(rows);
  }
  const std::vector<Index>& aside() const { return aside_; }

  /// n: the weight of each row, with 0 for those set aside.
  Eigen::VectorXd row_weights() const {
    Eigen::VectorXd weights = points_.weights();
    if (weights.size() == 0) weights.setOnes(points_.rows());
    for (const Index row : aside_) weights[row] = 0;
    return weights;
  }

  /// What the geometry's updates are told of the table.
  void set_summary(TableSummary summary) { summary_ = std::move(summary); }
  const TableSummary& summary() const { return summary_; }

  /// Roughly, in an iteration without shapes.
  double cycles_for_row(Index n_centers) const {
    return static_cast<double>(n_centers) * (points_.cells_for_row() + 8) / 4;
  }

  Index tasks(Index n_centers) const {
    const double cycles = points_.rows() * cycles_for_row(n_centers);
    const Index shape_cost = geometry_.traits().learns_shapes ? points_.dims() : 1;
    // Each task has its own sums to clear and add up. If those are many, it needs rows to match,
    // and all tasks together must not fill the memory.
    constexpr Index many_sums = 4096, most_sums = 1 << 24, least_tasks = 4;
    const Index n_sums = geometry_.n_sums(n_centers, points_.dims(), false);
    const Index most = n_sums < many_sums ? ceil_div(n_panels(), 2)
                                          : std::min(ceil_div(n_panels(), 2 * batch),
                                                     std::max(most_sums / n_sums, least_tasks));
    if (!points_.is_sparse()) return task_count(most, cycles * shape_cost);
    // A task of sparse rows needs several times as many entries as it has sums.
    constexpr double least_work = 8;
    return task_count(std::min(most, static_cast<Index>(cycles / least_work / n_sums)), cycles);
  }

  /// Zeros, `size` for each task and a cache line more. The memory is kept for the next call.
  Eigen::MatrixXd& cleared_sums(Index size, Index n_centers) {
    constexpr Index cache_line = 8;
    sums_.resize(size + cache_line, tasks(n_centers));
    if (sums_.cols() == 1) return sums_.setZero();
    points_.settings().threads.for_each(sums_.cols(), static_cast<double>(size) / 2,
                                        [&](Index task) { sums_.col(task).setZero(); });
    return sums_;
  }

  /// The blocks of one task are visited in order, by one thread. A task ends early at a block of
  /// whose first row `is_done` holds.
  void scan(const Prototypes<T>& prototypes, const std::function<void(const Block&)>& visit,
            const std::function<bool(Index)>& is_done = {}) {
    const Index k = prototypes.centers.rows();
    assert(k > 0 && prototypes.centers.cols() == points_.dims());
    assert(prototypes.shapes.size() == 0 || prototypes.shapes.cols() == k);
    if (points_.is_sparse())
      sparse_centers_.assign({prototypes.centers.data(), k, 1}, k, points_.dims());
    points_.ranks().together([&] {
      points_.settings().threads.run(n_panels(), tasks(k), [&](const Task& task) {
        Workspace& space = workspaces_[task.worker];
        if (space.n_centers < k) space = Workspace(points_, k, std::min(batch, n_panels()));
        for (Index p = task.begin; p < task.end; p += batch) {
          Interruption::poll();
          if (is_done && is_done(p * height)) break;
          const Block block = read(k, task.index, p * height, std::min(batch, task.end - p), space);
          if (points_.is_sparse()) {
            simd::dispatch<simd::SparseDistances<T>>(sparse_centers_, block.sparse,
                                                     static_cast<T>(geometry_.sparse_factor()),
                                                     block.view.values);
          } else {
            geometry_.measure(prototypes, block.view);
          }
          visit(block);
        }
      });
    });
  }

 private:
  static constexpr Index height = panel_rows<T>;
  static constexpr Index batch = 8;  // panels in a block

  struct Workspace {
    Workspace() = default;
    Workspace(const Points<T>& points, Index k, Index count)
        : n_centers(k),
          x(points.settings().resident || points.is_sparse() ? 0 : count * height, points.width()),
          distances(count * height, k + 2),
          for_step(2 * height, k + 1),
          per_row(count * height, 4) {}

    Index n_centers = 0;
    Panels<T> x, distances, for_step, per_row, for_geometry;
    SparseRows sparse;
  };

  Index n_panels() const { return ceil_div(points_.rows(), height); }

  Block read(Index k, Index task, Index first, Index count, Workspace& space) const {
    assert(first % height == 0 && first < points_.rows() && k <= space.n_centers);
    const Index d = points_.dims();
    const Index rows = std::min(count * height, points_.rows() - first);
    const Index cols = has_noise() ? k + 1 : k;
    const bool is_sparse = points_.is_sparse();
    const PanelSpan<const T> panels =
        is_sparse ? PanelSpan<const T>{} : points_.block(first, space.x.span().panels(0, count));
    const PanelSpan<const T> present =
        points_.masked() ? panels.columns(d, d) : PanelSpan<const T>{ones_.data(), count, 1, 0};
    // With an even stride, the same column of each panel would compete for the same cache sets.
    const PanelSpan<T> distances{space.distances.data(), count, cols, (cols | 1) * height};
    T* weights = space.per_row.data();
    const Block block{
        task,
        first,
        rows,
        {count * height, is_sparse ? panels : panels.columns(0, d), present, points_.masked(),
         distances.columns(0, k), points_.upcoming(first + count * height, count),
         &space.for_geometry, rows == 1},
        {distances, weights, space.for_step.data(), false, rows},
        weights + count * height,
        weights + 3 * count * height,
        is_sparse ? points_.sparse_block(first, rows, space.sparse) : simd::SparseSpan()};
    fill_weights(block, weights);
    for (Index p = 0; has_noise() && p < count; ++p) {
      std::fill_n(distances.column(p, k), height, noise_);
    }
    if (points_.masked()) scale_for_gaps(block, weights);
    return block;
  }

  void fill_weights(const Block& block, T* weights) const {
    Eigen::Map<Vector<T>> all(weights, block.view.rows);
    if (points_.weights().size() == 0) {
      all.head(block.rows).setOnes();
    } else {
      all.head(block.rows) =
          points_.weights().segment(block.first_row, block.rows).template cast<T>();
    }
    all.tail(block.view.rows - block.rows).setZero();
    for (auto row = std::lower_bound(aside_.begin(), aside_.end(), block.first_row);
         row != aside_.end() && *row < block.first_row + block.rows; ++row) {
      weights[*row - block.first_row] = 0;
    }
  }

  /// A partial distance is the sum over the present cells, times d / (their number). That factor
  /// is the same for all centres, so it goes into the row's weight, and out of the noise distance.
  void scale_for_gaps(const Block& block, T* weights) const {
    using Column = Eigen::Map<Eigen::Array<T, height, 1>>;
    using Panel = Eigen::Map<const Eigen::Array<T, height, Eigen::Dynamic>>;
    const geometry::Block<T>& view = block.view;
    for (Index p = 0; p < view.x.count; ++p) {
      Column share(block.present_shares + p * height);
      share = Panel(view.present.column(p, 0), height, view.x.cols).rowwise().mean();
      const T least = T(1) / static_cast<T>(view.x.cols);
      Column(weights + p * height) *= (share > 0).select(share.max(least).inverse(), T(0));
      if (has_noise()) Column(view.values.column(p, view.values.cols)) *= share.max(least);
    }
  }

  const Points<T>& points_;
  const BlockGeometry<T>& geometry_;
  std::optional<double> noise_distance_;
  T noise_ = 0;
  std::vector<Index> aside_;
  TableSummary summary_;
  std::vector<Workspace> workspaces_;
  Panels<T> ones_;
  Eigen::MatrixXd sums_;
  simd::SparseDistances<T> sparse_centers_;
};

/// For each row of a block, the largest of sign times its values, and the column of that. Both lie
/// in the block's spare numbers.
template <class T>
struct RowExtremes {
  RowExtremes(const typename BlockScanner<T>::Block& block, T sign)
      : values(block.spare), columns(block.spare + block.view.rows) {
    const PanelSpan<const T> all = block.view.values;
    if (block.view.lone) {
      find_for_first_row(all, sign);
    } else {
      simd::dispatch<simd::RowMaximum<T>>(all, sign, values, columns);
    }
  }

  /// The padding gets the same.
  void find_for_first_row(PanelSpan<const T> all, T sign) const {
    const auto entry = [&](Index j) { return sign * *all.column(0, j); };
    Index best = 0;
    T largest = entry(0);
    for (Index j = 1; j < all.cols; ++j) {
      if (entry(j) > largest) largest = entry(best = j);
    }
    std::fill_n(values, panel_rows<T>, largest);
    std::fill_n(columns, panel_rows<T>, static_cast<T>(best));
  }

  T *values, *columns;
};

}  // namespace soft_clustering::detail
