// The search for the centres from which the final run starts, on a sample. It does not depend on
// the weight: hard clusters are quick to find, and keep the small groups that a soft weight loses.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/optimise/descend.hpp"
#include "soft_clustering/cmwf/options.hpp"
#include "soft_clustering/cmwf/passes/float_copy.hpp"
#include "soft_clustering/cmwf/weights.hpp"
#include "soft_clustering/cmwf/weights/ladder.hpp"
#include "soft_clustering/partition/k_means.hpp"

namespace soft_clustering::detail {

/// What the stages of one fit share.
template <class T>
struct FitContext {
  const CMWFOptions& options;
  WeightLadder<T> ladder;
  Monitor monitor;
  Random random;
  bool samples_all_rows = false;
};

/// A run that goes just far enough to tell one optimum from another.
template <class T>
PrototypeRun<T> trial_run(BlockScanner<T>& sample, const MembershipStep<T>& step,
                          Prototypes<T> start, Monitor& monitor) {
  Momentum<T> momentum;
  return descend(sample, step, std::move(start), {.max_iter = 100, .tol = 1e-5}, momentum, monitor);
}

template <class T>
CostColumns costs_from_rows(BlockScanner<T>& sample) {
  return [&sample](const std::vector<Index>& rows) {
    return weighted_distances(sample, {rows_as_centers(sample, rows)});
  };
}

/// K rows by greedy k-means++ in the sample's geometry, or fewer if fewer are distinct.
template <class T>
Matrix<T> greedy_centers(BlockScanner<T>& sample, FitContext<T>& context) {
  const Eigen::VectorXd odds = sample.row_weights();
  return rows_as_centers(sample, greedy_seeds(entries(odds), context.options.n_clusters,
                                              costs_from_rows(sample), context.random));
}

/// K-means on a copy in float: K x d, or fewer if fewer rows are distinct.
template <class T>
Matrix<T> k_means_centers(BlockScanner<T>& sample, Index k, Index patience, Random& random) {
  const std::vector<double> scales = column_scales(sample);
  const FloatRows rows = float_copy(sample, scales);
  const Matrix<float> found = KMeansSearch(rows, k, random).best_centers(patience);
  Prototypes<T> all{rows.leave<T>(found)};
  for (Index f = 0; f < rows.d; ++f) {
    if (scales[f] > 0) all.centers.col(f) /= static_cast<T>(scales[f]);
  }
  for (Index j = 0; j < found.cols(); ++j) {  // rows on a sphere may cancel; then any will do
    const std::optional<Index> rejected = sample.geometry().project(all.centers);
    if (!rejected) break;
    all.centers.row(*rejected) = rows.leave<T>(rows.take({0}));
  }
  std::vector<Index> clamped;  // their rows lie further out than the floats could tell
  for (Index j = 0; j < found.cols(); ++j) {
    const auto is_clamped = [](float cell) { return std::abs(cell) >= FloatRows::reach; };
    const auto cells = column(found, j);
    if (std::any_of(cells.begin(), cells.end(), is_clamped)) clamped.push_back(j);
  }
  reseed(sample, clamped, all);
  return std::move(all.centers);
}

/// Settles the centres under the sample's own distances. Then it moves the least useful one to a
/// badly served row, until that has failed `n_init` times in a row.
template <class T>
Matrix<T> improve_by_swaps(BlockScanner<T>& sample, Matrix<T> centers, FitContext<T>& context) {
  constexpr double least_gain = 1e-4;  // as a share; two trial runs to one optimum differ by less
  constexpr Index extra_tries = 8;     // so that a small K gets a fair search too
  const MembershipStep<T> nearly_hard = make_step<T>(weights::G1(1.01));
  const Index k = centers.rows();
  PrototypeRun<T> best = trial_run(sample, nearly_hard, {std::move(centers)}, context.monitor);
  for (Index moves = 0, failures = 0; k > 1 && moves < k + extra_tries; ++moves) {
    if (failures == context.options.n_init || context.monitor.cancelled()) break;
    const Swap swap = best_swap(Service(weighted_distances(sample, best.prototypes)),
                                k / 2 + extra_tries, costs_from_rows(sample), context.random);
    if (swap.center < 0) break;
    Prototypes<T> swapped = best.prototypes;
    swapped.centers.row(swap.center) = rows_as_centers(sample, {swap.object});
    PrototypeRun<T> run = trial_run(sample, nearly_hard, std::move(swapped), context.monitor);
    failures = run.objective < (1 - least_gain) * best.objective ? 0 : failures + 1;
    if (run.objective < best.objective) best = std::move(run);
  }
  return std::move(best.prototypes.centers);
}

/// Rows that belong to the noise cluster must not take centres. They are those further than a
/// cluster's diameter from every seed, and the seeds that are alone.
template <class T>
void set_aside_noise(BlockScanner<T>& rows, const Matrix<T>& seeds) {
  const Nearest nearest = find_nearest(rows, {seeds});
  const auto is_near = [&](Index i) { return nearest.distance[i] <= 2 * 2 * rows.noise_cost(); };
  std::vector<Index> counts(seeds.rows());
  for (Index i = 0; i < rows.points().rows(); ++i) counts[nearest.cluster[i]] += is_near(i);
  rows.also_set_aside([&](Index i) { return !is_near(i) || counts[nearest.cluster[i]] < 2; });
  if (rows.row_weights().sum() == 0) rows.set_aside({});
}

/// Good hard centres in a geometry without shapes: K x d, or fewer if fewer rows are distinct.
template <class T>
Matrix<T> find_hard_centers(BlockScanner<T>& sample, FitContext<T>& context) {
  const Index k = context.options.n_clusters;
  BlockScanner<T> rows = sample.in(sample.geometry());
  if (sample.has_noise()) set_aside_noise(rows, greedy_centers(sample, context));
  Matrix<T> centers = k_means_centers(rows, k, context.options.n_init - 1, context.random);
  if (centers.rows() < k && sample.has_noise()) centers = greedy_centers(sample, context);
  if (centers.rows() < k || has_k_means_distances(sample)) return centers;
  return improve_by_swaps(sample, std::move(centers), context);
}

}  // namespace soft_clustering::detail
