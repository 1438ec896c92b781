// Which objects of a large input are fitted together.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/collective.hpp"
#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/dissimilarity/neighbours.hpp"
#include "soft_clustering/evclus/start/stratified_sample.hpp"
#include "soft_clustering/partition/links.hpp"

namespace soft_clustering::detail {

/// About `count` of the n objects, stratified so that each compact group has a few.
inline std::vector<Index> stratified_landmarks(const Objects& objects, Index n, Index count,
                                               Index n_clusters, Random& random) {
  constexpr Index pool_per_landmark = 10;
  const std::vector<Index> pool = random.spread_sample(n, pool_per_landmark * count);
  return taken(pool, stratified_sample(*objects.subset(pool), count, n_clusters, random));
}

/// An ensemble reads the density of its landmarks, so those are an even sample. The objects that
/// lie farthest beyond it are added, so that a rare and distant group is seen.
inline std::vector<Index> even_landmarks(const Objects& objects, Index n, Index count,
                                         const Collective& ranks, const Threads& threads,
                                         Random& random) {
  constexpr Index n_pivots = 64, rank = 3;  // so that one pivot amid a rare group does not hide it
  constexpr double nearly_all = 0.99, beyond = 1.25;
  const Index most_added = count / 100;
  const std::vector<Index> rows = random.spread_sample(n, count);
  const auto pivots = objects.subset(random.spread_sample(n, n_pivots));
  const auto sample = objects.subset(rows);
  const auto remoteness = [&](const Objects& some) {
    const Neighbours found = nearest(some, *pivots, rank, threads);
    std::vector<double> values(some.size());
    for (Index i = 0; i < some.size(); ++i)
      values[i] = found.of(i).empty() ? 0 : found.of(i).back().d;
    return values;
  };
  const auto farthest = [&](std::vector<Neighbour> list) {
    std::sort(list.rbegin(), list.rend());
    list.resize(most_added, {0, -1});
    return list;
  };

  std::vector<double> offered;  // a remoteness and a row, in turns
  ranks.together([&] {
    const double fence = beyond * quantile(remoteness(*sample), nearly_all);
    const std::vector<double> own = remoteness(objects);
    std::vector<Neighbour> distant;
    for (Index i = 0; i < objects.size(); ++i) {
      if (own[i] > fence) distant.push_back({own[i], objects.ids()[i]});
    }
    for (const auto& [d, row] : farthest(distant)) offered.insert(offered.end(), {d, 1.0 * row});
  });
  const Eigen::MatrixXd all = ranks.gather(offered);
  std::vector<Neighbour> distant;
  for (Index e = 0; e < all.size(); e += 2)
    distant.push_back({all(e), static_cast<Index>(all(e + 1))});
  std::vector<Index> added;
  for (const Neighbour& one : farthest(distant)) {
    if (one.who >= 0) added.push_back(one.who);
  }
  return united(rows, added);
}

}  // namespace soft_clustering::detail
