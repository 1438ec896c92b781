#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/feature_objects.hpp"
#include "soft_clustering/evclus/pair_graph.hpp"
#include "soft_clustering/evclus/pilot.hpp"

namespace soft_clustering::detail {

/// A list of pairs as its own pilot. Most pairs are unknown, so the start is not made from
/// medoids but from the leading eigenvectors of the graph of affinities.
class GraphPilot : public Pilot {
 public:
  GraphPilot(const PairGraph& graph, Index n_clusters, const Threads& threads)
      : graph_(graph), n_clusters_(n_clusters), threads_(threads), largest_(graph.d.maxCoeff()) {
    // The scaling is chosen on a share of the objects, who keep that share of their partners. With
    // fewer than three in each cluster, a d0 that is too small overfits and wins.
    const double degree = static_cast<double>(graph.first.back()) / graph.n;
    const double share =
        std::max((10.0 + 3 * n_clusters) / degree, std::max(500.0, 25.0 * n_clusters) / graph.n);
    judged_rows_ =
        Random(0).spread_sample(graph.n, share < 0.8 ? std::lround(share * graph.n) : graph.n);
    if (std::ssize(judged_rows_) < graph.n) thinned_.emplace(graph.among(judged_rows_), false);
  }

  double largest() const override { return largest_; }

  std::vector<double> typical() const override {
    std::vector<double> values;
    for (const Index e : Random(0).spread_sample(graph_.d.size(), 20000)) {
      if (graph_.d[e] > 0) values.push_back(graph_.d[e]);
    }
    return values;
  }

  Labels partition(Random& random) const override {
    const Eigen::MatrixXd places = embed(random);
    const std::vector<Index> sample =
        random.spread_sample(graph_.n, std::max<Index>(600, 25 * n_clusters_));
    const FeatureObjects sampled(take_rows(places, sample), {Metric::euclidean, false, threads_});
    const Labels found =
        best_hard_partition(square_matrix(sampled, threads_).cwiseAbs2(), n_clusters_, random);

    Eigen::MatrixXd centers = Eigen::MatrixXd::Zero(n_clusters_, n_clusters_);
    for (Index s = 0; s < found.size(); ++s) centers.row(found[s]) += places.row(sample[s]);
    for (Index k = 0; k < n_clusters_; ++k) centers.row(k).normalize();
    Labels labels = row_argmax<double>(places.lazyProduct(centers.transpose()));
    for (Index i = 0; i < graph_.n; ++i) labels[i] = graph_.degree(i) > 0 ? labels[i] : -1;
    return labels;
  }

  Labels judged_part(const Labels& labels) const override {
    Labels part(judged_rows_.size());
    for (Index s = 0; s < part.size(); ++s) part[s] = labels[judged_rows_[s]];
    return part;
  }

  /// A cluster's size times the mean of its known squares. Each counts at most as a far pair does,
  /// so that an outlier does not decide.
  double scatter(const Labels& labels) const override {
    const PairGraph& graph = judged();
    std::vector<double> sample = typical();
    const double far = sample.empty() ? 1 : 2 * quantile(sample, 0.8);
    Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(n_clusters_), pairs = squares, sizes = squares;
    for (Index i = 0; i < graph.n; ++i) {
      sizes[labels[i]] += graph.degree(i) > 0 ? 1 : 0;
      for (Index e = graph.first[i]; e < graph.first[i + 1]; ++e) {
        if (labels[graph.partner[e]] != labels[i]) continue;
        const double d = std::min(graph.d[e] / far, 1.0);
        squares[labels[i]] += d * d;
        pairs[labels[i]] += 1;
      }
    }
    return ((sizes - 1) * squares / pairs.max(1)).sum();
  }

  std::unique_ptr<Stress> stress(const Scale& scale, const Threads& threads) const override {
    return std::make_unique<ListStress>(judged(), scale, threads);
  }

 private:
  const PairGraph& judged() const { return thinned_ ? *thinned_ : graph_; }

  /// n x K with unit rows, by subspace iteration on I / 2 + D^(-1/2) A D^(-1/2).
  Eigen::MatrixXd embed(Random& random) const {
    std::vector<double> sample = typical();
    const double d0 =
        sample.empty() ? 1 : 1.5 * quantile(sample, 1.0 / static_cast<double>(n_clusters_));
    Eigen::VectorXd affinity = 1 - graph_.scaled(Scale(Scaling::gaussian(d0), 0)).array();
    Eigen::ArrayXd degrees(graph_.n);
    for (Index i = 0; i < graph_.n; ++i)
      degrees[i] = affinity.segment(graph_.first[i], graph_.degree(i)).sum();
    // Without the floor, a few isolated objects would take an eigenvector for themselves.
    const Eigen::VectorXd damping = (degrees + 0.2 * degrees.mean() + 1e-300).rsqrt();

    Eigen::MatrixXd basis(graph_.n, n_clusters_);
    for (Index e = 0; e < basis.size(); ++e) basis(e) = random.uniform() - 0.5;
    for (int round = 0; round < 30; ++round) {
      const Eigen::MatrixXd damped = simd::padded_rows(basis.array().colwise() * damping.array());
      Eigen::MatrixXd sums(damped.rows(), graph_.n);
      threads_.for_each(graph_.n, 1.0 * affinity.size() / graph_.n * damped.rows(), [&](Index i) {
        simd::dispatch_with_subnormals<simd::SumRows>(graph_.partners(i, damped),
                                                      &affinity[graph_.first[i]], &sums(0, i));
        basis.row(i) = 0.5 * basis.row(i) + damping[i] * sums.col(i).head(n_clusters_).transpose();
      });
      for (Index k = 0; k < n_clusters_; ++k) {
        for (Index j = 0; j < k; ++j) basis.col(k) -= basis.col(j).dot(basis.col(k)) * basis.col(j);
        basis.col(k).normalize();
      }
    }
    for (Index i = 0; i < graph_.n; ++i) basis.row(i).normalize();
    return basis;
  }

  const PairGraph& graph_;
  Index n_clusters_;
  Threads threads_;
  double largest_;
  std::vector<Index> judged_rows_;
  std::optional<PairGraph> thinned_;
};

}  // namespace soft_clustering::detail
