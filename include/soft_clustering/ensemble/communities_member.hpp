// Clusters of comparable weight, such as topics or kinds of cell: the communities of a graph.
#pragma once

#include "soft_clustering/ensemble/neighbour_graph.hpp"
#include "soft_clustering/partition/communities.hpp"

namespace soft_clustering::detail {

struct CommunitiesMember {
  SparseRows chances() const {
    Labels labels = communities(graph, n_clusters);
    attach_islands(graph, labels);
    return {labels, n_clusters};
  }

  const NeighbourGraph& graph;
  Index n_clusters;
};

}  // namespace soft_clustering::detail
