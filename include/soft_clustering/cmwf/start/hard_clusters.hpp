// Hard clusters of a sample, in float: the stuff of the search among many clusters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/passes/rivals.hpp"

namespace soft_clustering::detail {

/// The weighted mean of some rows. It is taken about the first, so that copies have it exactly.
struct MeanOfRows {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const FloatRows& rows, const std::vector<Index>& members,
                                         float* mean) {
    double total = 0;
    for (const Index i : members) total += rows.weights[i];
    const float* first = &rows.by_rows(0, members[0]);
    std::copy_n(first, rows.d, mean);
    for (const Index i : members) {
      const auto share = static_cast<float>(rows.weights[i] / total);
      add_offset<Bytes>(&rows.by_rows(0, i), first, share, rows.d, mean);
    }
  }
};

/// Centres, and the nearest of them for each row. A row looks only among its rivals, and at the
/// centres that are new or have come far.
class HardClusters {
 public:
  explicit HardClusters(const FloatRows& rows)
      : rows_(rows), centers_(rows.d, 0), rivals_(rows.n), label_(rows.n, -1), costs_(rows.n) {}

  Index size() const { return centers_.cols(); }

  /// d x K.
  const Matrix<float>& centers() const { return centers_; }

  const std::vector<int>& labels() const { return label_; }

  /// n: weight times distance.
  const std::vector<double>& row_costs() const { return costs_; }

  /// K: the sum of `values` over each cluster's rows.
  std::vector<double> totals(Values values) const {
    std::vector<double> sums(size());
    for (Index i = 0; i < rows_.n; ++i) sums[label_[i]] += values[i];
    return sums;
  }

  /// New centres, d x count. Each row goes to one of them if that is nearer than its own.
  void add(const Matrix<float>& more) {
    const Index old = size();
    for (Matrix<float>* all : {&centers_, &as_offered_}) {
      all->conservativeResize(rows_.d, old + more.cols());
      all->rightCols(more.cols()) = more;
    }
    changed_.resize(size(), 1);
    moved_.resize(size(), 0);
    reassign(all_indices(more.cols(), old));
  }

  /// Moves each centre whose rows have changed to their mean.
  void move_to_means() {
    std::vector<std::vector<Index>> members(size());
    for (Index i = 0; i < rows_.n; ++i) {
      if (changed_[label_[i]] != 0) members[label_[i]].push_back(i);
    }
    const double cycles = static_cast<double>(rows_.n * rows_.d) / static_cast<double>(4 * size());
    rows_.threads.for_each(size(), cycles, [&](Index j) {
      if (members[j].empty()) return;
      simd::dispatch<MeanOfRows>(rows_, members[j], &centers_(0, j));
      moved_[j] = 1;
    });
    std::fill(changed_.begin(), changed_.end(), 0);
  }

  /// One iteration of Lloyd's. There must be at least n_rivals centres.
  void iterate() {
    move_to_means();
    reassign(take_drifted(centers_, drift_share * sum(costs_) / sum(rows_.weights), as_offered_));
  }

  /// Joins the two clusters of each pair, and returns the new number of each old one. No cluster is
  /// in two pairs.
  std::vector<int> merge(const std::vector<std::pair<Index, Index>>& pairs) {
    std::vector<int> place(size());
    for (const auto& [kept, spare] : pairs) {
      place[spare] = -1;
      changed_[kept] = moved_[kept] = 1;
    }
    Index count = 0;
    for (Index j = 0; j < size(); ++j) {
      if (place[j] < 0) continue;
      for (Matrix<float>* all : {&centers_, &as_offered_}) all->col(count) = all->col(j);
      changed_[count] = changed_[j];
      moved_[count] = moved_[j];
      place[j] = static_cast<int>(count++);
    }
    for (const auto& [kept, spare] : pairs) place[spare] = place[kept];
    for (Matrix<float>* all : {&centers_, &as_offered_}) all->conservativeResize(rows_.d, count);
    changed_.resize(count);
    moved_.resize(count);
    for (int& label : label_) label = place[label];
    if (renumbered_.empty()) renumbered_ = all_indices(std::ssize(place));
    for (Index& j : renumbered_) j = place[j];
    return place;
  }

 private:
  /// A centre is offered anew after half of a typical radius. It is squared here.
  static constexpr double drift_share = 0.5 * 0.5;

  /// Brings each row's rivals up to date, and gives it to the nearest.
  void reassign(const std::vector<Index>& offered) {
    const bool any_moved = std::count(moved_.begin(), moved_.end(), 1) > 0;
    const Matrix<float> newcomers = as_rows(centers_, offered);
    const std::vector<int> before = label_;
    const double cycles = cycles_for_rivals(rows_.d) + static_cast<double>(newcomers.size()) / 8;
    rows_.threads.run(rows_.n_panels(), rows_.tasks(cycles), [&](const Task& task) {
      const auto [begin, end] = rows_.rows_of(task);
      std::vector<Index> stale;
      for (Index i = begin; any_moved && i < end; ++i) {  // as after every merge
        if (!renumbered_.empty()) renumber(rivals_[i]);
        if (rivals_[i].among(moved_) != 0) stale.push_back(i);
      }
      simd::dispatch<MeasureRivals>(rows_.by_rows, std::span<const Index>(stale), centers_.data(),
                                    rivals_.data());
      rows_.scan(task, newcomers, [&](Index first, Index count, PanelSpan<float> distances) {
        admit_rivals(std::span(rivals_).subspan(first, count), offered, distances,
                     [](Index, int) {});
      });
      for (Index i = begin; i < end; ++i) {
        const int place = rivals_[i].nearest();
        label_[i] = rivals_[i].clusters[place];
        costs_[i] = rows_.weights[i] * rivals_[i].distances[place];
      }
    });
    renumbered_.clear();
    std::fill(moved_.begin(), moved_.end(), 0);
    for (Index i = 0; i < rows_.n; ++i) {
      if (before[i] >= 0 && before[i] != label_[i]) changed_[before[i]] = changed_[label_[i]] = 1;
    }
  }

  /// Where two rivals have merged, any other cluster holds the free place until a nearer one comes.
  void renumber(Rivals& rivals) const {
    const auto old = rivals.clusters;
    rivals.clusters.fill(-1);
    for (int r = 0; r < n_rivals; ++r) {
      Index j = renumbered_[old[r]];
      while (rivals.has(j)) j = (j + 1) % size();
      rivals.clusters[r] = static_cast<int>(j);
    }
  }

  const FloatRows& rows_;
  Matrix<float> centers_, as_offered_;
  std::vector<std::uint8_t> changed_;  // K: whether a centre is no longer the mean of its rows
  std::vector<std::uint8_t> moved_;    // K: whether its distances are out of date
  std::vector<Index> renumbered_;      // the clusters in `rivals_`, if there have been merges since
  std::vector<Rivals> rivals_;
  std::vector<int> label_;
  std::vector<double> costs_;
};

}  // namespace soft_clustering::detail
