#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"

namespace soft_clustering::detail {

/// In a graph, the mean is over an object's neighbours. One that is not of the cluster stands for
/// a member that is far: twice as far as its last neighbour.
inline std::vector<double> mean_edges(const Objects& objects, const Objects& cluster) {
  std::vector<double> means(objects.size(), std::numeric_limits<double>::quiet_NaN());
  for (Index i = 0; i < objects.size(); ++i) {
    const auto row = objects.edges()->row(objects.ids()[i]);
    if (row.empty()) continue;
    means[i] = 0;
    for (const auto& [id, d] : row)
      means[i] += (cluster.place_of(id) >= 0 ? d : 2 * row.back().value) / std::ssize(row);
  }
  return means;
}

/// The mean of the known dissimilarities from each of `objects` to some of a cluster, which is not
/// empty. NaN where there are none.
inline std::vector<double> mean_dissimilarities(const Objects& objects, const Objects& cluster,
                                                const Threads& threads) {
  constexpr Index most_peers = 128;  // the means are then within a few per cent
  if (objects.edges()) return mean_edges(objects, cluster);
  const auto peers = cluster.part(Random(0).spread_sample(cluster.size(), most_peers));
  std::vector<double> means(objects.size(), std::numeric_limits<double>::quiet_NaN());
  const auto average = [&](Index /*task*/, Index row, PanelSpan<double> strip) {
    for (Index i = row; i < std::min(objects.size(), row + Objects::height); ++i) {
      double total = 0, known = 0;  // the total is scaled down, so that it stays finite
      for (Index c = 0; c < strip.cols; ++c) {
        const double& d = strip.column(0, c)[i - row];
        if (!is_nan(d)) std::tie(total, known) = std::pair(total + d / most_peers, known + 1);
      }
      if (known > 0) means[i] = total / known * most_peers;
    }
  };
  scan_strips(objects, *peers, strip_tasks(objects, *peers), threads, average);
  return means;
}

}  // namespace soft_clustering::detail
