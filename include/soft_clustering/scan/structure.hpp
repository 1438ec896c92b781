// Whether some objects are more clumped than as many points spread evenly over a box of their
// shape. Of all clouds with one peak that is the hardest to tell from clusters.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/scan/clumping.hpp"
#include "soft_clustering/scan/leading_axes.hpp"
#include "soft_clustering/scan/strays.hpp"

namespace soft_clustering::detail {

/// Uniform in a box, with exactly the variances of the columns of `like`, and no correlation.
inline Eigen::MatrixXd even_spread(const Eigen::MatrixXd& like, Random& random) {
  Eigen::MatrixXd points(like.rows(), like.cols());
  for (double& entry : entries(points)) entry = random.uniform();
  for (Index c = 0; c < points.cols(); ++c) orthonormalise(column(points, c), points, c);
  for (Index c = 0; c < points.cols(); ++c)
    multiply(column(points, c), std::sqrt(squared_norm(column(like, c))));
  return points;
}

/// By how many of their standard deviations some draws fall short of a value.
class Lead {
 public:
  void add(double shortfall) {
    count_ += 1;
    sum_ += shortfall;
    squares_ += shortfall * shortfall;
    matched_ = matched_ || shortfall <= 0;
  }

  /// It takes two draws to know a deviation, and none may have reached the value.
  bool may_exceed(double deviations) const {
    const double variance = (squares_ - sum_ * sum_ / count_) / std::max(count_ - 1, 1.0);
    return !matched_ && std::pow(sum_ / count_ / deviations, 2) > variance;
  }

 private:
  double count_ = 0, sum_ = 0, squares_ = 0;
  bool matched_ = false;
};

/// A sequential Monte Carlo test with K centres. Clear cases either way take a few draws.
inline bool beats_even_spread(const Eigen::MatrixXd& points, Index n_centers, Random& random) {
  constexpr int most_draws = 24, few_draws = 5;
  // In deviations. `enough` allows for the two signs and the several K that are tried.
  constexpr double hopeless = 2, enough = 3.5, overwhelming = 10;
  const Clumping ours = ShortKMeans(points, n_centers, random).clumping();
  std::array<Lead, 2> leads;
  const auto leads_by = [&](double deviations) {
    return leads[0].may_exceed(deviations) || leads[1].may_exceed(deviations);
  };
  for (int draws = 1; draws <= most_draws; ++draws) {
    const Eigen::MatrixXd even = even_spread(points, random);
    const Clumping theirs = ShortKMeans(even, n_centers, random).clumping();
    for (std::size_t sign = 0; sign < leads.size(); ++sign)
      leads[sign].add(ours[sign] - theirs[sign]);
    if (!leads_by(draws < few_draws ? hopeless / 2 : hopeless)) return false;
    if (draws >= few_draws && leads_by(overwhelming)) return true;
  }
  return leads_by(enough);
}

/// Some of the objects, in their first principal coordinates.
class Cloud {
 public:
  Cloud(const Objects& objects, const Threads& threads) {
    constexpr Index most_objects = 500;  // more would find the faint unevenness of any real table
    constexpr Index most_axes = 8, n_probes = 32;
    const auto some = some_of(objects, most_objects);
    double unit = pair_quantile(*some_of(*some, n_probes), 0.5);
    if (unit == 0) unit = pair_quantile(*some, 0.5);
    if (unit > 0) points_ = leading_axes(*some, unit, most_axes, threads);
  }

  /// K clusters lie in K - 1 dimensions, and further axes would only add noise.
  bool is_clumped() const {
    constexpr Index most_centers = 45, least_size = 3;
    const Index most = std::clamp<Index>(points_.rows() / least_size, 2, most_centers);
    if (points_.cols() == 0 || points_.rows() <= 2) return false;
    Random random(0);
    for (Index k = 2; k <= most; k += k / 2) {
      const std::vector<Index> axes = all_indices(std::min(k - 1, points_.cols()));
      if (beats_even_spread(take_columns(points_, axes), k, random)) return true;
    }
    return false;
  }

  /// Its width over its length: 0 for a line.
  double roundness() const {
    if (points_.cols() < 2) return 0;
    return std::sqrt(squared_norm(column(points_, 1)) / squared_norm(column(points_, 0)));
  }

 private:
  Eigen::MatrixXd points_;
};

}  // namespace soft_clustering::detail
