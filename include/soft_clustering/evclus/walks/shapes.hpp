// Clusters of any shape: the regions of a graph that walks seldom leave.
#pragma once

#include <queue>
#include <vector>

#include "soft_clustering/evclus/walks/chances.hpp"
#include "soft_clustering/evclus/walks/neighbourhood.hpp"

namespace soft_clustering::detail {

/// Grows the labels over all that they can reach. The object most surrounded by labelled ones goes
/// first, so that fronts meet where the graph is thin.
inline void grow(const WalkGraph& graph, Index n_clusters, Labels& labels) {
  std::vector<double> held(graph.size()), votes(n_clusters);
  std::priority_queue<std::pair<double, Index>> front;
  for (Index i = 0; i < graph.size(); ++i) {
    if (labels[i] >= 0) continue;
    for (const auto& [j, weight] : graph.arcs(i)) held[i] += labels[j] >= 0 ? weight : 0;
    if (held[i] > 0) front.emplace(held[i] / graph.degree[i], i);
  }
  while (!front.empty()) {
    const Index i = front.top().second;
    front.pop();
    if (labels[i] >= 0) continue;
    std::fill(votes.begin(), votes.end(), 0);
    for (const auto& [j, weight] : graph.arcs(i)) {
      if (labels[j] >= 0) {
        votes[labels[j]] += weight;
      } else {
        front.emplace((held[j] += weight) / graph.degree[j], j);
      }
    }
    labels[i] = static_cast<int>(place_of_largest(votes));
  }
}

/// For a walk from each object, the chance to be in each cluster after some steps.
inline Eigen::MatrixXd walk(const WalkGraph& graph, const Labels& labels, Index n_clusters,
                            int steps) {
  constexpr double negligible = 1e-4;  // dropping these keeps a step's cost independent of K
  struct Chance {
    Index cluster;
    double value;
  };
  std::vector<Chance> now, next;
  std::vector<Index> first{0}, next_first, met;
  for (const int label : entries(labels)) {
    if (label >= 0) now.push_back({label, 1});
    first.push_back(std::ssize(now));
  }
  std::vector<double> sums(n_clusters);
  for (int step = 0; step < steps; ++step) {
    next.clear();
    next_first = {0};
    for (Index i = 0; i < graph.size(); ++i) {
      double total = 0;
      const auto arrive = [&](Index j, double weight) {
        for (Index e = first[j]; e < first[j + 1]; ++e) {
          if (sums[now[e].cluster] == 0) met.push_back(now[e].cluster);
          sums[now[e].cluster] += weight * now[e].value;
        }
        total += first[j] < first[j + 1] ? weight : 0;
      };
      arrive(i, graph.volume[i] - graph.degree[i]);  // a step to one of its copies
      for (const auto& [j, weight] : graph.arcs(i)) arrive(j, weight);
      for (const Index k : met) {
        if (sums[k] > negligible * total) next.push_back({k, sums[k] / total});
        sums[k] = 0;
      }
      met.clear();
      next_first.push_back(std::ssize(next));
    }
    now.swap(next);
    first.swap(next_first);
  }
  Eigen::MatrixXd chances = Eigen::MatrixXd::Zero(n_clusters, graph.size());
  for (Index i = 0; i < graph.size(); ++i) {
    for (Index e = first[i]; e < first[i + 1]; ++e) chances(now[e].cluster, i) = now[e].value;
  }
  return chances;
}

/// The K clusters of one view, and -1 for the objects that no walk from them reaches.
inline Labels find_shapes(const Terrain::View& view, Index n_clusters) {
  // Between cuts that are about as clean, this prefers large clusters to a few stray objects.
  constexpr double toll = 0.02;
  constexpr int smoothing_steps = 6;  // enough to straighten the ragged borders of greedy joins
  Labels labels = view.hierarchy.cores(n_clusters, toll);
  grow(view.graph, n_clusters, labels);
  Labels smoothed = likeliest(walk(view.graph, labels, n_clusters, smoothing_steps));
  return has_every_cluster(smoothed, n_clusters) ? smoothed : labels;
}

/// Gives each component that no cluster reaches to the cluster nearest its first object, and takes
/// the labels from those that are not `kept`.
inline void attach_islands(const Terrain::View& view, const Objects& nodes,
                           const std::vector<bool>& kept, Labels& labels) {
  const Labels components = view.hierarchy.pieces(0);
  std::vector<Index> reached, envoys, envoy_of(nodes.size(), -1);
  for (Index i = 0; i < nodes.size(); ++i) {
    if (labels[i] >= 0) reached.push_back(i);
    if (labels[i] >= 0 || !kept[i] || envoy_of[components[i]] >= 0) continue;
    envoy_of[components[i]] = std::ssize(envoys);
    envoys.push_back(i);
  }
  if (!envoys.empty()) {
    const Neighbours hosts = nearest(*nodes.part(envoys), *nodes.part(reached), 1, Threads(1));
    for (Index i = 0; i < nodes.size(); ++i) {
      if (labels[i] >= 0 || !kept[i]) continue;
      const auto host = hosts.of(envoy_of[components[i]]);
      labels[i] = host.empty() ? 0 : labels[reached[host[0].who]];
    }
  }
  for (Index i = 0; i < nodes.size(); ++i) labels[i] = kept[i] ? labels[i] : -1;
}

}  // namespace soft_clustering::detail
