// The objects that stand best for each cluster.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/dissimilarity/mean_dissimilarities.hpp"
#include "soft_clustering/ensemble/partitions.hpp"
#include "soft_clustering/evclus/objective/pair_graph.hpp"

namespace soft_clustering::detail {

/// The mean of the known dissimilarities from each of `members` to some of them.
inline std::vector<double> mean_distances(const Objects& objects, const std::vector<Index>& members,
                                          const Threads& threads) {
  const auto cluster = objects.part(members);
  std::vector<double> means = mean_dissimilarities(*cluster, *cluster, threads);
  std::ranges::replace_if(means, is_nan<double>, std::numeric_limits<double>::max());
  return means;
}

/// The same over the listed pairs. `members` ascend.
inline std::vector<double> mean_distances(const PairGraph& graph, const std::vector<Index>& members,
                                          const Threads& /*threads*/) {
  std::vector<double> means;
  for (const Index i : members) {
    double total = 0;
    double known = 0;
    for (Index e = graph.first[i]; e < graph.first[i + 1]; ++e) {
      if (std::binary_search(members.begin(), members.end(), graph.partner[e]))
        std::tie(total, known) = std::pair(total + graph.d[e], known + 1);
    }
    means.push_back(known > 0 ? total / known : std::numeric_limits<double>::max());
  }
  return means;
}

/// A list of clusterings has no dissimilarities, so the masses alone decide.
inline std::vector<double> mean_distances(const Partitions& /*list*/,
                                          const std::vector<Index>& members,
                                          const Threads& /*threads*/) {
  return std::vector<double>(members.size(), 1);
}

/// Each cluster's objects, by their mean dissimilarity to the others over their mass on it.
template <class Pairs>
std::vector<std::vector<Index>> rank_by_typicality(const Pairs& pairs,
                                                   const Eigen::MatrixXd& masses, Index n_clusters,
                                                   const Threads& threads) {
  std::vector<std::vector<Index>> clusters(n_clusters);
  const Labels labels = row_argmax(masses, n_clusters);
  for (Index i = 0; i < labels.size(); ++i) {
    if (masses(i, labels[i]) > 0) clusters[labels[i]].push_back(i);
  }
  for (Index k = 0; k < n_clusters; ++k) {
    if (clusters[k].empty()) continue;
    const std::vector<double> means = mean_distances(pairs, clusters[k], threads);
    Eigen::VectorXd keys(means.size());
    for (Index s = 0; s < keys.size(); ++s) keys[s] = means[s] / masses(clusters[k][s], k);
    clusters[k] = taken(clusters[k], order_by(keys));
  }
  return clusters;
}

}  // namespace soft_clustering::detail
