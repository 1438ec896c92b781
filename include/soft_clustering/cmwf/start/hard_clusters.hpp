// Hard clusters of a sample, in float: the stuff of the search among many clusters.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/cmwf/passes/float_rows.hpp"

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

/// Centres, and the nearest of them for each row. It remembers which centres have moved, and
/// measures only those anew, so work near one cluster costs little.
class HardClusters {
 public:
  explicit HardClusters(const FloatRows& rows)
      : rows_(&rows),
        centers_(rows.d, 0),
        label_(rows.n, -1),
        distance_(rows.n, std::numeric_limits<float>::max()) {}

  Index size() const { return centers_.cols(); }

  /// d x K.
  const Matrix<float>& centers() const { return centers_; }

  const std::vector<int>& labels() const { return label_; }

  /// n: weight times distance.
  std::vector<double> row_costs() const {
    std::vector<double> costs(rows_->n);
    for (Index i = 0; i < rows_->n; ++i) costs[i] = rows_->weights[i] * distance_[i];
    return costs;
  }

  /// K: the sum of `values` over each cluster's rows.
  std::vector<double> totals(Values values) const {
    std::vector<double> sums(size());
    for (Index i = 0; i < rows_->n; ++i) sums[label_[i]] += values[i];
    return sums;
  }

  /// New centres, d x count. Each row goes to one of them if that is nearer than its own.
  void add(const Matrix<float>& more) {
    const Index old = size();
    centers_.conservativeResize(Eigen::NoChange, old + more.cols());
    centers_.rightCols(more.cols()) = more;
    changed_.resize(size(), 1);
    offer(all_indices(more.cols(), old));
  }

  /// Moves each centre whose rows have changed to their mean, and returns those.
  std::vector<Index> move_to_means() {
    std::vector<Index> moved;
    for (Index j = 0; j < size(); ++j) {
      if (changed_[j] != 0) moved.push_back(j);
    }
    std::vector<std::vector<Index>> members(size());
    for (Index i = 0; i < rows_->n; ++i) {
      if (changed_[label_[i]] != 0) members[label_[i]].push_back(i);
    }
    const double cycles = static_cast<double>(rows_->n * rows_->d) / static_cast<double>(size());
    rows_->threads.for_each(std::ssize(moved), cycles, [&](Index m) {
      const Index j = moved[m];
      if (!members[j].empty()) simd::dispatch<MeanOfRows>(*rows_, members[j], &centers_(0, j));
    });
    std::fill(changed_.begin(), changed_.end(), 0);
    return moved;
  }

  /// One iteration of Lloyd's, among the centres that move.
  void iterate() { offer(move_to_means()); }

  /// Joins the two clusters of each pair. No cluster is in two pairs.
  void merge(const std::vector<std::pair<Index, Index>>& pairs) {
    std::vector<Index> target = all_indices(size());
    for (const auto& [kept, spare] : pairs) {
      target[spare] = kept;
      changed_[kept] = 1;
    }
    std::vector<int> place(size());
    Index count = 0;
    for (Index j = 0; j < size(); ++j) {
      if (target[j] != j) continue;
      centers_.col(count) = centers_.col(j);
      changed_[count] = changed_[j];
      place[j] = static_cast<int>(count++);
    }
    centers_.conservativeResize(Eigen::NoChange, count);
    changed_.resize(count);
    for (int& label : label_) label = place[target[label]];
  }

  /// The next iteration measures these centres anew.
  void mark_changed(const std::vector<Index>& clusters) {
    for (const Index j : clusters) changed_[j] = 1;
  }

 private:
  /// Each row goes to the nearest of these centres, unless it has a nearer one among the others.
  void offer(const std::vector<Index>& offered) {
    if (offered.empty()) return;
    std::vector<char> is_offered(size());
    for (const Index j : offered) is_offered[j] = 1;
    const std::vector<int> before = label_;
    const auto visit = [&](Index first, PanelSpan<float> distances) {
      const Index count = distances.count * panel_rows<float>;
      std::vector<float> least(count), where(count);
      simd::dispatch<simd::RowMaximum<float>>(PanelSpan<const float>(distances), -1.0F,
                                              least.data(), where.data());
      for (Index i = first; i < std::min(first + count, rows_->n); ++i) {
        if (-least[i - first] >= distance_[i] && is_offered[label_[i]] == 0) continue;
        label_[i] = static_cast<int>(offered[static_cast<Index>(where[i - first])]);
        distance_[i] = -least[i - first];
      }
    };
    scan_distances(rows_->panels.span(), as_rows(centers_, offered), rows_->threads, visit);
    for (Index i = 0; i < rows_->n; ++i) {
      if (before[i] >= 0 && before[i] != label_[i]) changed_[before[i]] = changed_[label_[i]] = 1;
    }
  }

  const FloatRows* rows_;
  Matrix<float> centers_;
  std::vector<char> changed_;  // K: whether a centre is no longer the mean of its rows
  std::vector<int> label_;
  std::vector<float> distance_;
};

}  // namespace soft_clustering::detail
