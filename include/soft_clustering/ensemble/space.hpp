#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "soft_clustering/dissimilarity/feature_objects.hpp"
#include "soft_clustering/dissimilarity/nearest_others.hpp"

namespace soft_clustering::detail {

/// Some objects under one measure of dissimilarity, with each one's nearest others.
struct Space {
  static constexpr Index most_neighbours = 24;  // with 16, more real clusters fall apart

  static Space of(std::shared_ptr<const Objects> objects, const Threads& threads,
                  Index k = most_neighbours) {
    Neighbours neighbours = nearest_others(*objects, k, threads);
    return {std::move(objects), std::move(neighbours)};
  }

  /// Of the rows of a table, under the Euclidean distance.
  static Space of(Eigen::MatrixXd rows, const Threads& threads, Index k = most_neighbours) {
    const FeatureObjects::Settings how{Metric::euclidean, false, threads};
    return of(std::make_shared<FeatureObjects>(std::move(rows), how), threads, k);
  }

  Index size() const { return neighbours.size(); }

  /// To the last of an object's `rank` nearest, or 0 if it has no known pair.
  double reach(Index i, Index rank) const {
    return neighbours.of(i).empty() ? 0 : neighbours.of(i, rank).back().d;
  }

  double median_reach(Index rank) const {
    std::vector<double> all(size());
    for (Index i = 0; i < size(); ++i) all[i] = reach(i, rank);
    return select_quantile(all, 0.5);
  }

  /// Without a new search, so an object loses the neighbours that are not kept.
  Space among(const std::vector<Index>& kept) const {
    if (std::ssize(kept) == size()) return *this;
    std::vector<Index> number(size(), -1);
    for (Index s = 0; s < std::ssize(kept); ++s) number[kept[s]] = s;
    Neighbours left(std::ssize(kept), std::ssize(neighbours.slots(0)));
    for (Index s = 0; s < left.size(); ++s) {
      Neighbour* slot = left.slots(s).data();
      for (const auto& [d, j] : neighbours.of(kept[s])) {
        if (number[j] >= 0) *slot++ = {d, number[j]};
      }
    }
    return {objects->part(kept), std::move(left)};
  }

  std::shared_ptr<const Objects> objects;
  Neighbours neighbours;
};

}  // namespace soft_clustering::detail
