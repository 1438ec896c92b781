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
  double farthest = 0;      // if asked for: of any row of this process from the old prototypes
};

/// The first `size` rows of `partial`, each summed.
inline Eigen::MatrixXd add_up_tasks(const Eigen::MatrixXd& partial, Index size,
                                    const Threads& threads) {
  constexpr Index stretch = 4096;  // for one thread
  Eigen::MatrixXd sums(size, 1);
  if (partial.cols() == 1) {
    std::copy_n(partial.data(), size, sums.data());
    return sums;
  }
  const auto cycles = static_cast<double>(std::min(stretch, size) * partial.cols());
  threads.for_each(ceil_div(size, stretch), cycles, [&](Index part) {
    const Index first = part * stretch;
    const Index count = std::min(stretch, size - first);
    const std::span<double> total = entries(sums).subspan(first, count);
    std::copy_n(&partial(first, 0), count, total.data());
    for (Index task = 1; task < partial.cols(); ++task) {
      add_scaled(total, 1, column(partial, task).subspan(first));
    }
  });
  return sums;
}

/// Distances, memberships, weights and sums, with no n x K matrix. The distances are the scanner's,
/// and the sums and the update those of `geometry`.
template <class T>
PrototypeUpdate<T> update_prototypes(BlockScanner<T>& scanner, const BlockGeometry<T>& geometry,
                                     const MembershipStep<T>& step, const Prototypes<T>& prototypes,
                                     bool finds_farthest = false) {
  const Index k = prototypes.centers.rows();
  const Index size = geometry.n_sums(k, prototypes.centers.cols(), scanner.points().masked());
  // For each task: the geometry's sums, then the objective.
  Eigen::MatrixXd& partial = scanner.cleared_sums(size + 1, k);
  std::vector<double> farthest(finds_farthest ? partial.cols() : 0);
  scanner.scan(prototypes, [&](const auto& block) {
    StepBlock<T> rows = block.step;
    T distance = 0;
    if (finds_farthest) rows.farthest = &distance;
    partial(size, block.task) += step(rows);
    if (finds_farthest && distance > farthest[block.task]) farthest[block.task] = distance;
    if (scanner.points().is_sparse()) {
      simd::dispatch<simd::AddSparseProducts<T>>(PanelSpan<const T>(block.view.values),
                                                 block.sparse, &partial(0, block.task));
    } else {
      geometry.add_sums(prototypes, block.view, column(partial, block.task).first(size));
    }
  });
  Eigen::MatrixXd sums = add_up_tasks(partial, size + 1, scanner.points().settings().threads);
  scanner.points().ranks().sum(sums);

  PrototypeUpdate<T> update{
      sums(size) + geometry.penalty(prototypes, scanner.summary()), prototypes, {}};
  std::vector<char> has_weight(k);
  const auto move = [&](Index j) {
    has_weight[j] =
        geometry.update(j, entries(sums).first(size), scanner.summary(), update.prototypes);
  };
  move(0);  // alone, since it may make room for all shapes
  const auto d = static_cast<double>(prototypes.centers.cols());
  scanner.points().settings().threads.for_each(
      k - 1, geometry.traits().learns_shapes ? d * d * d / 4 : 0, [&](Index j) { move(j + 1); });
  for (Index j = 0; j < k; ++j) {
    if (has_weight[j] == 0) update.idle.push_back(j);
  }
  if (finds_farthest) update.farthest = largest_of(farthest);
  return update;
}

}  // namespace soft_clustering::detail
