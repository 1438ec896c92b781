// Clusters of any shape: the regions of a graph that random walks seldom leave.
#pragma once

#include <queue>
#include <vector>

#include "soft_clustering/ensemble/neighbour_graph.hpp"
#include "soft_clustering/partition/hierarchy.hpp"

namespace soft_clustering::detail {

class WalksMember {
 public:
  WalksMember(const NeighbourGraph& graph, Index n_clusters) : graph_(graph), k_(n_clusters) {}

  SparseRows chances() const {
    Labels found = grown(Hierarchy(graph_).cores(k_, cut_prior));
    attach_islands(graph_, found);
    return softened(graph_, found, k_);
  }

 private:
  /// Spreads the labels over all that they can reach. The node that is most surrounded by labelled
  /// ones goes first, so that fronts meet where the graph is thin.
  Labels grown(Labels labels) const {
    std::vector<double> held(graph_.size()), votes(k_);
    std::priority_queue<std::pair<double, Index>> front;
    for (Index i = 0; i < graph_.size(); ++i) {
      if (labels[i] >= 0) continue;
      for (const auto& [j, weight] : graph_.arcs.row(i)) held[i] += labels[j] >= 0 ? weight : 0;
      if (held[i] > 0) front.emplace(held[i] / graph_.volume[i], i);
    }
    while (!front.empty()) {
      const Index i = front.top().second;
      front.pop();
      if (labels[i] >= 0) continue;
      std::fill(votes.begin(), votes.end(), 0);
      for (const auto& [j, weight] : graph_.arcs.row(i)) {
        if (labels[j] >= 0) {
          votes[labels[j]] += weight;
        } else {
          front.emplace((held[j] += weight) / graph_.volume[j], j);
        }
      }
      labels[i] = static_cast<int>(place_of_largest(votes));
    }
    return labels;
  }

  const NeighbourGraph& graph_;
  Index k_;
};

}  // namespace soft_clustering::detail
