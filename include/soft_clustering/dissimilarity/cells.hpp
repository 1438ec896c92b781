// Near neighbours among thousands of references, for the price of a few hundred.
#pragma once

#include <memory>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/dissimilarity/neighbours.hpp"

namespace soft_clustering::detail {

/// Each reference is listed in the cells of its nearest few pivots, and an object looks only in the
/// cell of its nearest one. What it finds is near, though not always the nearest.
class Cells {
 public:
  /// Over references[members], of which there must be some.
  Cells(const Objects& references, const std::vector<Index>& members, const Threads& threads) {
    const auto n = std::ssize(members);
    const Index n_cells =
        n <= searched_whole || !references.knows_own_pairs() ? 1 : n / members_per_pivot;
    pivots_ = references.part(taken(members, Random(0).spread_sample(n, n_cells)));
    members_.resize(n_cells);
    if (n_cells == 1) {
      members_[0] = members;
    } else {
      const auto all = references.part(members);
      const Neighbours homes = nearest(*all, *pivots_, cells_per_member, threads);
      for (Index s = 0; s < n; ++s) {
        for (const Neighbour& home : homes.of(s)) members_[home.who].push_back(members[s]);
      }
    }
    for (const std::vector<Index>& cell : members_) cells_.push_back(references.part(cell));
  }

  /// The cell of each object.
  std::vector<Index> locate(const Objects& objects, const Threads& threads) const {
    const Neighbours homes = nearest(objects, *pivots_, 1, threads);
    std::vector<Index> cells(objects.size());
    for (Index i = 0; i < objects.size(); ++i)
      cells[i] = homes.of(i).empty() ? 0 : homes.of(i)[0].who;
    return cells;
  }

  /// The k nearest in each object's cell, numbered as references.
  Neighbours search(const Objects& objects, std::span<const Index> cells, Index k) const {
    std::vector<std::vector<Index>> visitors(cells_.size());
    for (Index i = 0; i < objects.size(); ++i) visitors[cells[i]].push_back(i);
    Neighbours found(objects.size(), k);
    for (std::size_t c = 0; c < cells_.size(); ++c) {
      if (visitors[c].empty() || members_[c].empty()) continue;
      const auto some =
          std::ssize(visitors[c]) < objects.size() ? objects.part(visitors[c]) : nullptr;
      const Neighbours here = nearest(some ? *some : objects, *cells_[c], k, Threads(1));
      for (Index v = 0; v < std::ssize(visitors[c]); ++v) {
        Neighbour* slot = found.slots(visitors[c][v]).data();
        for (const auto& [d, who] : here.of(v)) *slot++ = {d, members_[c][who]};
      }
    }
    return found;
  }

 private:
  static constexpr Index searched_whole = 1500;   // fewer are not worth the cells' set-up
  static constexpr Index members_per_pivot = 80;  // finding a cell then costs about as much as it
  static constexpr Index cells_per_member = 3;    // so that a cell reaches beyond its borders

  std::unique_ptr<Objects> pivots_;
  std::vector<std::vector<Index>> members_;
  std::vector<std::unique_ptr<Objects>> cells_;
};

}  // namespace soft_clustering::detail
