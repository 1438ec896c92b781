// One iteration, in one walk over the points.
#pragma once

#include <vector>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"

namespace soft_clustering::detail {

template <class T>
struct PrototypeUpdate {
  double objective;  // in the frame, at the old prototypes, with the geometry's penalty
  Prototypes<T> prototypes;
  std::vector<Index> idle;  // clusters that no point gave any weight; they have not moved
};

/// Distances, memberships, weights and sums, with no n x K matrix. The distances are the scanner's,
/// and the sums and the update those of `geometry`.
template <class T>
PrototypeUpdate<T> update_prototypes(BlockScanner<T>& scanner, const BlockGeometry<T>& geometry,
                                     const MembershipStep<T>& step,
                                     const Prototypes<T>& prototypes) {
  const Index k = prototypes.centers.rows();
  const Index size = geometry.n_sums(k, prototypes.centers.cols(), scanner.points().masked());
  // For each task: the geometry's sums, then the objective.
  Eigen::MatrixXd& partial = scanner.cleared_sums(size + 1, k);
  scanner.scan(prototypes, [&](const auto& block) {
    partial(size, block.task) += step(block.step);
    geometry.add_sums(prototypes, block.view, column(partial, block.task).first(size));
  });
  constexpr Index stretch = 4096;  // of the sums, for one thread to add up
  Eigen::MatrixXd sums(size + 1, 1);
  scanner.points().settings().threads.for_each(
      ceil_div(size + 1, stretch), static_cast<double>(stretch * partial.cols()), [&](Index part) {
        const Index count = std::min(stretch, size + 1 - part * stretch);
        sums.col(0).segment(part * stretch, count) =
            partial.middleRows(part * stretch, count).rowwise().sum();
      });
  scanner.points().ranks().sum(sums);

  PrototypeUpdate<T> update{
      sums(size) + geometry.penalty(prototypes, scanner.summary()), prototypes, {}};
  for (Index j = 0; j < k; ++j) {
    if (!geometry.update(j, entries(sums).first(size), scanner.summary(), update.prototypes)) {
      update.idle.push_back(j);
    }
  }
  return update;
}

}  // namespace soft_clustering::detail
