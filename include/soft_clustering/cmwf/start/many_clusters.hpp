// The search among many clusters. Moving one centre at a time would take K runs of K centres each,
// so this adds many centres at once where rows are served worst, and merges as many that matter
// least.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/start/hard_clusters.hpp"
#include "soft_clustering/core/seeding.hpp"

namespace soft_clustering::detail {

/// How far towards one of its rows a split cluster's second centre starts: enough to break the tie,
/// and too little to lose the other rows.
inline constexpr double split_offset = 0.2;

class ManyClusterSearch {
 public:
  ManyClusterSearch(const FloatRows& rows, Index k, Random& random)
      : rows_(rows), k_(k), random_(random), clusters_(rows) {}

  /// d x K, or fewer if there are fewer distinct rows. It ends after `patience` rounds in a row
  /// that gain nothing.
  Matrix<float> best(Index patience) {
    seed();
    if (clusters_.size() < k_) return clusters_.centers();
    shrink();
    HardClusters best = clusters_;
    double least = sum(clusters_.row_costs());
    for (Index round = 0, failures = 0; round < most_rounds && failures < patience; ++round) {
      split_costliest();
      shrink();
      const double cost = sum(clusters_.row_costs());
      failures = cost < (1 - slight / static_cast<double>(k_)) * least ? 0 : failures + 1;
      if (cost < least) std::tie(best, least) = std::pair(clusters_, cost);
    }
    best.move_to_means();
    return best.centers();
  }

 private:
  /// Seeds are drawn in batches of K / 2, each where the earlier ones serve worst, until there are
  /// 2K. Then few clusters have none.
  static constexpr Index batches_for_k = 2, seeds_for_each_cluster = 2;

  /// A round splits this part of the clusters, and gains nothing below this part of one's cost.
  static constexpr Index split_divisor = 8;
  static constexpr double slight = 0.25;

  /// Data without clusters would go on gaining a little for ever.
  static constexpr Index most_rounds = 8;

  void seed() {
    const Index batch = ceil_div(k_, batches_for_k);
    std::vector<double> odds = rows_.weights;
    while (clusters_.size() < seeds_for_each_cluster * k_) {
      const Matrix<float> drawn = distinct_rows(draw_by_odds(odds, batch, random_));
      if (drawn.cols() == 0) break;
      clusters_.add(drawn);
      odds = clusters_.row_costs();
    }
    clusters_.iterate();
  }

  Matrix<float> distinct_rows(std::vector<Index> drawn) const {
    const auto cells = [&](Index i) { return column(rows_.by_rows, i); };
    std::sort(drawn.begin(), drawn.end(), [&](Index a, Index b) {
      return std::lexicographical_compare(cells(a).begin(), cells(a).end(), cells(b).begin(),
                                          cells(b).end());
    });
    const auto same = [&](Index a, Index b) {
      return std::equal(cells(a).begin(), cells(a).end(), cells(b).begin());
    };
    drawn.erase(std::unique(drawn.begin(), drawn.end(), same), drawn.end());
    Matrix<float> taken(rows_.d, std::ssize(drawn));
    for (Index c = 0; c < taken.cols(); ++c) taken.col(c) = rows_.by_rows.col(drawn[c]);
    return taken;
  }

  /// Each gets a second centre, towards one of its badly served rows.
  void split_costliest() {
    const std::vector<double> costs = clusters_.row_costs();
    const std::vector<double> totals = clusters_.totals(costs);
    const std::vector<Index> order = order_by(-as_vector(totals, totals.size()));
    std::vector<double> left(totals.size());
    std::vector<Index> member(totals.size());
    for (Index j = 0; j < k_; ++j) left[j] = totals[j] * random_.uniform();
    for (Index i = 0; i < rows_.n; ++i) {
      const int j = clusters_.labels()[i];
      if (left[j] >= 0) member[j] = i;
      left[j] -= costs[i];
    }
    Matrix<float> more(rows_.d, k_ / split_divisor);
    for (Index c = 0; c < more.cols(); ++c) {
      const auto center = clusters_.centers().col(order[c]);
      more.col(c) = center + static_cast<float>(split_offset) *
                                 (rows_.by_rows.col(member[order[c]]) - center);
    }
    clusters_.add(more);
    clusters_.iterate();
  }

  /// Merges down to K clusters, by Ward's criterion, and lets those settle.
  void shrink() {
    std::vector<Index> moved = clusters_.move_to_means();
    while (clusters_.size() > k_) {
      clusters_.mark_changed(moved);
      clusters_.merge(cheapest_merges());
      moved = clusters_.move_to_means();
    }
    clusters_.mark_changed(moved);
    clusters_.iterate();
    clusters_.iterate();
  }

  /// Disjoint pairs among the cheapest that are still needed.
  std::vector<std::pair<Index, Index>> cheapest_merges() const {
    const Index size = clusters_.size();
    const std::vector<double> weights = clusters_.totals(rows_.weights);
    const Matrix<float> centers = clusters_.centers().transpose();
    const Panels<float> as_rows(centers.cast<double>());
    Eigen::VectorXd costs = Eigen::VectorXd::Constant(size, std::numeric_limits<double>::max());
    std::vector<Index> partner(size);
    // Ward's cost is d / (1 / w_a + 1 / w_b), and 0 for a cluster without rows.
    constexpr double huge = 0x1p500;  // whose square is still finite
    std::vector<double> inverse(size);
    for (Index j = 0; j < size; ++j) inverse[j] = 1 / std::max(weights[j], 1 / huge);
    scan_distances(
        as_rows.span(), centers, rows_.threads, [&](Index first, PanelSpan<float> apart) {
          for (Index a = first; a < std::min(first + apart.count * panel_rows<float>, size); ++a) {
            const float* distances = &apart(a - first, 0);
            double least = huge;
            for (Index b = 0; b < size; ++b) {
              const double distance = distances[b * panel_rows<float>];
              if (distance >= least * (inverse[a] + inverse[b]) || a == b) continue;
              least = distance / (inverse[a] + inverse[b]);
              partner[a] = b;
            }
            costs[a] = least;
          }
        });
    std::vector<std::pair<Index, Index>> pairs;
    std::vector<char> taken(size);
    const std::vector<Index> order = order_by(costs);
    for (const Index a : std::span(order).first(size - k_)) {
      if (taken[a] != 0 || taken[partner[a]] != 0) continue;
      taken[a] = taken[partner[a]] = 1;
      pairs.emplace_back(partner[a], a);
    }
    return pairs;
  }

  const FloatRows& rows_;
  Index k_;
  Random& random_;
  HardClusters clusters_;
};

/// Good hard centres of the sample, K x d in its frame, or fewer if it has fewer distinct rows.
template <class T>
Matrix<T> search_many_clusters(const BlockScanner<T>& sample, Index k, Index patience,
                               Random& random) {
  const FloatRows rows(sample);
  Matrix<T> centers =
      ManyClusterSearch(rows, k, random).best(patience).transpose().template cast<T>() *
      static_cast<T>(rows.unit);
  sample.geometry().project(centers);
  return centers;
}

}  // namespace soft_clustering::detail
