// Whether some objects are more clumped than as many points spread evenly over a box of their
// shape. Of all clouds with one peak that is the hardest to tell from clusters.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/scan/sample.hpp"

namespace soft_clustering::detail {

inline void centre(std::span<double> x) {
  const double mean = sum(x) / static_cast<double>(x.size());
  for (double& value : x) value -= mean;
}

/// Uniform in a box, with exactly the variances of the centred columns of `like`, and no
/// correlation.
inline Eigen::MatrixXd even_spread(const Eigen::MatrixXd& like, Random& random) {
  Eigen::MatrixXd points(like.rows(), like.cols());
  for (double& entry : entries(points)) entry = random.uniform();
  for (Index c = 0; c < points.cols(); ++c) centre(column(points, c));
  orthonormalise(points);
  for (Index c = 0; c < points.cols(); ++c)
    multiply(column(points, c), std::sqrt(squared_norm(column(like, c))));
  return points;
}

/// A point's depth is 0 on a border between clusters, and 1 as far from it as its centre is. It
/// counts fully at depth 0, and not at all from 1/2 on.
inline double border_share(const Matrix<float>& points, const KMeansResult& fit) {
  const Matrix<float> rows = points.transpose(), centers = fit.centers.transpose();
  double total = 0;
  for (Index i = 0; i < rows.cols(); ++i) {
    const auto own = centers.col(fit.labels[i]);
    const float nearest = (rows.col(i) - own).squaredNorm();
    float depth = 0.5;
    for (Index k = 0; k < centers.cols(); ++k) {
      const float lead = (rows.col(i) - centers.col(k)).squaredNorm() - nearest;
      const float gap = (own - centers.col(k)).squaredNorm();
      if (gap > 0 && lead < depth * gap) depth = lead / gap;
    }
    total += 1 - 2 * depth;
  }
  return total / static_cast<double>(rows.cols());
}

/// Two signs of clusters, each the higher the clearer: the points are close to their centres, and
/// few are near a border. The first misses clusters of unequal size, and the second rings.
inline std::array<double, 2> clumping(const Eigen::MatrixXd& points, Index n_centers) {
  constexpr Index max_iter = 8;  // after good seeds, more change little
  const Matrix<float> table = converted<float>(points);
  const KMeansResult fit = k_means(table, n_centers, {.patience = 0, .max_iter = max_iter});
  return {-std::log(fit.inertia + std::numeric_limits<double>::min()), -border_share(table, fit)};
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
  const auto ours = clumping(points, n_centers);
  std::array<Lead, 2> leads;
  const auto leads_by = [&](double deviations) {
    return leads[0].may_exceed(deviations) || leads[1].may_exceed(deviations);
  };
  for (int draws = 1; draws <= most_draws; ++draws) {
    const auto theirs = clumping(even_spread(points, random), n_centers);
    for (std::size_t sign = 0; sign < leads.size(); ++sign)
      leads[sign].add(ours[sign] - theirs[sign]);
    if (!leads_by(draws < few_draws ? hopeless / 2 : hopeless)) return false;
    if (draws >= few_draws && leads_by(overwhelming)) return true;
  }
  return leads_by(enough);
}

/// `points` are principal coordinates. K clusters lie in the first K - 1, and further axes would
/// only add noise.
inline bool is_clumped(Eigen::MatrixXd points) {
  constexpr Index most_centers = 45, most_axes = 8, least_size = 3;
  if (points.cols() == 0 || points.rows() <= 2) return false;
  for (Index c = 0; c < points.cols(); ++c) centre(column(points, c));
  const Index most = std::clamp<Index>(points.rows() / least_size, 2, most_centers);
  Random random(0);
  for (Index k = 2; k <= most; k += k / 2) {
    const std::vector<Index> axes = all_indices(std::min({k - 1, most_axes, points.cols()}));
    if (beats_even_spread(take_columns(points, axes), k, random)) return true;
  }
  return false;
}

/// The graph also sees clusters that are too finely wound for a few dozen centres: fewer edges
/// leave them than a cut across an even cloud would meet.
inline bool falls_apart(const ScanSample& sample, const Eigen::MatrixXd& points) {
  constexpr double least_even_cut = 0.015;  // for each object across; the usual is 0.07
  constexpr Index k = 2;                    // if more groups come apart, so do two of them
  if (points.cols() < 2) return false;
  const NeighbourGraph fine(sample.space, sample.question, NeighbourGraph::narrow);
  const double cut = fine.normalised_cut(Hierarchy(fine).cores(k, 2 * cut_prior), k, 2 * cut_prior);
  const auto n = static_cast<double>(fine.size());
  const double roundness =
      std::sqrt(squared_norm(column(points, 1)) / squared_norm(column(points, 0)));
  return cut * n / static_cast<double>(k) < least_even_cut * std::sqrt(n * roundness);
}

/// Some of the `typical` objects in principal coordinates. Copies count once, unless they come from
/// rounding: then each is spread over its step, which undoes the grid but keeps the density.
inline Eigen::MatrixXd cloud_of(const ScanSample& sample, const std::vector<Index>& typical,
                                const Threads& threads) {
  constexpr Index most = 500;  // more would find the faint unevenness of any real table
  const auto some_of = [&](const std::vector<Index>& all) {
    return taken(all, Random(0).spread_sample(std::ssize(all), most));
  };
  const Nodes& nodes = sample.nodes;
  if (sample.space.objects != nodes.measured().objects && nodes.size() < sample.objects->size()) {
    Space all{sample.objects, Neighbours(sample.objects->size(), Space::most_neighbours)};
    for (Index i = 0; i < all.size(); ++i) {
      Neighbour* slot = all.neighbours.slots(i).data();
      for (const auto& [d, j] : nodes.measured().neighbours.of(nodes.node_of[i]))
        *slot++ = {d, nodes.rows[j]};
    }
    if (const auto rows = dithered(all)) {
      const FeatureObjects spread(take_rows(*rows, some_of(typical)),
                                  {Metric::euclidean, false, threads});
      return principal_coordinates(spread, std::vector<double>(spread.size(), 1),
                                   sample.points.cols(), threads)
          .points;
    }
  }
  std::vector<Index> distinct = taken(nodes.node_of, typical);
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  return take_rows(sample.points, some_of(distinct));
}

/// Of the `typical` objects of a sample.
inline bool has_structure(const ScanSample& sample, const std::vector<Index>& typical,
                          const Threads& threads) {
  const Eigen::MatrixXd points = cloud_of(sample, typical, threads);
  return is_clumped(points) || falls_apart(sample, points);
}

}  // namespace soft_clustering::detail
