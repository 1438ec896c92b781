#pragma once

#include <vector>

#include "soft_clustering/core/sparse_rows.hpp"

namespace soft_clustering::detail {

/// An undirected graph with weights. Each edge is an arc from either end.
struct Graph {
  Index size() const { return arcs.rows(); }

  /// The mean over the clusters of (cut + prior) / volume. Without the prior that is the chance
  /// that a step of a random walk leaves a cluster. With it, a cut around a few nodes counts for
  /// less.
  double normalised_cut(const Labels& labels, Index n_clusters, double prior) const {
    std::vector<double> cuts(n_clusters, prior), volumes(n_clusters, prior);
    for (Index i = 0; i < size(); ++i) {
      if (labels[i] < 0) continue;
      double cut = 0;
      for (const auto& [j, weight] : arcs.row(i)) cut += labels[j] != labels[i] ? weight : 0;
      cuts[labels[i]] += cut;
      volumes[labels[i]] += volume[i];
    }
    double total = 0;
    for (Index k = 0; k < n_clusters; ++k) total += cuts[k] / volumes[k];
    return total / static_cast<double>(n_clusters);
  }

  /// The graph whose nodes are the groups. The edges within one only add to its volume.
  Graph contracted(const Labels& groups, Index n_groups) const {
    const SparseRows members = SparseRows(groups, n_groups).transposed();
    Graph coarse{SparseRows(n_groups), std::vector<double>(n_groups)};
    SparseSum outward(n_groups);
    for (Index g = 0; g < n_groups; ++g) {
      for (const auto& [i, one] : members.row(g)) {
        coarse.volume[g] += volume[i];
        for (const auto& [j, weight] : arcs.row(i)) {
          if (groups[j] != g && groups[j] >= 0) outward.add(groups[j], weight);
        }
      }
      coarse.arcs.add_row(outward.sums());
      outward.clear();
    }
    return coarse;
  }

  /// Gives `label` to `first`, and to all nodes that it reaches among those labelled -1.
  void flood(Index first, int label, Labels& labels) const {
    labels[first] = label;
    for (std::vector<Index> open{first}; !open.empty();) {
      const Index i = open.back();
      open.pop_back();
      for (const auto& [j, weight] : arcs.row(i)) {
        if (labels[j] >= 0) continue;
        labels[j] = label;
        open.push_back(j);
      }
    }
  }

  SparseRows arcs;
  std::vector<double> volume;  // above 0: a node's degree, plus the weight of its loop
};

inline bool has_every_cluster(const Labels& labels, Index n_clusters) {
  std::vector<bool> seen(n_clusters + 1);
  for (const int label : entries(labels)) seen[label + 1] = true;
  return std::find(seen.begin() + 1, seen.end(), false) == seen.end();
}

}  // namespace soft_clustering::detail
