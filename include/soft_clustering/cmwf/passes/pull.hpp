#pragma once

#include <algorithm>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"

namespace soft_clustering::detail {

/// How the weights g(u) of one iteration would pull hard centres away from their own rows.
struct Pull {
  /// The share of all weight that rows give to clusters other than their nearest. With many
  /// features, that is how far towards the mean the centres move.
  double foreign;

  /// The largest share of a cluster's weight that it gets from other rows, less what its own rows
  /// give away. Even neighbours cancel; a small cluster is drawn into a large one.
  double lopsided;

  bool is_within(const Pull& limit) const {
    return foreign <= limit.foreign && lopsided <= limit.lopsided;
  }
};

template <class T>
Pull measure_pull(BlockScanner<T>& rows, const MembershipStep<T>& step,
                  const Prototypes<T>& prototypes) {
  using Column = Eigen::Array<T, panel_rows<T>, 1>;
  const Index k = prototypes.centers.rows();
  // The weight that each cluster gets, that its rows give in all, and what the nearest ones get.
  Eigen::MatrixXd partial = Eigen::MatrixXd::Zero(2 * k + 1, rows.tasks(k));
  rows.scan(prototypes, [&](const auto& block) {
    step(block.step);
    const RowExtremes<T> nearest(block, 1);
    double* sums = &partial(0, block.task);
    for (Index p = 0; p < block.view.values.count; ++p) {
      Column given = Column::Zero();
      for (Index j = 0; j < k; ++j) {
        given += Column::Map(block.view.values.column(p, j));
        sums[j] += Column::Map(block.view.values.column(p, j)).sum();
      }
      const Index first = p * panel_rows<T>;
      for (Index r = 0; r < panel_rows<T>; ++r) {
        sums[k + static_cast<Index>(nearest.columns[first + r])] += given[r];
      }
      sums[2 * k] += Column::Map(nearest.values + first).sum();
    }
  });
  const Eigen::VectorXd sums = partial.rowwise().sum();
  const double all = sum(entries(sums).first(k));
  Pull pull{all > 0 ? 1 - sums[2 * k] / all : 0, 0};
  for (Index j = 0; j < k; ++j) {
    if (sums[k + j] > 0) pull.lopsided = std::max(pull.lopsided, 1 - sums[k + j] / sums[j]);
  }
  return pull;
}

}  // namespace soft_clustering::detail
