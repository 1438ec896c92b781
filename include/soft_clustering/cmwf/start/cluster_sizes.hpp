// How large the clusters of a sample are, and whether each needs its own centre.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/passes/distances.hpp"
#include "soft_clustering/cmwf/passes/typical_rows.hpp"
#include "soft_clustering/core/quantile.hpp"

namespace soft_clustering::detail {

/// The rows of a sample by their nearest cluster. Those of weight 0 are left out.
class ClusterSizes {
 public:
  template <class T>
  ClusterSizes(BlockScanner<T>& sample, const Prototypes<T>& prototypes)
      : nearest_(find_nearest(sample, prototypes)),
        first_(prototypes.centers.rows() + 1),
        weights_(prototypes.centers.rows()) {
    const Eigen::VectorXd row_weights = sample.row_weights();
    for (Index i = 0; i < row_weights.size(); ++i) {
      first_[nearest_.cluster[i]] += row_weights[i] > 0 ? 1 : 0;
      weights_[nearest_.cluster[i]] += row_weights[i];
    }
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    rows_.resize(first_.back());
    for (Index i = row_weights.size() - 1; i >= 0; --i) {
      if (row_weights[i] > 0) rows_[--first_[nearest_.cluster[i]]] = i;
    }
  }

  const Nearest& nearest() const { return nearest_; }

  /// K: the weight of each cluster's rows.
  const std::vector<double>& weights() const { return weights_; }

  std::span<const Index> rows(Index j) const {
    assert(0 <= j && j < std::ssize(weights_));
    return std::span(rows_).subspan(first_[j], first_[j + 1] - first_[j]);
  }

  /// The quantile of value(i) over cluster j's rows.
  double quantile(Index j, double share, const auto& value) const {
    std::vector<double> values(rows(j).size());
    std::transform(rows(j).begin(), rows(j).end(), values.begin(), value);
    return select_quantile(values, share);
  }

  /// The distance within which three quarters of its rows lie, which wild rows cannot stretch.
  double radius(Index j) const {
    return quantile(j, 0.75, [&](Index i) { return nearest_.distance[i]; });
  }

  /// The radii, times `unit`, and the tolerance of the outlier score. Copies of a row count once:
  /// they say nothing of how far apart rows may lie.
  ClusterRadii spread(double unit = 1) const {
    constexpr Index few = 8;  // distinct distances, whose median may be far too small
    std::vector<std::vector<double>> distinct;
    std::vector<double> all;
    for (Index j = 0; j < std::ssize(weights_); ++j) {
      distinct.push_back(distinct_roots(j));
      all.insert(all.end(), distinct[j].begin(), distinct[j].end());
    }
    const double overall = select_quantile(all, 0.5);
    ClusterRadii found;
    std::vector<double> ratios;
    for (Index j = 0; j < std::ssize(weights_); ++j) {
      const auto root = [&](Index i) { return std::sqrt(nearest_.distance[i]); };
      const double median = std::ssize(distinct[j]) > few
                                ? distinct[j][(distinct[j].size() - 1) / 2]
                                : std::max(quantile(j, 0.5, root), overall);
      found.radii.push_back(median * unit);
      for (const double own : distinct[j]) ratios.push_back(median > 0 ? own / median : 0);
    }
    found.tolerance = outlier_tolerance(std::move(ratios));
    return found;
  }

 private:
  /// The roots of the distances of some evenly spread rows of cluster j, ascending and each once.
  std::vector<double> distinct_roots(Index j) const {
    constexpr Index enough = 128;  // for a median to within a tenth
    const Index size = std::ssize(rows(j));
    std::vector<double> roots(std::min(size, enough));
    for (Index s = 0; s < std::ssize(roots); ++s) {
      roots[s] = std::sqrt(nearest_.distance[rows(j)[s * size / std::ssize(roots)]]);
    }
    std::ranges::sort(roots);
    roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
    return roots;
  }

  Nearest nearest_;
  std::vector<Index> first_, rows_;  // the rows of cluster j start at rows_[first_[j]]
  std::vector<double> weights_;
};

/// How far apart the rows of clusters a and b lie along the line through their centres, in standard
/// deviations. Medians stand for the moments, so that heavy tails do not blur it.
template <class T>
double separation(BlockScanner<T>& sample, const Prototypes<T>& prototypes,
                  const ClusterSizes& sizes, Index a, Index b) {
  constexpr double deviations_per_median = 1.4826;  // of a normal distribution
  if (sizes.rows(a).empty() || sizes.rows(b).empty()) return 0;
  const Nearest from_a = find_nearest(sample, take_clusters(prototypes, {a}));
  const Nearest from_b = find_nearest(sample, take_clusters(prototypes, {b}));
  const auto place = [&](Index i) { return from_a.distance[i] - from_b.distance[i]; };
  const auto middle = [&](Index j) { return sizes.quantile(j, 0.5, place); };
  const auto deviation = [&](Index j) {
    const double median = middle(j);
    return sizes.quantile(j, 0.5, [&](Index i) { return std::abs(place(i) - median); });
  };
  const double spread = deviations_per_median * (deviation(a) + deviation(b)) / 2;
  return spread > 0 ? (middle(b) - middle(a)) / spread : std::numeric_limits<double>::max();
}

/// Two neighbouring centres, of the given ones, that only divide one cluster between them.
template <class T>
std::optional<std::pair<Index, Index>> least_distinct_pair(BlockScanner<T>& sample,
                                                           const Prototypes<T>& prototypes,
                                                           const ClusterSizes& sizes,
                                                           const std::vector<Index>& clusters) {
  // The halves of a normal cluster have a separation of 2.3, of a flat one 2.7, and of a ring 3.9.
  constexpr double distinct_separation = 4;
  std::optional<std::pair<Index, Index>> pair;
  if (clusters.size() < 2) return pair;
  Eigen::MatrixXd gaps = sample.geometry().between(take_clusters(prototypes, clusters));
  double least = distinct_separation;
  for (Index m = 0; m < gaps.cols(); ++m) {
    gaps(m, m) = std::numeric_limits<double>::max();
    const Index neighbour = clusters[place_of_least(column(gaps, m))];
    const double apart = separation(sample, prototypes, sizes, neighbour, clusters[m]);
    if (apart >= least) continue;
    least = apart;
    pair.emplace(neighbour, clusters[m]);
  }
  return pair;
}

/// If there is such a pair among the `movable` centres, one takes all its rows, and the other moves
/// to `place` and is movable no more. Returns whether K left that room.
template <class T>
bool move_spare_center(BlockScanner<T>& sample, Prototypes<T>& prototypes,
                       std::vector<Index>& movable, const Matrix<T>& place) {
  const ClusterSizes sizes(sample, prototypes);
  const auto pair = least_distinct_pair(sample, prototypes, sizes, movable);
  if (!pair) return false;
  const auto [kept, spare] = *pair;
  Matrix<T>& centers = prototypes.centers;
  if (const double weight = sizes.weights()[spare]; weight > 0) {
    const auto share = static_cast<T>(weight / (weight + sizes.weights()[kept]));
    centers.row(kept) += share * (centers.row(spare) - centers.row(kept));
  }
  centers.row(spare) = place;
  sample.geometry().project(centers);
  std::erase(movable, spare);
  return true;
}

}  // namespace soft_clustering::detail
