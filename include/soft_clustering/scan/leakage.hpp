// How well each K suits the graph of near neighbours, whatever the shapes of the clusters.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/ensemble/neighbour_graph.hpp"
#include "soft_clustering/partition/hierarchy.hpp"

namespace soft_clustering::detail {

/// For each K from `first` to `last`, the normalised cut of the K groups that walks leave least
/// often. A K above the number of nodes gets what that number does.
inline std::vector<double> least_leakages(const Graph& graph, Index first, Index last) {
  const Hierarchy hierarchy(graph);
  std::vector<double> cuts;
  for (Index k = first; k <= last; ++k) {
    const Index count = std::min(k, graph.size());
    cuts.push_back(
        graph.normalised_cut(hierarchy.cores(count, 2 * cut_prior), count, 2 * cut_prior));
  }
  return cuts;
}

}  // namespace soft_clustering::detail
