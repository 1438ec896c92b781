// Ten clusterings of the same nodes, each of which fails on other data. Two graph members work in
// each of three metrics: the caller's, one in which the steps between neighbours are round, and one
// in which the clusters of a first vote are round. One more looks for narrow gaps, and three are
// mixtures.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "soft_clustering/dissimilarity/principal_coordinates.hpp"
#include "soft_clustering/ensemble/communities_member.hpp"
#include "soft_clustering/ensemble/mixture_member.hpp"
#include "soft_clustering/ensemble/spreading_member.hpp"
#include "soft_clustering/ensemble/walks_member.hpp"
#include "soft_clustering/ensemble/weights.hpp"

namespace soft_clustering::detail {

class Ensemble {
 public:
  /// `graph` is that of `space`. All must outlive the ensemble.
  Ensemble(const Space& space, const NeighbourGraph& graph, const Question& question,
           const Threads& threads)
      : space_(space),
        graph_(graph),
        question_(question),
        threads_(threads),
        k_(question.n_clusters),
        reconcile_(question.links, space.size(), question.known),
        weights_(question.copies) {
    for (Index i = 0; i < space.size(); ++i) weights_[i] *= graph.inlier_weight[i];
  }

  /// Of the graph member alone.
  Consensus walks() && {
    if (question_.known.size() > 0) {
      ask(SpreadingMember{graph_, seeds(), k_});
    } else {
      ask(WalksMember(graph_, k_));
    }
    return consensus(std::move(votes_), weights_, k_, threads_);
  }

  Consensus all() && {
    if (space_.objects->edges()) return std::move(*this).on_given_graph();
    const Eigen::MatrixXd many = coordinates();
    if (many.cols() == 0 || space_.size() == k_) return std::move(*this).walks();
    const Eigen::MatrixXd few = take_columns(many, all_indices(std::min(n_few(), many.cols())));
    const Eigen::MatrixXd points = transposed(many);

    const NeighbourGraph local = graph_where_round(many, steps_between_neighbours(points));
    if (question_.known.size() > 0) return std::move(*this).from_seeds(many, few, local);
    ask(mixture(few, Covariance::shared), WalksMember(graph_, k_), WalksMember(local, k_),
        CommunitiesMember{graph_, k_}, CommunitiesMember{local, k_});

    const Labels first = consensus_labels(votes_, weights_, k_, threads_);
    const NeighbourGraph learnt = graph_where_round(
        many, ClusterMoments(points, weights_, SparseRows(first, k_), false).pooled);
    const NeighbourGraph fine(space_, question_, NeighbourGraph::narrow);
    ask(mixture(few, own_covariance(), first), WalksMember(learnt, k_),
        mixture(many, Covariance::shared, first), CommunitiesMember{learnt, k_},
        WalksMember(fine, k_));
    roles_.back() = Role::finds_gaps;
    weigh(votes_, roles_, {&fine, &graph_, &local, &learnt}, threads_);
    return consensus(std::move(votes_), weights_, k_, threads_);
  }

 private:
  /// Each costs a product with all rows, so more would take longer than the rest of a fit.
  static constexpr Index most_own_covariances = 64;

  /// A graph has no coordinates, so only the graph members of the caller's metric vote.
  Consensus on_given_graph() && {
    if (question_.known.size() > 0 || space_.size() == k_) return std::move(*this).walks();
    const NeighbourGraph fine(space_, question_, NeighbourGraph::narrow);
    ask(WalksMember(graph_, k_), CommunitiesMember{graph_, k_}, WalksMember(fine, k_));
    roles_.back() = Role::finds_gaps;
    weigh(votes_, roles_, {&fine, &graph_}, threads_);
    return consensus(std::move(votes_), weights_, k_, threads_);
  }

  /// With known classes, spreading those takes the place of the graph members, and starts the
  /// mixtures.
  Consensus from_seeds(const Eigen::MatrixXd& many, const Eigen::MatrixXd& few,
                       const NeighbourGraph& local) && {
    const Labels all = seeds();
    ask(mixture(few, Covariance::shared, all), SpreadingMember{graph_, all, k_},
        SpreadingMember{local, all, k_});
    const Labels first = majority();
    const NeighbourGraph learnt = graph_where_round(
        many, ClusterMoments(transposed(many), weights_, SparseRows(first, k_), false).pooled);
    ask(mixture(few, own_covariance(), first), mixture(many, Covariance::shared, first),
        SpreadingMember{learnt, all, k_});
    weigh(votes_, roles_, {&graph_, &local, &learnt}, threads_);
    const Labels labels = majority();
    return {consensus(std::move(votes_), weights_, k_, threads_).votes, labels};
  }

