#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering::detail {

/// Union-find. A set is known by its first member.
class DisjointSets {
 public:
  explicit DisjointSets(Index n) : parents_(all_indices(n)) {}

  Index find(Index i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }

  void join(Index i, Index j) {
    const Index a = find(i), b = find(j);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace soft_clustering::detail
