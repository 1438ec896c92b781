// The passes that need only distances.
#pragma once

#include <limits>
#include <vector>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"

namespace soft_clustering::detail {

/// n x K: each point's weight times its distance, capped at that of the noise cluster.
template <class T>
Eigen::MatrixXd weighted_distances(BlockScanner<T>& scanner, const Prototypes<T>& prototypes) {
  using Column = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;
  constexpr Index height = panel_rows<T>;
  const Index k = prototypes.centers.rows();
  Eigen::MatrixXd costs(scanner.points().rows(), k);
  scanner.scan(prototypes, [&](const auto& block) {
    for (Index row = 0; row < block.rows; row += height) {
      const Index count = std::min(height, block.rows - row);
      const auto column = [&](Index j) { return Column(&block.view.values(row, j), count); };
      for (Index j = 0; j < k; ++j) {
        costs.col(j).segment(block.first_row + row, count) =
            (column(j).min(column(scanner.has_noise() ? k : j)) *
             Column(block.step.row_weights + row, count))
                .template cast<double>();
      }
    }
  });
  return costs;
}

/// Each point's nearest cluster, and its distance from that, whatever its weight.
struct Nearest {
  std::vector<int> cluster;
  std::vector<double> distance;
};

template <class T>
Nearest find_nearest(BlockScanner<T>& scanner, const Prototypes<T>& prototypes) {
  const Index n = scanner.points().rows();
  Nearest nearest{std::vector<int>(n), std::vector<double>(n)};
  scanner.scan(prototypes, [&](const auto& block) {
    const RowExtremes<T> least(block, -1);
    for (Index i = 0; i < block.rows; ++i) {
      nearest.cluster[block.first_row + i] = static_cast<int>(least.columns[i]);
      nearest.distance[block.first_row + i] = -least.values[i];
    }
  });
  return nearest;
}

/// The rows of this process, ascending, that have weight and lie further than `fence` from every
/// cluster.
template <class T>
std::vector<Index> rows_beyond(BlockScanner<T>& scanner, const Prototypes<T>& prototypes,
                               double fence) {
  std::vector<std::vector<Index>> found(scanner.tasks(prototypes.centers.rows()));
  scanner.scan(prototypes, [&](const auto& block) {
    const RowExtremes<T> least(block, -1);
    if (-Eigen::Map<const Vector<T>>(least.values, block.rows).minCoeff() <= fence) return;
    for (Index i = 0; i < block.rows; ++i) {
      if (-least.values[i] > fence && block.step.row_weights[i] > 0) {
        found[block.task].push_back(block.first_row + i);
      }
    }
  });
  std::vector<Index> rows;
  for (const std::vector<Index>& part : found) rows.insert(rows.end(), part.begin(), part.end());
  return rows;
}

/// Which clusters are nearest to which points, over all ranks. Rows of weight 0 do not count.
struct Occupancy {
  static constexpr double no_row = std::numeric_limits<double>::max();

  Eigen::VectorXd first_row;  // K: the first point that has this cluster as its nearest
  Index farthest_row = 0;     // the point that is farthest from every cluster
  double farthest = 0;

  bool has_empty_cluster() const { return first_row.maxCoeff() == no_row; }
};

template <class T>
Occupancy find_occupancy(BlockScanner<T>& scanner, const Prototypes<T>& prototypes) {
  const Index k = prototypes.centers.rows();
  // For each task or rank: K first rows, the farthest row, and its distance.
  Eigen::MatrixXd found = Eigen::MatrixXd::Constant(k + 2, scanner.tasks(k), Occupancy::no_row);
  found.bottomRows(2).setZero();
  scanner.scan(prototypes, [&](const auto& block) {
    const RowExtremes<T> least(block, -1);
    double* mine = &found(0, block.task);
    const Index first = scanner.points().range().first + block.first_row;
    for (Index i = 0; i < block.rows; ++i) {
      if (block.step.row_weights[i] == 0) continue;
      double& seen = mine[static_cast<Index>(least.columns[i])];
      if (seen == Occupancy::no_row) seen = static_cast<double>(first + i);
      if (-least.values[i] > mine[k + 1]) {
        mine[k] = static_cast<double>(first + i);
        mine[k + 1] = -least.values[i];
      }
    }
  });
  const auto merge = [k](const Eigen::MatrixXd& parts) {
    Index farthest = 0;
    parts.row(k + 1).maxCoeff(&farthest);
    Eigen::VectorXd merged = parts.col(farthest);
    for (Index j = 0; j < k; ++j) merged[j] = parts.row(j).minCoeff();
    return merged;
  };
  const Eigen::VectorXd mine = merge(found);
  const Eigen::VectorXd all = merge(scanner.points().ranks().gather(entries(mine)));
  return {all.head(k), static_cast<Index>(all[k]), all[k + 1]};
}

}  // namespace soft_clustering::detail
