// The score of each K, from quick clusterings of a sample. A good K shows in two ways: clusterings
// of different kinds agree, and one more cluster would have to be cut from solid ground.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "soft_clustering/scan/results.hpp"
#include "soft_clustering/scan/sample.hpp"

namespace soft_clustering::detail {

/// The largest K that a sample can speak for. With about as many clusters as nodes, any clustering
/// is perfect. Only a few distinct rows with many copies may be a cluster each.
inline Index largest_k_for(const ScanSample& sample) {
  constexpr Index nodes_per_cluster = 3, few = 8;
  if (sample.points.cols() == 0) return 1;
  const Index n = sample.nodes.size();
  return std::max(n / nodes_per_cluster, std::min({n, few, sample.objects->size() / 2}));
}

class Evidence {
 public:
  /// The sample must spread, and outlive this.
  Evidence(const ScanSample& sample, const Threads& threads)
      : sample_(sample),
        threads_(threads),
        table_(converted<float>(sample.points)),
        total_inertia_(k_means(table_, 1, {.weights = sample.weights}).inertia),
        local_(local_graph(sample, threads)),
        hierarchy_(local_) {}

  /// For K from `first` to `last`, or until the monitor cancels. Each K is one of its iterations.
  std::vector<ScanRow> rows(Index first, Index last, Monitor& monitor) const {
    std::vector<Trial> trials;  // from K = first - 1 on
    std::vector<ScanRow> found;
    double highest = 0;
    for (Index k = first; k <= last && !monitor.cancelled(); ++k) {
      while (std::ssize(trials) < k - first + 3) add_trials(first - 1, last + 1, trials);
      found.push_back(row_for(k, trials[k - first], trials[k - first + 1], trials[k - first + 2]));
      highest = std::max(highest, found.back().score);
      monitor.report(std::ssize(found), -highest);
    }
    return found;
  }

 private:
  struct Trial {
    double agreement;       // of random walks and k-means, beyond chance
    double cut, local_cut;  // the normalised cuts of the two graphs
    double inertia;         // of k-means, as a share of that about the mean
    double entropy;         // of the sizes of the walks' clusters
  };

  /// In the metric that makes the steps between neighbours round.
  static NeighbourGraph local_graph(const ScanSample& sample, const Threads& threads) {
    constexpr Index count = 4;           // so near that they are seldom in another cluster
    constexpr double shrinkage = 0.005;  // bounds the stretch of an axis that has no scatter
    const Eigen::MatrixXd points = transposed(sample.points);
    Scatter steps(points.rows());
    for (Index i = 0; i < points.cols(); ++i) {
      for (const auto& [d, j] : sample.space.neighbours.of(i, count))
        steps.add(column(points, i), column(points, j), sample.graph.inlier_weight[i]);
    }
    const Eigen::MatrixXd w = whitening(shrunk(steps.take(), shrinkage));
    const Eigen::MatrixXd round =
        product(Panels<double>(sample.points).span(), w).matrix(points.cols());
    return {Space::of(round, threads), sample.question};
  }

  Trial try_with(Index n_clusters) const {
    constexpr double prior = 2 * cut_prior;
    constexpr double least_inertia = 1e-6;        // below this share, it is the rounding of float
    constexpr Index patience = 1, max_iter = 10;  // a longer search would change few labels
    const Index k = std::min(n_clusters, sample_.nodes.size());
    const Labels walks = WalksMember(sample_.graph, k).chances().row_argmax();
    const KMeansResult round = k_means(
        table_, k, {.weights = sample_.weights, .patience = patience, .max_iter = max_iter});
    return {adjusted_rand_index(walks, round.labels), sample_.graph.normalised_cut(walks, k, prior),
            local_.normalised_cut(hierarchy_.cores(k, prior), k, prior),
            round.inertia / total_inertia_ + least_inertia, entropy_of(walks, k)};
  }

  /// ln K for clusters of equal weight, and near 0 if one holds almost all.
  double entropy_of(const Labels& labels, Index k) const {
    std::vector<double> shares(k);
    const double total = sum(sample_.weights);
    for (Index i = 0; i < labels.size(); ++i) {
      if (labels[i] >= 0) shares[labels[i]] += sample_.weights[i] / total;
    }
    double entropy = 0;
    for (const double share : shares) entropy -= share > 0 ? share * std::log(share) : 0;
    return entropy;
  }

  /// Those of the next K, one for each thread.
  void add_trials(Index first, Index last, std::vector<Trial>& trials) const {
    const Index done = std::ssize(trials);
    const Index count = std::min<Index>(threads_.size(), last + 1 - first - done);
    trials.resize(done + count);
    threads_.run(count, count, [&](const Task& task) {
      trials[done + task.index] = try_with(first + done + task.index);
    });
  }

  /// The cuts see gaps around clusters of any shape, and the elbow of the inertia sees round
  /// clusters that overlap. They count by the entropy of the labels, because a clean cut that only
  /// chips off a small group says little. Agreement on few clusters comes easily too, so it is
  /// scaled to the most that modularity at resolution 1/2 can reach with K.
  static ScanRow row_for(Index k, const Trial& fewer, const Trial& own, const Trial& more) {
    const auto count = static_cast<double>(k);
    const double elbow = (fewer.inertia / own.inertia) / (own.inertia / more.inertia);
    const double product = (more.cut / own.cut) * (more.local_cut / own.local_cut) * elbow;
    return {.n_clusters = k,
            .score = (1 - 0.5 / count) * own.agreement + own.entropy * std::log(product),
            .separation = std::cbrt(product),
            .agreement = own.agreement};
  }

  const ScanSample& sample_;
  Threads threads_;
  Matrix<float> table_;
  double total_inertia_;
  NeighbourGraph local_;
  Hierarchy hierarchy_;  // of the local graph
};

}  // namespace soft_clustering::detail
