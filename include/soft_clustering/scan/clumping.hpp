// How clumped a few hundred points look to a short k-means.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/core/seeding.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// For each row of the costs, the least and its column.
struct Cheapest {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const double> costs, double* least,
                                         double* where) {
    using V = simd::Pack<double, Bytes>;
    for (Index i = 0; i < costs.count * panel_rows<double>; i += V::size) {
      const double* row = &costs(i, 0);
      V low = V::load(row), place = 0;
      for (Index k = 1; k < costs.cols; ++k) {
        const V cost = V::load(row + k * panel_rows<double>);
        place = if_less(cost, low, static_cast<double>(k), place);
        low = min(cost, low);
      }
      low.store(least + i);
      place.store(where + i);
    }
  }
};

/// Two signs of clusters, each the higher the clearer: the points are close to their centres, and
/// few are near a border. The first misses clusters of unequal size, and the second rings.
using Clumping = std::array<double, 2>;

class ShortKMeans {
 public:
  /// `points` are rows, and K is at least 2.
  ShortKMeans(const Eigen::MatrixXd& points, Index n_centers, Random& random)
      : points_(points),
        panels_(points),
        costs_(points.rows(), n_centers),
        least_(costs_.size() / n_centers),
        where_(least_.size()) {
    constexpr int rounds = 8;  // after greedy seeds, more change little
    const Index n = points.rows();
    const auto costs_from = [&](const std::vector<Index>& rows) {
      Eigen::MatrixXd squares(n, std::ssize(rows));
      measure(take_rows(points, rows)).copy_to(squares.data(), n, n);
      return squares;
    };
    centers_ =
        take_rows(points, greedy_seeds(std::vector<double>(n, 1), n_centers, costs_from, random));
    assign();
    for (int round = 0; round < rounds; ++round) {
      move_centers();
      assign();
    }
  }

  Clumping clumping() const {
    const double scatter = sum(Values(least_).first(points_.rows()));
    return {-std::log(scatter + std::numeric_limits<double>::min()), -border_share()};
  }

 private:
  PanelSpan<const double> measure(const Eigen::MatrixXd& centers) {
    const PanelSpan<double> out = costs_.span().columns(0, centers.rows());
    simd::combine<simd::SquaredDifference<>>(panels_.span(), {centers.data(), centers.rows(), 1},
                                             out);
    return out;
  }

  void assign() { simd::dispatch<Cheapest>(measure(centers_), least_.data(), where_.data()); }

  void move_centers() {
    std::vector<double> sizes(centers_.rows());
    centers_.setZero();
    for (Index i = 0; i < points_.rows(); ++i) {
      const auto k = static_cast<Index>(where_[i]);
      sizes[k] += 1;
      for (Index f = 0; f < points_.cols(); ++f) centers_(k, f) += points_(i, f);
    }
    for (Index f = 0; f < centers_.cols(); ++f) {
      for (Index k = 0; k < centers_.rows(); ++k) centers_(k, f) /= std::max(sizes[k], 1.0);
    }
  }

  /// A point's depth is 0 on a border and 1 as far from it as its centre is. It counts fully at
  /// depth 0, and not at all from 1/2 on.
  double border_share() const {
    const Index k = centers_.rows();
    Eigen::MatrixXd gaps = Eigen::MatrixXd::Zero(k, k);
    for (Index e = 0; e < gaps.size(); ++e) {
      for (Index f = 0; f < centers_.cols(); ++f)
        gaps(e) += std::pow(centers_(e % k, f) - centers_(e / k, f), 2);
    }
    double total = 0;
    for (Index i = 0; i < points_.rows(); ++i) {
      const double* cost = &costs_.span()(i, 0);
      const double* gap = &gaps(0, static_cast<Index>(where_[i]));
      double depth = 0.5;
      for (Index other = 0; other < k; ++other) {
        const double lead = cost[other * panel_rows<double>] - least_[i];
        if (lead < depth * gap[other]) depth = lead / gap[other];
      }
      total += 1 - 2 * depth;
    }
    return total / static_cast<double>(points_.rows());
  }

  const Eigen::MatrixXd& points_;
  Panels<double> panels_, costs_;
  std::vector<double> least_, where_;  // for each point, its nearest centre's cost and number
  Eigen::MatrixXd centers_;
};

}  // namespace soft_clustering::detail
