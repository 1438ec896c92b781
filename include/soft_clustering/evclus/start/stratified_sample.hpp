#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/core/seeding.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"

namespace soft_clustering::detail {

/// Objects grouped around picks that were drawn far from one another.
struct Strata {
  std::vector<std::vector<Index>> members;
  std::vector<double> reach;  // for each object, the dissimilarity to its pick
  std::vector<double> apart;  // for each pick, that to the nearest earlier one
};

inline Strata stratify(const Objects& pool, Index n_picks, Random& random) {
  const Index n = pool.size();
  std::vector<double> to_pick(pool.n_panels() * Objects::height), reach(n), odds(n), apart(n_picks);
  std::vector<int> owner(n, -1);
  std::vector<Index> pick = {random.below(n)};
  for (int p = 0; p < n_picks && !pick.empty(); ++p) {
    apart[p] = reach[pick[0]];
    for (Index row = 0; row < n; row += Objects::height)
      pool.measure(row, pool, pick[0], 1, &to_pick[row]);
    for (Index i = 0; i < n; ++i) {
      if (is_nan(to_pick[i]) || (owner[i] >= 0 && to_pick[i] >= reach[i])) continue;
      reach[i] = to_pick[i];
      owner[i] = p;
    }
    // The fourth power, not k-means++'s second, so that a rare cluster outweighs the others' tails.
    const double per_length = 1 / std::max(largest_of(reach), 1e-300);
    for (Index i = 0; i < n; ++i) {
      const double square = (reach[i] * per_length) * (reach[i] * per_length);
      odds[i] = square * square;
    }
    pick = draw_by_odds(odds, 1, random);
  }
  Strata strata{std::vector<std::vector<Index>>(n_picks), std::move(reach), std::move(apart)};
  for (Index i = 0; i < n; ++i) strata.members[std::max(owner[i], 0)].push_back(i);
  return strata;
}

/// About `count` objects, in ascending order: each stratum in proportion to its size, but a few at
/// least from every compact one, so that a rare cluster is seen and scattered outliers are not
/// favoured.
inline std::vector<Index> stratified_sample(const Objects& pool, Index count, Index n_clusters,
                                            Random& random) {
  constexpr Index spare_strata = 20;  // beyond two for each cluster, for the outliers to take
  // A stratum is compact if it is about as tight as the typical one, or tight for its distance.
  constexpr double over_typical = 1.75, over_distance = 0.35;
  constexpr Index least_members = 4, least_quota = 5;  // enough not to be taken for outliers
  if (count >= pool.size()) return all_indices(pool.size());
  const Strata strata = stratify(pool, 2 * n_clusters + spare_strata, random);
  const double typical_reach = sum(strata.reach) / pool.size();
  std::vector<Index> chosen;
  double owed = random.uniform();
  for (Index p = 0; p < std::ssize(strata.apart); ++p) {
    const std::vector<Index>& members = strata.members[p];
    const auto size = std::ssize(members);
    double reach = 0;
    for (const Index i : members) reach += strata.reach[i];
    owed += static_cast<double>(size) * count / pool.size();
    auto quota = static_cast<Index>(owed);
    owed -= static_cast<double>(quota);
    const bool compact =
        reach <= std::max(over_typical * typical_reach, over_distance * strata.apart[p]) *
                     static_cast<double>(size - 1);
    if (compact && (size >= least_members || typical_reach == 0))
      quota = std::max(quota, least_quota);
    for (const Index s : random.spread_sample(size, quota)) chosen.push_back(members[s]);
  }
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

}  // namespace soft_clustering::detail