  /// Of votes that number their clusters alike.
  Labels majority() const {
    Labels labels(space_.size());
    std::vector<double> total;
    for (Index i = 0; i < labels.size(); ++i) {
      total.assign(k_, 0);
      for (const Vote& vote : votes_) {
        for (const auto& [k, chance] : vote.chances.row(i)) total[k] += vote.weight * chance;
      }
      labels[i] = static_cast<int>(place_of_largest(total));
    }
    return labels;
  }

  Labels seeds() const {
    if (has_every_cluster(question_.known, k_)) return question_.known;
    return seeds_for_all_classes(question_.known,
                                 CommunitiesMember{graph_, k_}.chances().row_argmax(), k_);
  }

  Covariance own_covariance() const {
    return k_ <= most_own_covariances ? Covariance::own : Covariance::shared;
  }

  /// Enough principal coordinates for K clusters, and few enough to learn their covariance.
  Eigen::MatrixXd coordinates() const {
    constexpr Index least = 20, most = 50, rows_per_axis = 5;
    const Index count = std::min(std::clamp(2 * k_, least, most),
                                 std::max<Index>(3, space_.size() / rows_per_axis));
    Eigen::MatrixXd rows = principal_coordinates(*space_.objects, weights_, count, threads_).points;
    if (rows.cols() > 0)
      multiply(entries(rows), std::sqrt(rows.rows() / squared_norm(entries(rows))));
    return rows;
  }

  /// The same for a mixture that has no good start, or a covariance for each cluster.
  Index n_few() const {
    constexpr Index least = 10, most = 30, rows_per_axis = 8;
    return std::min(std::clamp(2 * k_, least, most),
                    std::max<Index>(2, space_.size() / rows_per_axis));
  }

  MixtureMember mixture(const Eigen::MatrixXd& rows, Covariance covariance,
                        Labels start = {}) const {
    return {rows, weights_, reconcile_, k_, covariance, std::move(start)};
  }

  /// The scatter of the differences between each node and its few nearest. `points` is d x n.
  Eigen::MatrixXd steps_between_neighbours(const Eigen::MatrixXd& points) const {
    constexpr Index count = 4;  // so near that they are seldom in another cluster
    Scatter scatter(points.rows());
    for (Index i = 0; i < space_.size(); ++i) {
      for (const auto& [d, j] : space_.neighbours.of(i, count))
        scatter.add(column(points, i), column(points, j), graph_.inlier_weight[i]);
    }
    return scatter.take();
  }

  /// The graph of the rows in the metric that makes `scatter` round.
  NeighbourGraph graph_where_round(const Eigen::MatrixXd& rows, Eigen::MatrixXd scatter) const {
    constexpr double shrinkage = 0.005;  // bounds the stretch of an axis that has no scatter
    const Eigen::MatrixXd w = whitening(shrunk(std::move(scatter), shrinkage));
    const Eigen::MatrixXd round = product(Panels<double>(rows).span(), w).matrix(rows.rows());
    return {Space::of(round, threads_), question_};
  }

  /// Runs some members side by side. Their votes weigh the same as the earlier ones.
  void ask(const auto&... members) {
    const std::function<SparseRows()> calls[]{[&] { return members.chances(); }...};
    const Index count = std::ssize(calls), first = std::ssize(votes_);
    (roles_.push_back(std::is_same_v<decltype(members), const MixtureMember&> ? Role::mixture
                                                                              : Role::graph),
     ...);
    votes_.resize(first + count);
    threads_.run(count, count, [&](const Task& task) {
      votes_[first + task.index].chances = reconcile_(calls[task.index]());
    });
    for (Vote& vote : votes_) vote.weight = 1 / static_cast<double>(votes_.size());
  }

  const Space& space_;
  const NeighbourGraph& graph_;
  const Question& question_;
  Threads threads_;
  Index k_;
  Reconciler reconcile_;
  std::vector<double> weights_;  // for each node
  std::vector<Vote> votes_;
  std::vector<Role> roles_;  // for each vote
};

}  // namespace soft_clustering::detail
