// The search among many clusters. Moving one centre at a time would take K runs of K centres each,
// so this adds many centres at once where rows are served worst, and merges as many that matter
// least.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/optimise/descend.hpp"
#include "soft_clustering/cmwf/start/hard_clusters.hpp"
#include "soft_clustering/cmwf/start/ward_merges.hpp"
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
    clusters_.iterate();
    Matrix<float> best;
    double least = std::numeric_limits<double>::max();
    for (Index round = 0, failures = 0; round <= most_rounds && (round == 0 || failures < patience);
         ++round) {
      if (round > 0) split_costliest();
      shrink();
      const double cost = sum(clusters_.row_costs());
      failures = cost < (1 - slight / static_cast<double>(k_)) * least ? 0 : failures + 1;
      if (cost >= least) continue;
      clusters_.move_to_means();
      std::tie(best, least) = std::pair(clusters_.centers(), cost);
    }
    return best;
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
    const std::vector<double>& costs = clusters_.row_costs();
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
    WardMerges merges(clusters_.size());
    while (clusters_.size() > k_) {
      clusters_.move_to_means();
      merges.update(clusters_.centers(), clusters_.totals(rows_.weights), rows_.threads);
      merges.renumber(clusters_.merge(merges.cheapest(clusters_.size() - k_)));
    }
    clusters_.iterate();
    clusters_.iterate();
  }

  const FloatRows& rows_;
  Index k_;
  Random& random_;
  HardClusters clusters_;
};

/// Good hard centres of the sample, K x d in its frame, or fewer if it has fewer distinct rows.
template <class T>
Matrix<T> search_many_clusters(BlockScanner<T>& sample, Index k, Index patience, Random& random) {
  const FloatRows rows(sample);
  const Matrix<float> found = ManyClusterSearch(rows, k, random).best(patience);
  Prototypes<T> all{rows.leave<T>(found)};
  sample.geometry().project(all.centers);
  std::vector<Index> clamped;  // their rows lie further out than the floats could tell
  for (Index j = 0; j < found.cols(); ++j) {
    const auto is_clamped = [](float cell) { return std::abs(cell) >= FloatRows::reach; };
    const auto cells = column(found, j);
    if (std::any_of(cells.begin(), cells.end(), is_clamped)) clamped.push_back(j);
  }
  reseed(sample, clamped, all);
  return std::move(all.centers);
}

}  // namespace soft_clustering::detail
