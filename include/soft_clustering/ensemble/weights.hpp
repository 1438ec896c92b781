// How much each member's vote counts. All count the same, unless the data clearly speak against
// one.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/ensemble/neighbour_graph.hpp"
#include "soft_clustering/ensemble/votes.hpp"

namespace soft_clustering::detail {

enum class Role { graph, mixture, finds_gaps };

/// 1 up to the limit, and soon 0 beyond it.
inline double up_to(double limit, double value) {
  constexpr double steepness = 4;
  return value <= limit ? 1 : std::pow(limit / value, steepness);
}

/// A member loses its say if it cuts through every graph far more than others do, as a mixture does
/// on rings. The lowest cut earns no more than the rest, because on real data it often chips off
/// small groups. Only empty gaps between large clusters, in the first graph, overrule the majority.
/// A member that only looks for those gaps has a say only if there are some.
inline std::vector<double> weights_by_cuts(const std::vector<Labels>& labels,
                                           const std::vector<Role>& roles, Index n_clusters,
                                           const std::vector<const Graph*>& graphs,
                                           const Threads& threads) {
  constexpr double low = 0.4;  // the quantile of the members' cuts that one is compared with
  constexpr double over_low = 3, over_empty = 5;
  const Index count = std::ssize(labels);
  Eigen::MatrixXd cuts(count, std::ssize(graphs));
  threads.run(cuts.size(), cuts.size(), [&](const Task& task) {
    cuts(task.index) = graphs[task.index / count]->normalised_cut(labels[task.index % count],
                                                                  n_clusters, cut_prior);
  });
  // That of K equal clusters without an edge between them.
  const double empty = cut_prior * static_cast<double>(n_clusters) / sum(graphs[0]->volume);
  const double lowest = cuts(place_of_least(column(cuts, 0)));
  std::vector<double> best(count, std::numeric_limits<double>::max()), weights;
  const bool has_gaps = lowest < over_empty * empty;
  for (Index m = 0; m < count; ++m)
    weights.push_back(has_gaps ? up_to(over_empty * lowest, cuts(m, 0))
                               : roles[m] != Role::finds_gaps);
  for (Index g = 0; g < cuts.cols(); ++g) {
    multiply(column(cuts, g), 1 / quantile({&cuts(0, g), &cuts(0, g) + count}, low));
    cap(best, column(cuts, g));
  }
  for (Index m = 0; m < count; ++m) weights[m] *= up_to(over_low * quantile(best, low), best[m]);
  return weights;
}

/// The share of the objects that the labels put into a cluster which the chances all but rule out.
inline double contradicted_share(const SparseRows& chances, const Labels& labels) {
  constexpr double unlikely = 0.05;
  const auto matches = best_matches(SparseRows(labels, chances.cols()), chances);
  double allowed = 0;
  for (Index i = 0; i < labels.size(); ++i) {
    for (const auto& [k, chance] : chances.row(i))
      allowed += k == matches[labels[i]].column && chance > unlikely ? 1 : 0;
  }
  return 1 - allowed / static_cast<double>(labels.size());
}

/// From 0 to 1. A mixture is confirmed if some graph member, which knows nothing of Gaussians,
/// differs from it only where it is in doubt itself.
inline double confirmation(const SparseRows& mixture, const std::vector<Labels>& of_graphs) {
  constexpr double allowed =
      0.4;  // contradictions for each unit of doubt; true chances give a fifth
  constexpr double few_objects =
      0.001;                        // with no more doubt than this, there is no posterior to keep
  constexpr double of_noise = 0.2;  // a mixture with more doubt than this may have found nothing
  double least = 1, doubt = 0;
  for (const Labels& labels : of_graphs)
    least = std::min(least, contradicted_share(mixture, labels));
  for (Index i = 0; i < mixture.rows(); ++i) {
    for (const auto& [k, chance] : mixture.row(i))
      doubt += chance * (1 - chance) / static_cast<double>(mixture.rows());
  }
  return up_to(allowed * doubt, least + few_objects) * up_to(of_noise, doubt);
}

/// Clusters that are confirmed to be Gaussian are left to the mixtures, because the graphs would
/// only add noise to their posterior. If any mixture votes, the first vote must be that of one that
/// knew nothing of the others.
inline void weigh(std::vector<Vote>& votes, const std::vector<Role>& roles,
                  const std::vector<const Graph*>& graphs, const Threads& threads) {
  std::vector<Labels> labels, of_graphs;
  for (std::size_t m = 0; m < votes.size(); ++m) {
    labels.push_back(votes[m].chances.row_argmax());
    if (roles[m] != Role::mixture) of_graphs.push_back(labels.back());
  }
  std::vector<double> weights =
      weights_by_cuts(labels, roles, votes[0].chances.cols(), graphs, threads);
  const double gaussian =
      roles[0] == Role::mixture ? weights[0] * confirmation(votes[0].chances, of_graphs) : 0;
  for (std::size_t m = 0; m < votes.size(); ++m)
    weights[m] *= roles[m] == Role::mixture ? 1 : 1 - gaussian;
  constexpr double negligible = 0.002;  // of the heaviest; such a vote would only slow the fit
  const double least = negligible * largest_of(weights);
  for (double& weight : weights) weight = weight < least ? 0 : weight;
  for (std::size_t m = 0; m < votes.size(); ++m) votes[m].weight = weights[m] / sum(weights);
  std::erase_if(votes, [](const Vote& vote) { return vote.weight == 0; });
}

}  // namespace soft_clustering::detail
