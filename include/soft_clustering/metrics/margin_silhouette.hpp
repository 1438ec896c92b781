// An index of how well a fitted model takes new objects, by which settings can be compared.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/dissimilarity/mean_dissimilarities.hpp"
#include "soft_clustering/metrics/validity.hpp"

namespace soft_clustering {
namespace detail {

/// n x K: the mean_dissimilarities() from each of `objects` to each cluster of `known`.
inline Eigen::MatrixXd means_by_cluster(const Objects& objects, const Objects& known,
                                        const Labels& labels, Index n_clusters,
                                        const Threads& threads) {
  std::vector<std::vector<Index>> members(n_clusters);
  for (Index i = 0; i < labels.size(); ++i) members[labels[i]].push_back(i);
  Eigen::MatrixXd means(objects.size(), n_clusters);
  means.fill(std::numeric_limits<double>::quiet_NaN());
  for (Index k = 0; k < n_clusters; ++k) {
    if (members[k].empty()) continue;
    std::ranges::copy(mean_dissimilarities(objects, *known.part(members[k]), threads),
                      column(means, k).begin());
  }
  return means;
}

}  // namespace detail

/// The mean over the objects of (u₁ - u₂) (b - a) / max(a, b), from -1 to 1. Higher is better, and
/// a collapsed fit has 0. u₁ and u₂ are an object's two largest memberships, a is its distance to
/// the cluster of u₁, and b that to the nearest other.
///
/// `distances` and `memberships` are n x K, and a distance of NaN is unknown. `weights` is empty or
/// has one for each object. Throws std::invalid_argument if the sizes differ or a weight is bad.
inline double margin_silhouette(const Eigen::MatrixXd& distances,
                                const Eigen::MatrixXd& memberships,
                                const Eigen::VectorXd& weights = {}) {
  const Index n = memberships.rows();
  detail::require_row_for_each(n, distances.rows());
  detail::require_fitted_columns(distances.cols(), memberships.cols());
  if (weights.size() != 0 && weights.size() != n)
    detail::refuse("there are ", weights.size(), " sample weights for ", n, " rows");
  const auto verdict = detail::by_margin(memberships);
  double total = 0, total_weight = 0;
  for (Index i = 0; i < n; ++i) {
    const double weight = weights.size() == 0 ? 1 : weights[i];
    detail::require_at_least("a sample weight", weight, 0);
    const auto [label, margin] = verdict(i);
    double other = -1;
    for (Index k = 0; k < distances.cols(); ++k) {
      const double& d = distances(i, k);
      if (k != label && !detail::is_nan(d) && (other < 0 || d < other)) other = d;
    }
    const double own = detail::is_nan(distances(i, label)) ? -1 : distances(i, label);
    total += weight * margin * detail::silhouette_width(own, other);
    total_weight += weight;
  }
  if (total_weight == 0) detail::refuse("all sample weights are zero");
  return total / total_weight;
}

}  // namespace soft_clustering
