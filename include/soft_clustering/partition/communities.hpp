// Communities by Louvain's method (Blondel et al. 2008). Nodes move to raise the modularity
//
//     Σ over the groups of (weight within - resolution volume² / total volume)
//
// and the groups then become the nodes. The higher the resolution, the more groups there are.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "soft_clustering/core/interruption.hpp"
#include "soft_clustering/partition/graph.hpp"

namespace soft_clustering::detail {

/// Moves each node to its best neighbouring group, and looks again at the neighbours that it
/// leaves. With `keep_groups`, no group loses its last node.
inline void move_nodes(const Graph& graph, double resolution, bool keep_groups, Labels& groups) {
  constexpr double rounding = 1e-12;
  const double cost = resolution / sum(graph.volume);
  std::vector<double> volumes(graph.size());
  std::vector<Index> sizes(graph.size()), queue = all_indices(graph.size());
  std::vector<char> is_queued(graph.size(), 1);
  for (const Index i : queue) {
    volumes[groups[i]] += graph.volume[i];
    ++sizes[groups[i]];
  }
  SparseSum ties(graph.size());
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Index i = queue[next], own = groups[i];
    is_queued[i] = 0;
    if (keep_groups && sizes[own] == 1) continue;
    for (const auto& [j, weight] : graph.arcs.row(i)) ties.add(groups[j], weight);
    const double volume = graph.volume[i];
    volumes[own] -= volume;
    SparseRows::Entry best{own, ties[own] - cost * volume * volumes[own] + rounding * volume};
    for (const auto& [g, weight] : ties.sums()) {
      if (const double gain = weight - cost * volume * volumes[g]; gain > best.value)
        best = {g, gain};
    }
    ties.clear();
    volumes[best.column] += volume;
    if (best.column == own) continue;
    groups[i] = static_cast<int>(best.column);
    --sizes[own];
    ++sizes[best.column];
    for (const auto& [j, weight] : graph.arcs.row(i)) {
      if (groups[j] != best.column && std::exchange(is_queued[j], 1) == 0) queue.push_back(j);
    }
  }
}

/// Numbers the groups from 0 without gaps, and returns their count. -1 stays.
inline Index renumber(Labels& groups) {
  std::vector<int> numbers(groups.maxCoeff() + 1, -1);
  int count = 0;
  for (int& group : entries(groups)) {
    if (group >= 0) group = numbers[group] < 0 ? numbers[group] = count++ : numbers[group];
  }
  return count;
}

inline Labels own_groups(Index n) {
  Labels groups(n);
  std::iota(groups.data(), groups.data() + n, 0);
  return groups;
}

/// Each node's group after one round of moves from single nodes.
inline Labels small_groups(const Graph& graph, double resolution) {
  Labels groups = own_groups(graph.size());
  move_nodes(graph, resolution, false, groups);
  renumber(groups);
  return groups;
}

/// The label of each node's group.
inline Labels labels_of(Labels groups, const Labels& labels) {
  for (int& group : entries(groups)) group = labels[group];
  return groups;
}

inline Labels louvain(const Graph& graph, double resolution) {
  Interruption::poll();
  Labels groups = small_groups(graph, resolution);
  const Index count = groups.maxCoeff() + 1;
  if (count == graph.size()) return groups;
  groups = labels_of(groups, louvain(graph.contracted(groups, count), resolution));
  move_nodes(graph, resolution, false, groups);
  renumber(groups);
  return groups;
}

/// Joins the smallest group to the neighbour that it is most tied to for that one's volume, until K
/// are left. One without a neighbour gets -1.
inline void join_surplus(const Graph& graph, Index n_clusters, Labels& groups) {
  const Index count = groups.maxCoeff() + 1;
  Graph coarse = graph.contracted(groups, count);
  Labels owners = own_groups(count);
  SparseSum ties(count);
  for (Index left = count; left > n_clusters; --left) {
    const Index least = place_of_least(coarse.volume);
    for (Index g = 0; g < count; ++g) {
      if (owners[g] != least) continue;
      for (const auto& [h, weight] : coarse.arcs.row(g)) {
        if (owners[h] != least) ties.add(owners[h], weight / coarse.volume[owners[h]]);
      }
    }
    SparseRows::Entry best{-1, 0};
    for (const SparseRows::Entry& tie : ties.sums()) best = tie.value > best.value ? tie : best;
    ties.clear();
    if (best.column >= 0) coarse.volume[best.column] += coarse.volume[least];
    coarse.volume[least] = std::numeric_limits<double>::max();
    std::replace(owners.data(), owners.data() + count, least, best.column);
  }
  groups = labels_of(groups, owners);
  renumber(groups);
}

/// K communities, at a resolution that is searched for. If the graph has more than K components,
/// the smallest get -1. There must be K nodes.
inline Labels communities(const Graph& graph, Index n_clusters) {
  constexpr int halvings = 9;
  constexpr double lowest = 1e-3,
                   highest_per_cluster = 4;  // a resolution of r gives r groups or more
  double low = std::log(lowest), high = std::log(highest_per_cluster * n_clusters);
  // The search runs on groups that no resolution in its range would split.
  Labels pieces = small_groups(graph, std::exp(high));
  if (pieces.maxCoeff() + 1 < n_clusters) pieces = own_groups(graph.size());
  const Graph coarse = graph.contracted(pieces, pieces.maxCoeff() + 1);
  Labels found = pieces;
  for (int step = 0; step < halvings && found.maxCoeff() >= n_clusters; ++step) {
    const double middle = (low + high) / 2;
    const Labels groups = louvain(coarse, std::exp(middle));
    const bool enough = groups.maxCoeff() + 1 >= n_clusters;
    (enough ? high : low) = middle;
    if (enough) found = labels_of(pieces, groups);
  }
  move_nodes(graph, std::exp(high), true, found);
  join_surplus(graph, n_clusters, found);
  return found;
}

}  // namespace soft_clustering::detail
