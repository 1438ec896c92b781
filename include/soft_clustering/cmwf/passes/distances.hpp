// The passes that need only distances.
#pragma once

#include <algorithm>
#include <atomic>
#include <limits>
#include <vector>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"

namespace soft_clustering::detail {

/// n x K: each point's weight times its distance, capped at that of the noise cluster.
template <class T>
Eigen::MatrixXd weighted_distances(BlockScanner<T>& scanner, const Prototypes<T>& prototypes) {
  using Column = Eigen::Map<Eigen::Array<T, panel_rows<T>, 1>>;
  const Index k = prototypes.centers.rows();
  Eigen::MatrixXd costs(scanner.points().rows(), k);
  scanner.scan(prototypes, [&](const auto& block) {
    const PanelSpan<T> values = block.view.values;
    for (Index p = 0; p < values.count; ++p) {
      const auto weights = Column::PlainObject::Map(block.step.row_weights + p * panel_rows<T>);
      for (Index j = 0; j < k; ++j) {
        Column cost(values.column(p, j));
        cost = cost.min(Column(values.column(p, scanner.has_noise() ? k : j))) * weights;
      }
    }
    values.copy_to(&costs(block.first_row, 0), block.rows, costs.rows());
  });
  return costs;
}

/// Each point's nearest cluster, and its distance from that, whatever its weight. A distance
/// over some of the cells is scaled up to all.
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
    for (Index i = 0; block.view.masked && i < block.rows; ++i) {
      if (const T share = block.present_shares[i]; share > 0)
        nearest.distance[block.first_row + i] /= share;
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

/// The row of weight, over all ranks, that is farthest from every cluster; the first, on a tie.
struct FarthestRow {
  Index row = 0;
  double distance = 0;
};

template <class T>
FarthestRow find_farthest_row(BlockScanner<T>& scanner, const Prototypes<T>& prototypes) {
  std::vector<FarthestRow> found(scanner.tasks(prototypes.centers.rows()));
  scanner.scan(prototypes, [&](const auto& block) {
    const RowExtremes<T> least(block, -1);
    for (Index i = 0; i < block.rows; ++i) {
      if (block.step.row_weights[i] == 0 || -least.values[i] <= found[block.task].distance)
        continue;
      found[block.task] = {scanner.points().range().first + block.first_row + i, -least.values[i]};
    }
  });
  FarthestRow mine;
  for (const FarthestRow& part : found) mine = part.distance > mine.distance ? part : mine;
  const std::vector<double> distances = scanner.points().ranks().gather(mine.distance);
  const std::vector<double> rows = scanner.points().ranks().gather(static_cast<double>(mine.row));
  const Index rank = place_of_largest(distances);
  return {static_cast<Index>(rows[rank]), distances[rank]};
}

/// Which clusters are nearest to some row of weight, over all ranks.
struct Occupancy {
  static constexpr Index no_row = std::numeric_limits<Index>::max();

  Eigen::VectorXd first_row;  // K: the first such row

  bool has_empty_cluster() const { return first_row.maxCoeff() == static_cast<double>(no_row); }
};

/// It reads no further once every cluster has a row.
template <class T>
Occupancy find_occupancy(BlockScanner<T>& scanner, const Prototypes<T>& prototypes) {
  const Index k = prototypes.centers.rows();
  const Index offset = scanner.points().range().first;
  std::vector<std::atomic<Index>> first(k);
  for (std::atomic<Index>& row : first) row.store(Occupancy::no_row, std::memory_order_relaxed);
  const auto note = [&](const auto& block) {
    const RowExtremes<T> least(block, -1);
    for (Index i = 0; i < block.rows; ++i) {
      const Index row =
          block.step.row_weights[i] > 0 ? offset + block.first_row + i : Occupancy::no_row;
      std::atomic<Index>& earliest = first[static_cast<Index>(least.columns[i])];
      for (Index seen = earliest; row < seen && !earliest.compare_exchange_weak(seen, row);) {
      }
    }
  };
  scanner.scan(prototypes, note, [&](Index row) {
    return std::all_of(first.begin(), first.end(), [&](Index seen) { return seen < offset + row; });
  });
  const std::vector<double> mine(first.begin(), first.end());
  return {scanner.points().ranks().gather(mine).rowwise().minCoeff()};
}

}  // namespace soft_clustering::detail
