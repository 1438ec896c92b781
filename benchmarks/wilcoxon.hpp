#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/types.hpp"

namespace benchmarks {

/// The exact two-sided signed-rank test. Zeros are dropped, and ties share their mean rank.
inline double wilcoxon_p_value(const Eigen::VectorXd& differences) {
  const Eigen::ArrayXd sizes = (1e12 * differences.array().abs()).round();
  std::vector<double> chance = {1};  // of each sum of doubled ranks, under random signs
  Eigen::Index observed = 0;
  for (Eigen::Index i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 0) continue;
    const Eigen::Index rank =
        2 * (sizes > 0 && sizes < sizes[i]).count() + (sizes == sizes[i]).count() + 1;
    if (differences[i] > 0) observed += rank;
    chance.resize(chance.size() + rank);
    for (Eigen::Index s = std::ssize(chance) - 1; s >= 0; --s) {
      chance[s] = (chance[s] + (s >= rank ? chance[s - rank] : 0)) / 2;
    }
  }
  const Eigen::Index tail = std::min(observed, std::ssize(chance) - 1 - observed);
  return std::min(1.0, 2 * std::accumulate(chance.begin(), chance.begin() + tail + 1, 0.0));
}

}  // namespace benchmarks
