// Choosing K objects as starting centres, given only the cost of serving each object from another.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/vectors.hpp"

namespace soft_clustering::detail {

/// n x candidates: the cost of serving each object from each candidate.
using CostColumns = std::function<Eigen::MatrixXd(const std::vector<Index>& candidates)>;

/// `count` draws with probability proportional to `odds`; none if all odds are 0.
inline std::vector<Index> draw_by_odds(Values odds, Index count, Random& random) {
  assert(!odds.empty());
  std::vector<double> running(odds.size());
  std::partial_sum(odds.begin(), odds.end(), running.begin());
  std::vector<Index> drawn;
  while (running.back() > 0 && std::ssize(drawn) < count) {
    const double target = (1 - random.uniform()) * running.back();
    drawn.push_back(std::lower_bound(running.begin(), running.end(), target) - running.begin());
  }
  return drawn;
}

/// Greedy k-means++. Returns fewer than K objects if those already serve all at no cost.
inline std::vector<Index> greedy_seeds(Values weights, Index n_clusters, const CostColumns& costs,
                                       Random& random) {
  const auto trials = static_cast<Index>(2 + std::log(static_cast<double>(n_clusters)));
  std::vector<Index> seeds = draw_by_odds(weights, 1, random);
  Eigen::MatrixXd served = costs(seeds);
  while (std::ssize(seeds) < n_clusters) {
    const std::vector<Index> candidates = draw_by_odds(entries(served), trials, random);
    if (candidates.empty()) break;
    Eigen::MatrixXd after = costs(candidates);
    std::vector<double> totals(trials);
    for (Index c = 0; c < trials; ++c) {
      cap(column(after, c), entries(served));
      totals[c] = sum(column(after, c));
    }
    const Index best = place_of_least(totals);
    seeds.push_back(candidates[best]);
    served = take_columns(after, {best});
  }
  return seeds;
}

/// How K centres serve the objects, from the n x K costs.
struct Service {
  explicit Service(const Eigen::MatrixXd& costs)
      : n_centers(costs.cols()), first(costs.rows()), second(costs.rows()), nearest(costs.rows()) {
    for (Index i = 0; i < costs.rows(); ++i) {
      const double* row = costs.data() + i;
      double least = row[0];
      double next = std::numeric_limits<double>::max();
      int where = 0;
      for (int k = 1; k < n_centers; ++k) {
        const double cost = row[k * costs.rows()];
        where += (cost < least) * (k - where);
        next = std::min(next, std::max(least, cost));
        least = std::min(least, cost);
      }
      std::tie(first[i], second[i], nearest[i]) = std::tuple(least, next, where);
    }
  }

  /// K: the sum of value(i) over each centre's objects.
  std::vector<double> totals(const auto& value) const {
    std::vector<double> sums(n_centers);
    for (Index i = 0; i < nearest.size(); ++i) sums[nearest.data()[i]] += value(i);
    return sums;
  }

  Index n_centers;
  std::vector<double> first, second;  // the costs from the nearest centre, and from the next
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
  Eigen::MatrixXd offered = costs(candidates);
  assert(offered.rows() == now.nearest.size() && offered.cols() == trials);
  const double before = sum(now.first);
  for (Index c = 0; c < trials; ++c) {
    // What an object costs if its own centre goes, and if it stays.
    const std::span<double> cost = column(offered, c);
    cap(cost, now.second);
    const std::vector<double> losses =
        now.totals([&](Index i) { return cost[i] - std::min(cost[i], now.first[i]); });
    cap(cost, now.first);
    const Index center = place_of_least(losses);
    const double change = losses[center] + (sum(cost) - before);
    if (change < best.change) best = {center, candidates[c], change};
  }
  return best;
}

}  // namespace soft_clustering::detail
