// What a fit says of its clusters as wholes.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "soft_clustering/core/collective.hpp"
#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/credal/focal_sets.hpp"
#include "soft_clustering/partition/links.hpp"

namespace soft_clustering::detail {

/// The columns of the masses, with the clusters in the order in which they first appear among the
/// rows of all ranks.
inline std::vector<Index> order_of_appearance(const Eigen::MatrixXd& masses, Index n_clusters,
                                              Index first_row, const Collective& ranks) {
  // An object that is mostly ignorant could fall either way from one seed to the next.
  constexpr double least_mass = 1e-3;
  const Labels labels = row_argmax(masses, n_clusters);
  Eigen::VectorXd first = Eigen::VectorXd::Constant(n_clusters, std::numeric_limits<double>::max());
  for (Index i = masses.rows() - 1; i >= 0; --i) {
    if (masses(i, labels[i]) >= least_mass) first[labels[i]] = static_cast<double>(first_row + i);
  }
  const Eigen::MatrixXd by_rank = ranks.gather(entries(first));
  for (Index r = 0; r < by_rank.cols(); ++r) cap(entries(first), column(by_rank, r));
  std::vector<Index> order = order_by(first);
  while (std::ssize(order) < masses.cols()) order.push_back(std::ssize(order));
  return order;
}

/// Pairs each cluster with the two that share the most mass with it, if any do.
inline std::vector<std::pair<int, int>> neighbouring_pairs(const Eigen::MatrixXd& masses,
                                                           Index n_clusters) {
  constexpr double least_shared = 0.01;  // one object with a chance of 1% gives that
  const SparseRows chances = chances_from(masses, n_clusters, trace_of_mass),
                   members = chances.transposed();
  std::vector<std::pair<int, int>> pairs;
  for (int a = 0; a < n_clusters; ++a) {
    std::vector<double> shared(n_clusters);
    for (const auto& [i, ours] : members.row(a)) {
      for (const auto& [b, theirs] : chances.row(i))
        shared[b] += a == b ? 0 : masses(i, a) * masses(i, b);
    }
    for (int taken = 0; taken < 2; ++taken) {
      const auto b = static_cast<int>(place_of_largest(shared));
      if (std::exchange(shared[b], 0) >= least_shared) pairs.emplace_back(std::minmax(a, b));
    }
  }
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

/// `labels` are those of this rank's rows.
inline bool has_empty_cluster(const Labels& labels, Index n_clusters, const Collective& ranks) {
  Eigen::MatrixXd sizes = Eigen::MatrixXd::Zero(n_clusters, 1);
  for (const int label : entries(labels)) sizes(label) += 1;
  ranks.sum(sizes);
  return sizes(place_of_least(entries(sizes))) == 0;
}

inline Index count_broken(const Links& links, const Labels& labels, Index first_row,
                          const Collective& ranks) {
  if (links.empty()) return 0;
  const std::vector<Index> linked = links.objects();
  Eigen::MatrixXd all = Eigen::MatrixXd::Zero(std::ssize(linked), 1);
  for (Index s = 0; s < all.size(); ++s) {
    const Index row = linked[s] - first_row;
    if (row >= 0 && row < labels.size()) all(s) = labels[row];
  }
  ranks.sum(all);
  return links.among(linked).broken_by(all.col(0).cast<int>());
}

}  // namespace soft_clustering::detail
