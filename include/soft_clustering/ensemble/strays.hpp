#pragma once

#include <vector>

#include "soft_clustering/dissimilarity/graph_objects.hpp"
#include "soft_clustering/ensemble/neighbour_graph.hpp"
#include "soft_clustering/partition/hierarchy.hpp"

namespace soft_clustering::detail {

/// The nodes without the strays: components of the graph for which K leaves no room, and which are
/// much smaller than the clusters. Rows that hold a code for "missing" are the usual case.
inline std::vector<Index> all_but_strays(const NeighbourGraph& graph, const Question& question) {
  constexpr double much_smaller = 0.2;
  const Index n = graph.size();
  Labels components = Labels::Constant(n, -1);
  int count = 0;
  for (Index i = 0; i < n; ++i) {
    if (components[i] < 0) graph.flood(i, count++, components);
  }
  std::vector<Index> kept = all_indices(n);
  if (count == 1) return kept;
  const Labels cores = Hierarchy(graph).cores(question.n_clusters, cut_prior);
  std::vector<double> sizes(count);
  std::vector<bool> stays(count);
  for (Index i = 0; i < n; ++i) {
    sizes[components[i]] += question.copies[i] * graph.inlier_weight[i];
    if (cores[i] >= 0) stays[components[i]] = true;
  }
  double clustered = 0;
  for (Index c = 0; c < count; ++c) clustered += stays[c] ? sizes[c] : 0;
  const double least = much_smaller * clustered / static_cast<double>(question.n_clusters);
  for (const Index i : question.links.objects()) stays[components[i]] = true;
  for (Index i = 0; i < question.known.size(); ++i) {
    if (question.known[i] >= 0) stays[components[i]] = true;
  }
  // In a given graph, what no path leads from is far from every cluster, whatever its size.
  std::vector<double> paths(n);
  if (const SparseRows* edges = graph.objects->edges()) {
    std::vector<Index> sources = kept;
    std::erase_if(sources, [&](Index i) { return !stays[components[i]]; });
    paths = ShortestPaths(*edges, sources).lengths;
  }
  std::erase_if(kept, [&](Index i) {
    return !stays[components[i]] &&
           (sizes[components[i]] <= least || paths[i] == ShortestPaths::none);
  });
  return kept;
}

}  // namespace soft_clustering::detail
