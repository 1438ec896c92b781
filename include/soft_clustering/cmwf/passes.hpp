// What one walk over the points can compute. Centres are in the points' frame.
#pragma once

#include <limits>
#include <vector>

#include "soft_clustering/cmwf/block_scanner.hpp"
#include "soft_clustering/core/base.hpp"

namespace soft_clustering {

/// The memberships of some rows. `noise` is empty without a noise cluster.
template <class Scalar>
struct CMWFPrediction : SoftPartition<Scalar> {
  Vector<Scalar> noise{};
  double objective = 0;  ///< of these rows
};

namespace detail {

template <class T>
struct CenterUpdate {
  double objective;  // in the frame, at the old centres
  Matrix<T> centers;
  std::vector<Index> idle;  // centres that no point gave any weight; they have not moved
};

/// One iteration: distances, memberships, weights and centre sums, with no n x K matrix.
template <class T>
CenterUpdate<T> update_centers(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                               const Matrix<T>& centers) {
  const Index k = centers.rows();
  const Index d = centers.cols();
  const bool masked = scanner.points().masked();
  // For each task: K x d sums of weight times x, the sums of the weights, and the objective.
  const Index size = k * (d + (masked ? d : 1)) + 1;
  Eigen::MatrixXd partial =
      Eigen::MatrixXd::Zero(size + 8, scanner.tasks(k));  // a cache line apart
  scanner.scan(centers, [&](const auto& block) {
    double* sums = &partial(0, block.task);
    sums[size - 1] += step(block.step);
    simd::add_inner_products<T>(block.distances, block.x, sums, k, simd::Prefetch(block.next));
    simd::add_inner_products<T>(block.distances, block.present, sums + k * d, k);
  });
  Eigen::MatrixXd sums = partial.topRows(size).rowwise().sum();
  scanner.points().ranks().sum(sums);

  CenterUpdate<T> update{sums(size - 1), centers, {}};
  for (Index j = 0; j < k; ++j) {
    bool idle = true;
    for (Index f = 0; f < d; ++f) {
      const double weight = sums(k * (d + (masked ? f : 0)) + j);
      if (weight <= 0) continue;
      update.centers(j, f) = static_cast<T>(sums(k * f + j) / weight);
      idle = false;
    }
    if (idle) update.idle.push_back(j);
  }
  return update;
}

/// Takes the noise membership out of a block's rows, and scales what is left to sum to 1. A row
/// that is all noise goes to its nearest centre, which is where that scaling tends.
template <class T, class Block>
void split_off_noise(const Block& block, const T* nearest, T* noise) {
  const Index k = block.distances.cols;
  for (Index i = 0; i < block.rows; ++i) {
    T* u = &block.distances(i, 0);
    noise[i] = u[k * panel_rows<T>];
    T rest = 0;
    for (Index j = 0; j < k; ++j) rest += u[j * panel_rows<T>];
    for (Index j = 0; j < k; ++j) {
      u[j * panel_rows<T>] = rest > 0 ? u[j * panel_rows<T>] / rest : T(nearest[i] == T(j));
    }
  }
}

template <class T>
CMWFPrediction<T> assign_points(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                                const Matrix<T>& centers) {
  const Index n = scanner.points().rows();
  CMWFPrediction<T> result;
  scanner.points().ranks().together([&] {
    result = {{large_matrix<T>(n, centers.rows()), Labels(n)},
              Vector<T>(scanner.has_noise() ? n : 0)};
  });
  Eigen::VectorXd objectives = Eigen::VectorXd::Zero(scanner.tasks(centers.rows()));
  scanner.scan(centers, [&](auto block) {
    T* best = block.spare + block.x.count * panel_rows<T>;
    const auto find_best = [&](T sign) {
      simd::dispatch<simd::RowMaximum<T>>(PanelSpan<const T>(block.distances), sign, block.spare,
                                          best);
    };
    if (scanner.has_noise()) find_best(-1);
    block.step.want_memberships = true;
    objectives[block.task] += step(block.step);
    if (scanner.has_noise()) split_off_noise(block, best, &result.noise[block.first_row]);
    find_best(1);
    std::copy_n(best, block.rows, &result.labels[block.first_row]);
    block.distances.copy_to(&result.memberships(block.first_row, 0), block.rows, n);
  });
  result.objective =
      scanner.points().to_objective(scanner.points().ranks().total(objectives.sum()));
  return result;
}

/// n x K: each point's weight times its squared distance, capped at that of the noise cluster.
template <class T>
Eigen::MatrixXd serving_costs(BlockScanner<T>& scanner, const Matrix<T>& centers) {
  using Column = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;
  constexpr Index height = panel_rows<T>;
  Eigen::MatrixXd costs(scanner.points().rows(), centers.rows());
  scanner.scan(centers, [&](const auto& block) {
    for (Index row = 0; row < block.rows; row += height) {
      const Index count = std::min(height, block.rows - row);
      const auto column = [&](Index j) { return Column(&block.distances(row, j), count); };
      for (Index j = 0; j < centers.rows(); ++j) {
        costs.col(j).segment(block.first_row + row, count) =
            (column(j).min(column(scanner.has_noise() ? centers.rows() : j)) *
             Column(block.step.row_weights + row, count))
                .template cast<double>();
      }
    }
  });
  return costs;
}

/// A centre has no coordinate in a column that is missing from every row.
template <class T>
void require_values_in_each_column(BlockScanner<T>& scanner) {
  const Index d = scanner.points().dims();
  Eigen::MatrixXd counts = Eigen::MatrixXd::Zero(d, scanner.tasks(1));
  scanner.scan(Matrix<T>::Zero(1, d), [&](const auto& block) {
    const PanelSpan<const T> weights{block.step.row_weights, block.x.count, 1, panel_rows<T>};
    simd::add_inner_products<T>(block.present, weights, &counts(0, block.task), d);
  });
  Eigen::MatrixXd totals = counts.rowwise().sum();
  scanner.points().ranks().sum(totals);
  if (Index f = 0; totals.col(0).minCoeff(&f) == 0) refuse("column ", f, " has no values");
}

/// Which centres are nearest to which points. Rows of weight 0 do not count.
struct Survey {
  static constexpr double no_row = std::numeric_limits<double>::max();

