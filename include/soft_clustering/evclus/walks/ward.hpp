#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/core/interruption.hpp"
#include "soft_clustering/core/vectors.hpp"

namespace soft_clustering::detail {

/// Ward's method: joins groups until K are left, each time the two that add the least scatter.
/// `costs` starts as the squared distances between their centres. Returns each group's cluster.
inline Labels ward(Eigen::MatrixXd costs, std::vector<double> sizes, Index n_clusters) {
  constexpr double never = std::numeric_limits<double>::max();
  const Index n = costs.rows();
  std::vector<Index> closest(n), owner = all_indices(n);
  std::vector<double> cheapest(n);
  std::vector<Index> open = owner;  // the groups that are left, ascending
  const auto find_closest = [&](Index a) {
    const double* own = &costs(0, a);
    Index best = a;
    double least = never;
    for (const Index c : open) {
      if (own[c] < least) least = own[best = c];
    }
    closest[a] = best;
    cheapest[a] = least;
  };
  for (Index a = 0; a < n; ++a) {
    for (Index b = 0; b < n; ++b)
      costs(b, a) = a == b ? never : costs(b, a) * (sizes[a] * sizes[b] / (sizes[a] + sizes[b]));
    find_closest(a);
  }
  for (Index left = n; left > n_clusters; --left) {
    Interruption::poll();
    const Index a = place_of_least(cheapest);
    const Index b = closest[a];
    std::erase(open, b);
    for (const Index c : open) {
      if (c == a) continue;
      costs(c, a) = costs(a, c) = ((sizes[a] + sizes[c]) * costs(c, a) +
                                   (sizes[b] + sizes[c]) * costs(c, b) - sizes[c] * cheapest[a]) /
                                  (sizes[a] + sizes[b] + sizes[c]);
    }
    sizes[a] += sizes[b];
    cheapest[b] = never;
    std::replace(owner.begin(), owner.end(), b, a);
    for (const Index c : open) {
      if (c == a || closest[c] == a || closest[c] == b) find_closest(c);
    }
  }
  Labels labels(n);
  int count = 0;
  for (Index c = 0; c < n; ++c) labels[c] = owner[c] == c ? count++ : -1;
  for (Index c = 0; c < n; ++c) labels[c] = labels[owner[c]];
  return labels;
}

}  // namespace soft_clustering::detail
