// Choosing K objects as starting centres, given only the cost of serving each object from another.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "soft_clustering/core/random.hpp"

namespace soft_clustering::detail {

/// n x candidates: the cost of serving each object from each candidate.
using CostColumns = std::function<Eigen::MatrixXd(const std::vector<Index>& candidates)>;

/// `count` draws with probability proportional to `odds`; none if all odds are 0.
inline std::vector<Index> draw_by_odds(const Eigen::VectorXd& odds, Index count, Random& random) {
  std::vector<double> running(odds.size());
  std::partial_sum(odds.data(), odds.data() + odds.size(), running.begin());
  std::vector<Index> drawn;
  while (running.back() > 0 && std::ssize(drawn) < count) {
    const double target = (1 - random.uniform()) * running.back();
    drawn.push_back(std::lower_bound(running.begin(), running.end(), target) - running.begin());
  }
  return drawn;
}

/// Greedy k-means++. Returns fewer than K objects if those already serve all at no cost.
inline std::vector<Index> greedy_seeds(const Eigen::VectorXd& weights, Index n_clusters,
                                       const CostColumns& costs, Random& random) {
  const auto trials = static_cast<Index>(2 + std::log(static_cast<double>(n_clusters)));
  std::vector<Index> seeds = draw_by_odds(weights, 1, random);
  Eigen::VectorXd served = costs(seeds);
  while (std::ssize(seeds) < n_clusters) {
    const std::vector<Index> candidates = draw_by_odds(served, trials, random);
    if (candidates.empty()) break;
    Eigen::MatrixXd after = costs(candidates);
    Eigen::VectorXd totals(trials);
    for (Index c = 0; c < trials; ++c) {
      after.col(c) = after.col(c).cwiseMin(served);
      totals[c] = after.col(c).sum();
    }
    Index best = 0;
    totals.minCoeff(&best);
    seeds.push_back(candidates[best]);
    served = after.col(best);
  }
  return seeds;
}

/// How K centres serve the objects, from the n x K costs.
struct Service {
  explicit Service(const Eigen::MatrixXd& costs)
      : n_centers(costs.cols()),
        first(costs.col(0)),
        second(Eigen::VectorXd::Constant(costs.rows(), std::numeric_limits<double>::max())),
        nearest(Labels::Zero(costs.rows())) {
    for (int k = 1; k < n_centers; ++k) {
      for (Index i = 0; i < costs.rows(); ++i)
        nearest[i] += (costs(i, k) < first[i]) * (k - nearest[i]);
      second = second.cwiseMin(first.cwiseMax(costs.col(k)));
      first = first.cwiseMin(costs.col(k));
    }
  }

  /// K: the sum of `values` over each centre's objects.
  Eigen::VectorXd totals(const Eigen::VectorXd& values) const {
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(n_centers);
    for (Index i = 0; i < values.size(); ++i) sums[nearest[i]] += values[i];
    return sums;
  }

  Index n_centers;
  Eigen::VectorXd first, second;  // the costs from the nearest centre, and from the next
  Labels nearest;
};

struct Swap {
  Index center = -1;  // -1 if every object is served at no cost
  Index object = -1;
  double change = std::numeric_limits<double>::max();  // in the total cost
};

/// The best way to move one centre onto one of `trials` badly served objects.
inline Swap best_swap(const Service& now, Index trials, const CostColumns& costs, Random& random) {
  Swap best;
  const std::vector<Index> candidates = draw_by_odds(now.first, trials, random);
  if (candidates.empty()) return best;
  const Eigen::MatrixXd offered = costs(candidates);
  for (Index c = 0; c < trials; ++c) {
    const Eigen::VectorXd kept = offered.col(c).cwiseMin(now.first);
    Index center = 0;
    const double change = now.totals(offered.col(c).cwiseMin(now.second) - kept).minCoeff(&center) +
                          (kept - now.first).sum();
    if (change < best.change) best = {center, candidates[c], change};
  }
  return best;
}

}  // namespace soft_clustering::detail
