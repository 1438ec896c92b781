#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/sparse_rows.hpp"

namespace soft_clustering::detail {

/// The δ of an ensemble: Z diag(weights) Zᵀ, for a narrow Z with few entries in each row. Weights
/// have either sign.
struct LowRank {
  SparseRows factors;
  std::vector<double> weights;

  double operator()(Index i, Index j) const {
    double total = 0;
    for (const auto& [r, ours] : factors.row(i)) {
      for (const auto& [s, theirs] : factors.row(j))
        total += r == s ? weights[r] * ours * theirs : 0;
    }
    return total;
  }
};

}  // namespace soft_clustering::detail
