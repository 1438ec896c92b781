// The search for a start in a geometry that learns shapes.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/geometry/euclidean.hpp"
#include "soft_clustering/cmwf/passes/columns.hpp"
#include "soft_clustering/cmwf/passes/overlap.hpp"
#include "soft_clustering/cmwf/start/cluster_sizes.hpp"
#include "soft_clustering/cmwf/start/hard_centers.hpp"
#include "soft_clustering/cmwf/start/scaled_columns.hpp"

namespace soft_clustering::detail {

/// The shapes of the rows that `round` gives each centre. The spread of those rows becomes the
/// summary of `shaped`, which walks the same rows.
template <class T>
Prototypes<T> first_shapes(BlockScanner<T>& round, BlockScanner<T>& shaped,
                           const MembershipStep<T>& step, const Prototypes<T>& centers) {
  BlockScanner<T> all = shaped.in(round.geometry());
  shaped.set_summary(summarise(all, centers));
  round.set_summary(shaped.summary());
  return update_prototypes(round, shaped.geometry(), step, centers).prototypes;
}

/// The log-likelihood of the sample, up to a constant, as a mixture of Gaussians with the
/// prototypes' shapes, each with the weight and the volume of its own rows.
template <class T>
double mixture_likelihood(BlockScanner<T>& sample, const Prototypes<T>& prototypes) {
  const Index k = prototypes.centers.rows();
  const auto d = static_cast<double>(std::max<Index>(sample.summary().n_varied(), 1));
  const ClusterSizes sizes(sample, prototypes);
  const Eigen::VectorXd weights = sample.row_weights();
  std::vector<double> variances(k), log_heights(k);
  for (Index j = 0; j < k; ++j) {
    if (sizes.rows(j).empty()) return std::numeric_limits<double>::lowest();
    double scatter =
        sample.geometry().penalty(take_clusters(prototypes, {j}), sample.summary()) / k;
    for (const Index i : sizes.rows(j)) scatter += weights[i] * sizes.nearest().distance[i];
    variances[j] = std::max(scatter / sizes.weights()[j] / d, std::numeric_limits<double>::min());
    log_heights[j] = std::log(sizes.weights()[j]) - d / 2 * std::log(variances[j]);
  }
  const Eigen::MatrixXd costs = weighted_distances(sample, prototypes);
  std::vector<double> logs(k);
  double total = 0;
  for (Index i = 0; i < costs.rows(); ++i) {
    if (weights[i] == 0) continue;
    for (Index j = 0; j < k; ++j) {
      logs[j] = log_heights[j] - costs(i, j) / weights[i] / variances[j] / 2;
    }
    const double highest = largest_of(logs);
    double density = 0;
    for (const double term : logs) density += std::exp(term - highest);
    total += weights[i] * (highest + std::log(density));
  }
  return total;
}

/// ν, if the distances within each cluster vary as χ² with ν degrees of freedom does. That is d
/// for Gaussians, and less under heavy tails.
template <class T>
double degrees_of_freedom(BlockScanner<T>& sample, const Prototypes<T>& prototypes) {
  const ClusterSizes sizes(sample, prototypes);
  const Eigen::VectorXd weights = sample.row_weights();
  double variance = 0;  // of a distance over its cluster's mean
  for (Index j = 0; j < prototypes.centers.rows(); ++j) {
    double total = 0;
    for (const Index i : sizes.rows(j)) total += weights[i] * sizes.nearest().distance[i];
    if (total == 0) continue;
    for (const Index i : sizes.rows(j)) {
      const double offset = sizes.nearest().distance[i] / total * sizes.weights()[j] - 1;
      variance += weights[i] * offset * offset / sample.summary().weight;
    }
  }
  return 2 / std::max(variance, 2 / std::max<double>(sample.summary().n_varied(), 1));
}

/// Among Gaussians the odds of a cluster fall as d_ij^(-ν/2). Under a far softer weight, the rows
/// of the others stretch a shape, which so gets more of them, until the clusters merge. So if the
/// round clusters are distinct, the weight moves on until it is as crisp as those odds. That needs
/// more rows than columns.
template <class T>
Index rung_for_shapes(BlockScanner<T>& shaped, BlockScanner<T>& round,
                      const WeightLadder<T>& ladder, const Prototypes<T>& centers, Index rung) {
  constexpr double distinct_overlap = 0.5;  // neighbours that merely touch have about 0.2
  const MembershipStep<T> step = ladder.step(rung);
  if (rung + 1 >= ladder.size || round.points().rows() <= round.points().dims()) return rung;
  if (largest_overlap(round, step, centers) > distinct_overlap) return rung;
  const double nu = degrees_of_freedom(shaped, first_shapes(round, shaped, step, centers));
  const double ratio = 1 + 2 / nu;
  const double posterior = 1 / (1 + std::pow(ratio, -nu / 2));
  while (rung + 1 < ladder.size && two_memberships(ladder.step(rung), ratio).first < posterior)
    ++rung;
  return rung;
}

/// Finds several optima and keeps the likeliest. The objective is a poor judge between them: it
/// holds all volumes equal, and so prefers slices of a large cluster to a whole one.
template <class T>
class ShapeSearch {
 public:
  /// `shaped` and `round` walk the same sample, the second in a geometry without shapes.
  ShapeSearch(BlockScanner<T>& shaped, BlockScanner<T>& round, FitContext<T>& context, Index rung)
      : shaped_(shaped), round_(round), context_(context), step_(context.ladder.step(rung)) {}

