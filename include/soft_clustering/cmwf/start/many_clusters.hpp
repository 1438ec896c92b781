// The search among many clusters. Moving one centre at a time would take K runs of K centres each,
// so this adds many centres at once where rows are served worst, and merges as many that matter
// least.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/optimise/descend.hpp"
#include "soft_clustering/cmwf/start/hard_clusters.hpp"
#include "soft_clustering/core/seeding.hpp"

namespace soft_clustering::detail {

/// How far towards one of its rows a split cluster's second centre starts: enough to break the tie,
/// and too little to lose the other rows.
inline constexpr double split_offset = 0.2;

/// Turns the distance d of two clusters into the cost of merging them, d / (1 / w_a + 1 / w_b).
struct WardCosts {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<float> apart, const float* inverse_of_rows,
                                         const float* inverse_of_columns) {
    using V = simd::Pack<float, Bytes>;
    for (Index row = 0; row < apart.count * panel_rows<float>; row += V::size) {
      const V own = V::load(inverse_of_rows + row);
      float* cell = &apart(row, 0);
      for (Index b = 0; b < apart.cols; ++b, cell += panel_rows<float>) {
        (V::load(cell) / (own + inverse_of_columns[b])).store(cell);
      }
    }
  }
};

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
    const Matrix<float> centers = as_rows(clusters_.centers(), all_indices(size));
    const Panels<float> panels(centers.cast<double>());
    const Index padded = panels.span().count * panel_rows<float>;
    constexpr double lightest = 0x1p-100;  // a cluster without rows then merges for about nothing
    std::vector<float> inverse, gains(padded), partner(padded);
    for (const double weight : clusters_.totals(rows_.weights)) {
      inverse.push_back(static_cast<float>(1 / std::max(weight, lightest)));
    }
    inverse.resize(padded, 1);
    scan_distances(panels.span(), centers, rows_.threads, [&](Index first, PanelSpan<float> apart) {
      simd::dispatch<WardCosts>(apart, &inverse[first], inverse.data());
      for (Index a = first; a < std::min(first + apart.count * panel_rows<float>, size); ++a) {
        apart(a - first, a) = std::numeric_limits<float>::max();
      }
      simd::dispatch<simd::RowMaximum<float>>(PanelSpan<const float>(apart), -1.0F, &gains[first],
                                              &partner[first]);
    });
    Eigen::VectorXd costs(size);
    for (Index a = 0; a < size; ++a) costs[a] = -gains[a];
    std::vector<std::pair<Index, Index>> pairs;
    std::vector<char> taken(size);
    const std::vector<Index> order = order_by(costs);
    for (const Index a : std::span(order).first(size - k_)) {
      const auto b = static_cast<Index>(partner[a]);
      if (taken[a] != 0 || taken[b] != 0) continue;
      taken[a] = taken[b] = 1;
      pairs.emplace_back(b, a);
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