  Eigen::VectorXd first_row;  // K: the first point that has this centre as its nearest
  Index farthest_row = 0;     // the point that is farthest from every centre
  double farthest = 0;

  bool has_empty_cluster() const { return first_row.maxCoeff() == no_row; }
};

template <class T>
Survey survey(BlockScanner<T>& scanner, const Matrix<T>& centers) {
  const Index k = centers.rows();
  // For each task or rank: K first rows, the farthest row, and its distance.
  Eigen::MatrixXd found = Eigen::MatrixXd::Constant(k + 2, scanner.tasks(k), Survey::no_row);
  found.bottomRows(2).setZero();
  scanner.scan(centers, [&](const auto& block) {
    T* nearest = block.spare + block.x.count * panel_rows<T>;
    simd::dispatch<simd::RowMaximum<T>>(PanelSpan<const T>(block.distances), T(-1), block.spare,
                                        nearest);
    double* mine = &found(0, block.task);
    const Index first = scanner.points().range().first + block.first_row;
    for (Index i = 0; i < block.rows; ++i) {
      if (block.step.row_weights[i] == 0) continue;
      double& seen = mine[static_cast<Index>(nearest[i])];
      if (seen == Survey::no_row) seen = static_cast<double>(first + i);
      if (-block.spare[i] > mine[k + 1]) {
        mine[k] = static_cast<double>(first + i);
        mine[k + 1] = -block.spare[i];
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

}  // namespace detail
}  // namespace soft_clustering