  Prototypes<T> best(const Prototypes<T>& round_start) {
    const Index k = context_.options.n_clusters;
    const BlockGeometryOf<T, geometry::Euclidean> as_given({});
    BlockScanner<T> unscaled = shaped_.in(as_given);
    Prototypes<T> hard{find_hard_centers(unscaled, context_)};
    if (hard.centers.rows() < k) hard = round_start;

    // With few rows for each parameter, some shapes are likely by chance. Then the columns as given
    // are trusted, unless the scaled ones give far smaller clusters.
    const TableSummary within = summarise(round_, round_start);
    const Index d = within.n_varied();
    if (shaped_.points().rows() < rows_for_each_parameter * k * d * (d + 3) / 2) {
      return log_volume(summarise(unscaled, hard).variances) > log_volume(within.variances) + 1
                 ? first_shapes(round_, shaped_, step_, round_start)
                 : first_shapes(unscaled, shaped_, step_, hard);
    }

    consider(round_, round_start);
    consider(unscaled, hard);
    const Index restarts = restarts_for_each_init * context_.options.n_init;
    for (Index done = 0; done < restarts && !context_.monitor.cancelled(); ++done) {
      // Two clusters may be close beside a column's whole spread, and yet distinct beside their
      // own.
      const BlockGeometryOf<T, ScaledColumns<T>> scaled{
          ScaledColumns<T>(summarise(shaped_, best_))};
      BlockScanner<T> round = shaped_.in(scaled);
      const Prototypes<T> seeds{greedy_centers(round, context_)};
      if (seeds.centers.rows() < k) continue;
      keep_nearest(round, seeds);
      consider(round, seeds);
    }
    return best_;
  }

 private:
  /// Runs from bare seeds find crossing and parallel lines, which round clusters cut across.
  static constexpr Index restarts_for_each_init = 4;

  /// The usual rule of thumb for fitting a model is five to ten.
  static constexpr Index rows_for_each_parameter = 8;

  /// Sets aside all but the rows nearest to the seeds. The shapes of those follow thin clusters,
  /// even ones that lie closer together than they are long.
  static void keep_nearest(BlockScanner<T>& round, const Prototypes<T>& seeds) {
    constexpr double nearest_share = 0.1;
    const ClusterSizes sizes(round, seeds);
    const Nearest& nearest = sizes.nearest();
    std::vector<double> reach(seeds.centers.rows());
    for (Index j = 0; j < seeds.centers.rows(); ++j) {
      reach[j] = sizes.quantile(j, nearest_share, [&](Index i) { return nearest.distance[i]; });
    }
    round.also_set_aside([&](Index i) { return nearest.distance[i] > reach[nearest.cluster[i]]; });
  }

  void consider(BlockScanner<T>& round, const Prototypes<T>& centers) {
    Prototypes<T> first = first_shapes(round, shaped_, step_, centers);
    PrototypeRun<T> run = trial_run(shaped_, step_, std::move(first), context_.monitor);
    const double likelihood = mixture_likelihood(shaped_, run.prototypes);
    if (best_.centers.size() > 0 && likelihood <= likelihood_) return;
    best_ = std::move(run.prototypes);
    likelihood_ = likelihood;
  }

  BlockScanner<T>& shaped_;
  BlockScanner<T>& round_;
  FitContext<T>& context_;
  MembershipStep<T> step_;
  Prototypes<T> best_;
  double likelihood_ = 0;
};

}  // namespace soft_clustering::detail
