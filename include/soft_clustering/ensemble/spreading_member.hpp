// Classes that spread over a graph from a few labelled nodes, by Poisson learning (Calder et al.
// 2020). Each labelled node is a source of its class and a sink of the others. Unlike fixed values
// at those nodes, that does not flatten out when they are few.
#pragma once

#include <vector>

#include "soft_clustering/ensemble/neighbour_graph.hpp"
#include "soft_clustering/simd/listed_rows.hpp"

namespace soft_clustering::detail {

struct SpreadingMember {
  SparseRows chances() const {
    constexpr int n_steps = 30;  // of a random walk: enough to cross a cluster, not to leave it
    const Index n = graph.size();
    std::vector<double> counts(n_clusters), degrees(n);
    for (Index i = 0; i < n; ++i) {
      if (seeds[i] >= 0) counts[seeds[i]] += 1;
      degrees[i] = graph.arcs.row_sum(i);
    }
    simd::PaddedRows now(n, n_clusters), next(n, n_clusters);
    for (int step = 0; step < n_steps; ++step, std::swap(now, next)) {
      Interruption::poll();
      for (Index i = 0; i < n; ++i) {
        double* values = next.row(i);
        simd::dispatch_with_subnormals<simd::SumSparseRow>(graph.arcs.row(i), now, values);
        for (Index k = 0; seeds[i] >= 0 && k < n_clusters; ++k)
          values[k] += ((k == seeds[i] ? 1 : 0) - 1.0 / n_clusters) / counts[seeds[i]] *
                       std::min(degrees[i], 1.0);
        for (Index k = 0; k < n_clusters; ++k)
          values[k] = now.row(i)[k] + (values[k] - degrees[i] * now.row(i)[k]) / graph.volume[i];
      }
    }
    Labels labels = seeds;
    for (Index i = 0; i < n; ++i) {
      const Values values(now.row(i), n_clusters);
      if (labels[i] < 0 && largest_of(values) > 0)
        labels[i] = static_cast<int>(place_of_largest(values));
    }
    attach_islands(graph, labels);
    return softened(graph, labels, n_clusters);
  }

  const NeighbourGraph& graph;
  const Labels& seeds;  // each node's class, or -1
  Index n_clusters;
};

/// The known classes, and for each class that no node has, a few nodes of one of the clusters in
/// `found` that have the fewest labelled nodes.
inline Labels seeds_for_all_classes(Labels known, const Labels& found, Index n_clusters) {
  constexpr Index n_seeds = 20;  // so that a few from another class do no harm
  std::vector<std::vector<Index>> unlabelled(n_clusters);
  Eigen::VectorXd labelled = Eigen::VectorXd::Zero(n_clusters);
  std::vector<bool> is_seeded(n_clusters);
  for (Index i = 0; i < known.size(); ++i) {
    labelled[found[i]] += known[i] < 0 ? -1.0 / known.size() : 1;  // on a tie, the largest first
    if (known[i] < 0) unlabelled[found[i]].push_back(i);
    if (known[i] >= 0) is_seeded[known[i]] = true;
  }
  const std::vector<Index> order = order_by(labelled);
  for (int c = 0, used = 0; c < n_clusters; ++c) {
    if (is_seeded[c]) continue;
    const std::vector<Index>& rows = unlabelled[order[used++]];
    for (const Index s : Random(0).spread_sample(std::ssize(rows), n_seeds)) known[rows[s]] = c;
  }
  return known;
}

}  // namespace soft_clustering::detail
