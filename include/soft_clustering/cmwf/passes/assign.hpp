// Memberships and labels under given prototypes.
#pragma once

#include "soft_clustering/cmwf/passes/overlap.hpp"
#include "soft_clustering/core/base.hpp"

namespace soft_clustering {

/// The memberships of some rows.
template <class Scalar>
struct CMWFPrediction : SoftPartition<Scalar> {
  Vector<Scalar> noise{};  ///< n: the membership in the noise cluster, or empty without one
  double objective = 0;    ///< of these rows
};

namespace detail {

/// Takes the noise membership out of a block's rows, and scales what is left to sum to 1. A row
/// that is all noise goes to its nearest centre, which is where that scaling tends.
template <class T>
void split_off_noise(PanelSpan<T> memberships, Index rows, const T* nearest, T* noise) {
  const Index k = memberships.cols;
  for (Index i = 0; i < rows; ++i) {
    T* u = &memberships(i, 0);
    noise[i] = u[k * panel_rows<T>];
    T rest = 0;
    for (Index j = 0; j < k; ++j) rest += u[j * panel_rows<T>];
    for (Index j = 0; j < k; ++j) {
      u[j * panel_rows<T>] = rest > 0 ? u[j * panel_rows<T>] / rest : T(nearest[i] == T(j));
    }
  }
}

/// Unless `keep`, only the objective is filled. What is kept is also added to `overlaps`.
template <class T>
CMWFPrediction<T> assign_points(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                                const Prototypes<T>& prototypes, bool keep = true,
                                Overlaps<T>* overlaps = nullptr) {
  const Points<T>& points = scanner.points();
  const Index n = keep ? points.rows() : 0;
  const Index k = prototypes.centers.rows();
  CMWFPrediction<T> result;
  points.ranks().together([&] {
    result = {{large_matrix<T>(n, k), Labels(n)}, Vector<T>(scanner.has_noise() ? n : 0)};
  });
  Eigen::VectorXd objectives = Eigen::VectorXd::Zero(scanner.tasks(k));
  scanner.scan(prototypes, [&](auto block) {
    const T* nearest = scanner.has_noise() ? RowExtremes<T>(block, -1).columns : nullptr;
    block.step.want_memberships = true;
    objectives[block.task] += step(block.step);
    if (!keep) return;
    if (nearest != nullptr) {
      split_off_noise(block.view.values, block.rows, nearest, &result.noise[block.first_row]);
    }
    std::copy_n(RowExtremes<T>(block, 1).columns, block.rows, &result.labels[block.first_row]);
    block.view.values.copy_to(&result.memberships(block.first_row, 0), block.rows, n);
    if (overlaps != nullptr) overlaps->add(block);
  });
  result.objective = points.to_objective(points.ranks().total(objectives.sum()));
  return result;
}

}  // namespace detail
}  // namespace soft_clustering
