// The nearest neighbours of all objects among themselves.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/dissimilarity/neighbours.hpp"

namespace soft_clustering::detail {

/// Fills in the neighbours of the objects `rows`, which are among the `candidates` themselves.
inline void search_among(const Objects& objects, const std::vector<Index>& rows,
                         const Objects& candidates, const std::vector<Index>& numbers, Index k,
                         const Threads& threads, Neighbours& found) {
  const Neighbours some = nearest(*objects.part(rows), candidates, k + 1, threads);
  for (Index s = 0; s < std::ssize(rows); ++s) {
    Index count = 0;
    for (const auto& [d, who] : some.of(s)) {
      if (numbers[who] != rows[s] && count < k) found.slots(rows[s])[count++] = {d, numbers[who]};
    }
  }
}

/// The k nearest others of each, exactly. Euclidean objects are grouped around pivots. If a group
/// has radius R, and k + 1 objects lie within r of its pivot, the triangle inequality puts all
/// their neighbours within 2 R + r of it. In a few dimensions that rules out most.
inline Neighbours nearest_others(const Objects& objects, Index k, const Threads& threads) {
  constexpr Index per_pivot = 48;     // fills most of two panels, and keeps R near r
  constexpr Index least_pivots = 24;  // fewer would rule out too little to pay
  constexpr double rounding = 1 + 1e-9;
  const Index n = objects.size();
  Neighbours found(n, k);
  std::vector<std::vector<Index>> groups(
      objects.is_euclidean() && n >= least_pivots * per_pivot ? n / per_pivot : 0);
  std::vector<Index> rest = groups.empty() ? all_indices(n) : std::vector<Index>();
  if (!groups.empty()) {
    const auto pivots = objects.part(Random(0).spread_sample(n, std::ssize(groups)));
    const Neighbours homes = nearest(objects, *pivots, 1, threads);
    const Neighbours around = nearest(*pivots, objects, k + 1, threads);
    std::vector<double> radii(groups.size());
    for (Index i = 0; i < n; ++i) {
      const auto& [d, pivot] = homes.slots(i)[0];
      (pivot < 0 ? rest : groups[pivot]).push_back(i);
      if (pivot >= 0) radii[pivot] = std::max(radii[pivot], d);
    }
    const auto search = [&](Index /*task*/, Index row, PanelSpan<double> strip) {
      std::vector<Index> within(n);
      for (Index p = row; p < std::min(pivots->size(), row + Objects::height); ++p) {
        const double bound =
            rounding * (2 * radii[p] + around.slots(p)[k].d) / objects.features().frame().unit;
        Index count = 0;
        for (Index j = 0; j < n; ++j) {
          within[count] = j;
          count += strip.column(0, j)[p - row] <= bound * bound ? 1 : 0;
        }
        const std::vector<Index> close(within.begin(), within.begin() + count);
        if (groups[p].empty() || 2 * std::ssize(close) >= n) continue;
        search_among(objects, groups[p], *objects.part(close), close, k, Threads(1), found);
        groups[p].clear();
      }
    };
    scan_strips(*pivots, objects, pivots->n_panels(), threads, search, true);
    for (const std::vector<Index>& group : groups)
      rest.insert(rest.end(), group.begin(), group.end());
  }
  if (!rest.empty()) search_among(objects, rest, objects, all_indices(n), k, threads, found);
  return found;
}

}  // namespace soft_clustering::detail
