// How well each K suits the graph of near neighbours, whatever the shapes of the clusters.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/evclus/walks/neighbourhood.hpp"

namespace soft_clustering::detail {

/// The mean chance that a step leaves one of the K groups that walks leave least often.
inline double least_leakage(const Terrain::View& view, Index n_clusters) {
  constexpr double toll = 0.1;  // a cut of about one edge may be there by chance
  const Labels cores = view.hierarchy.cores(n_clusters, toll);
  std::vector<double> cuts(n_clusters, toll), volumes(n_clusters);
  for (Index i = 0; i < cores.size(); ++i) {
    if (cores[i] < 0) continue;
    volumes[cores[i]] += view.graph.volume[i];
    for (const auto& [j, weight] : view.graph.arcs(i))
      cuts[cores[i]] += cores[j] != cores[i] ? weight : 0;
  }
  double total = 0;
  for (Index k = 0; k < n_clusters; ++k) total += cuts[k] < volumes[k] ? cuts[k] / volumes[k] : 1;
  return total / static_cast<double>(n_clusters);
}

/// For each K from `first` to `last`, the geometric mean over the views. A K above the number of
/// distinct objects gets what that number does.
inline std::vector<double> least_leakages(const Terrain& terrain, Index first, Index last,
                                          const Threads& threads) {
  Eigen::MatrixXd logs(std::ssize(terrain.views), last - first + 1);
  terrain.for_each_view(threads, [&](Index v) {
    const Terrain::View& view = *terrain.views[v];
    for (Index k = first; k <= last; ++k)
      logs(v, k - first) = std::log(least_leakage(view, std::min(k, view.graph.size())));
  });
  std::vector<double> means(logs.cols());
  for (Index s = 0; s < logs.cols(); ++s)
    means[s] = std::exp(sum(column(logs, s)) / static_cast<double>(logs.rows()));
  return means;
}

}  // namespace soft_clustering::detail
