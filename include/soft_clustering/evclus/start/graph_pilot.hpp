#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/feature_objects.hpp"
#include "soft_clustering/evclus/objective/list_stress.hpp"
#include "soft_clustering/evclus/start/pilot.hpp"
#include "soft_clustering/evclus/start/spectral.hpp"

namespace soft_clustering::detail {

/// A list of pairs as its own pilot. Most pairs are unknown, so the start is not made from
/// medoids but from the leading eigenvectors of the graph of affinities.
class GraphPilot {
 public:
  /// `judges` says whether a scaling will be chosen on it.
  GraphPilot(const PairGraph& graph, Index n_clusters, const Threads& threads, bool judges)
      : graph_(graph), n_clusters_(n_clusters), threads_(threads), largest_(largest_of(graph.d)) {
    if (!judges) return;
    // The scaling is chosen on a share of the objects, who keep that share of their partners. With
    // fewer than three in each cluster, a d0 that is too small overfits and wins.
    const double degree = static_cast<double>(graph.first.back()) / graph.n;
    const double least_partners = 10.0 + 3 * n_clusters;
    constexpr double worth_thinning = 0.8;
    const double share =
        std::max(least_partners / degree, static_cast<double>(pilot_size(n_clusters)) / graph.n);
    judged_rows_ = Random(0).spread_sample(
        graph.n, share < worth_thinning ? std::lround(share * graph.n) : graph.n);
    if (std::ssize(judged_rows_) < graph.n) thinned_.emplace(graph.among(judged_rows_), false);
  }

  double largest() const { return largest_; }

  /// A sample of the positive dissimilarities.
  std::vector<double> typical() const {
    constexpr Index enough = 20000;  // for a quantile of 1 / K
    std::vector<double> values;
    for (const Index e : Random(0).spread_sample(std::ssize(graph_.d), enough)) {
      if (graph_.d[e] > 0) values.push_back(graph_.d[e]);
    }
    return values;
  }

  /// -1 for an object without a pair.
  Labels partition(Random& random) const {
    // A share of 1 / K of the pairs lies within clusters, and those should keep some affinity.
    constexpr double slack = 1.5;
    const double d0 = slack * typical_at(1.0 / static_cast<double>(n_clusters_));
    const Eigen::MatrixXd places = spectral_places(graph_, d0, n_clusters_, threads_, random);
    constexpr Index least_sample = 600;
    const std::vector<Index> sample =
        random.spread_sample(graph_.n, std::max(least_sample, pilot_size(n_clusters_)));
    const FeatureObjects sampled(transposed(take_columns(places, sample)),
                                 {Metric::euclidean, false, threads_});
    Eigen::MatrixXd squares = square_matrix(sampled, threads_);
    for (double& entry : entries(squares)) entry *= entry;
    const Labels found = best_hard_partition(squares, n_clusters_, random);

    Eigen::MatrixXd centers = Eigen::MatrixXd::Zero(n_clusters_, n_clusters_);
    for (Index s = 0; s < found.size(); ++s)
      add_scaled(column(centers, found[s]), 1, column(places, sample[s]));
    Eigen::MatrixXd cosines(graph_.n, n_clusters_);
    for (Index k = 0; k < n_clusters_; ++k) {
      normalise(column(centers, k));
      for (Index i = 0; i < graph_.n; ++i)
        cosines(i, k) = dot(column(places, i), column(centers, k));
    }
    Labels labels = row_argmax(cosines);
    for (Index i = 0; i < graph_.n; ++i) labels[i] = graph_.degree(i) > 0 ? labels[i] : -1;
    return labels;
  }

  /// The labels of the objects that scatter() and stress() are about.
  Labels judged_part(const Labels& labels) const {
    Labels part(judged_rows_.size());
    for (Index s = 0; s < part.size(); ++s) part[s] = labels[judged_rows_[s]];
    return part;
  }

  /// A cluster's size times the mean of its known squares. Each counts at most as a far pair does,
  /// so that an outlier does not decide.
  double scatter(const Labels& labels) const {
    const PairGraph& graph = judged();
    constexpr double most_pairs = 0.8;
    const double far_pair = 2 * typical_at(most_pairs);
    std::vector<double> squares(n_clusters_), pairs = squares, sizes = squares;
    for (Index i = 0; i < graph.n; ++i) {
      sizes[labels[i]] += graph.degree(i) > 0 ? 1 : 0;
      for (Index e = graph.first[i]; e < graph.first[i + 1]; ++e) {
        if (labels[graph.partner[e]] != labels[i]) continue;
        const double d = std::min(graph.d[e] / far_pair, 1.0);
        squares[labels[i]] += d * d;
        pairs[labels[i]] += 1;
      }
    }
    double total = 0;
    for (Index k = 0; k < n_clusters_; ++k)
      total += (sizes[k] - 1) * squares[k] / std::max(pairs[k], 1.0);
    return total;
  }

  /// On one thread.
  std::unique_ptr<Stress> stress(const Scale& scale) const {
    return std::make_unique<ListStress>(judged(), scale, Threads(1));
  }

 private:
  const PairGraph& judged() const { return thinned_ ? *thinned_ : graph_; }

  double typical_at(double fraction) const {
    std::vector<double> sample = typical();
    return sample.empty() ? 1 : select_quantile(sample, fraction);
  }

  const PairGraph& graph_;
  Index n_clusters_;
  Threads threads_;
  double largest_;
  std::vector<Index> judged_rows_;
  std::optional<PairGraph> thinned_;
};

}  // namespace soft_clustering::detail
