#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/evclus/walks/chances.hpp"
#include "soft_clustering/evclus/walks/mean_squares.hpp"

namespace soft_clustering::detail {

/// Round clusters. With D² the squared distance to a centre, the logarithm of an object's chance to
/// belong there is level - steepness D², but for a constant.
struct Balls {
  /// Replaces squared distances, K x n.
  void to_chances(Eigen::MatrixXd& squares, const Threads& threads) const {
    constexpr double cycles_each = 10;
    threads.for_each(squares.cols(), cycles_each * squares.rows(), [&](Index i) {
      const std::span<double> own = column(squares, i);
      for (std::size_t k = 0; k < own.size(); ++k) own[k] = levels[k] - steepness[k] * own[k];
      exponentiate(own);
    });
  }

  Centres centres;
  std::vector<double> levels, steepness;
};

}  // namespace soft_clustering::detail
