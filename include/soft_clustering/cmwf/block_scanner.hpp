#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/membership_step.hpp"
#include "soft_clustering/points/points.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// Walks the points in blocks that stay in cache, and measures each against K centres.
template <class T>
class BlockScanner {
 public:
  struct Block {
    Index task, first_row, rows;
    PanelSpan<const T> x;        // rows x d
    PanelSpan<const T> present;  // rows x d if cells may be missing, else one column of ones
    PanelSpan<T> distances;      // rows x K, squared
    StepBlock<T> step;           // the same, then the noise cluster if there is one
    T* spare;                    // two numbers for each row
    PanelSpan<const T> next;     // the following rows, if they are in memory
  };

  BlockScanner(const Points<T>& points, std::optional<double> noise_distance)
      : points_(points), workspaces_(points.settings().threads.size()), ones_(height, 1) {
    ones_.fill(1);
    if (noise_distance) {
      const double in_frame =
          std::min<double>(*noise_distance / points.frame().unit, Frame<T>::reach);
      noise_ = static_cast<T>(in_frame * in_frame);
    }
  }

  const Points<T>& points() const { return points_; }
  bool has_noise() const { return noise_.has_value(); }

  Index tasks(Index n_centers) const {
    const double cycles =
        static_cast<double>(points_.rows()) * n_centers * (points_.dims() + 8) / 4;
    return task_count(ceil_div(n_panels(), 2), cycles);
  }

  /// `centers` are in the frame. The blocks of one task are visited in order, by one thread.
  void scan(const Matrix<T>& centers, const std::function<void(const Block&)>& visit) {
    const Index k = centers.rows();
    points_.ranks().together([&] {
      points_.settings().threads.run(n_panels(), tasks(k), [&](const Task& task) {
        Workspace& space = workspaces_[task.worker];
        if (space.n_centers < k) space = Workspace(points_, k, std::min(batch, n_panels()));
        for (Index p = task.begin; p < task.end; p += batch) {
          visit(measure(centers, task.index, p * height, std::min(batch, task.end - p), space));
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
          x(points.settings().resident ? 0 : count * height, points.width()),
          distances(count * height, k + 2),
          scratch(2 * height, k + 1),
          per_row(count * height, 3) {}

    Index n_centers = 0;
    Panels<T> x, distances, scratch, per_row;
  };

  Index n_panels() const { return ceil_div(points_.rows(), height); }

  Block measure(const Matrix<T>& centers, Index task, Index first, Index count,
                const Workspace& space) const {
    const Index k = centers.rows();
    const Index d = points_.dims();
    const Index rows = std::min(count * height, points_.rows() - first);
    const Index cols = has_noise() ? k + 1 : k;
    const PanelSpan<const T> panels = points_.block(first, space.x.span().panels(0, count));
    // With an even stride, the same column of each panel would compete for the same cache sets.
    const PanelSpan<T> distances{space.distances.span().data, count, cols, (cols | 1) * height};

    T* weights = space.per_row.span().data;
    const Block block{task,
                      first,
                      rows,
                      panels.columns(0, d),
                      points_.masked() ? panels.columns(d, d)
                                       : PanelSpan<const T>{ones_.span().data, count, 1, 0},
                      distances.columns(0, k),
                      {distances, weights, space.scratch.span().data, false},
                      weights + count * height,
                      points_.upcoming(first + count * height, count)};

    Eigen::Map<Vector<T>> row_weights(weights, count * height);
    if (points_.weights().size() == 0) {
      row_weights.head(rows).setOnes();
    } else {
      row_weights.head(rows) = points_.weights().segment(first, rows).template cast<T>();
    }
    row_weights.tail(count * height - rows).setZero();
    for (Index p = 0; has_noise() && p < count; ++p)
      std::fill_n(distances.column(p, k), height, *noise_);

    const simd::Factors<T> factors{centers.data(), k, 1};
    if (points_.masked()) {
      simd::combine<simd::SquaredDifference<true>>(block.x, factors, block.distances);
      scale_for_gaps(block, weights);
    } else {
      simd::combine<simd::SquaredDifference<>>(block.x, factors, block.distances);
    }
    return block;
  }

  /// A partial distance is the sum over the present cells, times d / (their number). That factor
  /// is the same for all centres, so it goes into the row's weight, and out of the noise distance.
  void scale_for_gaps(const Block& block, T* weights) const {
    using Column = Eigen::Map<Eigen::Array<T, height, 1>>;
    for (Index p = 0; p < block.x.count; ++p) {
      Column share(block.spare);
      share = Eigen::Map<const Eigen::Array<T, height, Eigen::Dynamic>>(block.present.column(p, 0),
                                                                        height, block.x.cols)
                  .rowwise()
                  .mean();
      const T least = T(1) / static_cast<T>(block.x.cols);
      Column(weights + p * height) *= (share > 0).select(share.max(least).inverse(), T(0));
      if (has_noise()) Column(block.distances.column(p, block.distances.cols)) *= share.max(least);
    }
  }

  const Points<T>& points_;
  std::vector<Workspace> workspaces_;
  Panels<T> ones_;
  std::optional<T> noise_;
};

}  // namespace soft_clustering::detail
