// What the caller knows already: pairs that belong together, or apart.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "soft_clustering/core/disjoint_sets.hpp"
#include "soft_clustering/core/errors.hpp"

namespace soft_clustering {

/// Two objects, by their rows from 0.
using Link = std::pair<Index, Index>;

/// Thrown for two objects that must be apart, although must-links join them.
class ContradictoryLinks : public std::invalid_argument {
 public:
  /// For the given entry of `cannot_link`.
  explicit ContradictoryLinks(const Link& apart)
      : std::invalid_argument(detail::concat(
            "cannot_link parts objects ", apart.first, " and ", apart.second, ", but ",
            apart.first == apart.second ? "they are the same object"
                                        : "must_link joins them, directly or by a chain")),
        link(apart) {}

  Link link;  ///< the two objects
};

namespace detail {

/// Ascending, and each once.
inline std::vector<Index> united(std::vector<Index> rows, const std::vector<Index>& more) {
  rows.insert(rows.end(), more.begin(), more.end());
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

struct Links {
  std::vector<Link> must, cannot;

  bool empty() const { return must.empty() && cannot.empty(); }

  /// The objects that have a link, ascending.
  std::vector<Index> objects() const {
    std::vector<Index> all;
    for (const auto* list : {&must, &cannot}) {
      for (const auto& [i, j] : *list) all.insert(all.end(), {i, j});
    }
    return united(std::move(all), {});
  }

  /// The links between objects that have a number, which is -1 for the others, under those numbers.
  Links renumbered(const auto& number_of) const {
    const auto renumber = [&](const std::vector<Link>& list) {
      std::vector<Link> kept;
      for (const auto& [i, j] : list) {
        const Link link{number_of(i), number_of(j)};
        if (std::min(link.first, link.second) >= 0 && link.first != link.second)
          kept.push_back(link);
      }
      return kept;
    };
    return {renumber(must), renumber(cannot)};
  }

  /// The links among the objects `ids`, which ascend, numbered by their places there.
  Links among(const std::vector<Index>& ids) const {
    return renumbered([&](Index id) -> Index {
      const auto place = std::lower_bound(ids.begin(), ids.end(), id);
      return place != ids.end() && *place == id ? place - ids.begin() : -1;
    });
  }

  /// For each of n objects, the first of those that must-links join it to.
  std::vector<Index> leaders(Index n) const {
    DisjointSets sets(n);
    for (const auto& [i, j] : must) sets.join(i, j);
    std::vector<Index> leader(n);
    for (Index i = 0; i < n; ++i) leader[i] = sets.find(i);
    return leader;
  }

  Index broken_by(const Labels& labels) const {
    Index count = 0;
    for (const auto& [i, j] : must) count += labels[i] != labels[j];
    for (const auto& [i, j] : cannot) count += labels[i] == labels[j];
    return count;
  }

  void check(Index n) const {
    if (empty()) return;
    for (const auto& [name, list] : {std::pair("must_link", &must), {"cannot_link", &cannot}}) {
      for (const auto& [i, j] : *list) {
        if (std::min(i, j) < 0 || std::max(i, j) >= n)
          refuse(name, " has the pair (", i, ", ", j, "), but the objects are 0 to ", n - 1);
      }
    }
    const std::vector<Index> leader = leaders(n);
    for (const Link& link : cannot) {
      if (leader[link.first] == leader[link.second]) throw ContradictoryLinks(link);
    }
  }
};

}  // namespace detail
}  // namespace soft_clustering
