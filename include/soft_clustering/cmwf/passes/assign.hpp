// Memberships and labels under given prototypes.
#pragma once

#include "soft_clustering/cmwf/passes/overlap.hpp"
#include "soft_clustering/cmwf/passes/typical_rows.hpp"
#include "soft_clustering/core/base.hpp"

namespace soft_clustering {

/// The memberships of some rows.
template <class Scalar>
struct CMWFPrediction : SoftPartition<Scalar> {
  Vector<Scalar> noise{};  ///< n: the membership in the noise cluster, or empty without one
  double objective = 0;    ///< of these rows
  /// n: from 1 in the dense half of a cluster towards 0 far from all. Empty if the model has no
  /// radii.
  Vector<Scalar> typicality{};
  std::vector<Index> outliers{};  ///< the rows, ascending, whose typicality is below 1/2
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

/// Unless `keep`, only the objective and the outliers are filled. What is kept is also added to
/// `overlaps`.
template <class T>
CMWFPrediction<T> assign_points(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                                const Prototypes<T>& prototypes, const RowJudge<T>& judge,
                                bool keep = true, Overlaps<T>* overlaps = nullptr) {
  const Points<T>& points = scanner.points();
  const Index n = keep ? points.rows() : 0;
  const Index k = prototypes.centers.rows();
  const bool judges = !judge.factors.empty();
  CMWFPrediction<T> result;
  points.ranks().together([&] {
    result = {{large_matrix<T>(n, k), Labels(n)}, Vector<T>(scanner.has_noise() ? n : 0)};
    result.typicality.resize(judges ? n : 0);
    prefer_huge_pages(result.typicality.data(), result.typicality.size() * sizeof(T));
  });
  Eigen::VectorXd objectives = Eigen::VectorXd::Zero(scanner.tasks(k));
  std::vector<std::vector<Index>> outliers(objectives.size());
  scanner.scan(prototypes, [&](auto block) {
    if (judges && simd::dispatch<RowJudge<T>>(judge, block)) {
      for (Index i = 0; i < block.rows; ++i) {
        const Index row = block.first_row + i;
        if (block.spare[i] < outlier_threshold && points.weight_as_given(row) > 0) {
          outliers[block.task].push_back(row);
        }
      }
    }
    if (judges && keep) std::copy_n(block.spare, block.rows, &result.typicality[block.first_row]);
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
  for (const std::vector<Index>& part : outliers) {
    result.outliers.insert(result.outliers.end(), part.begin(), part.end());
  }
  result.objective = points.to_objective(points.ranks().total(objectives.sum()));
  return result;
}

}  // namespace detail
}  // namespace soft_clustering
