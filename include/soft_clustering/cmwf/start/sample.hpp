#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/passes/block_scanner.hpp"

namespace soft_clustering::detail {

/// Some rows of a table, in memory. Every rank holds the same.
template <class T>
class Sample {
 public:
  /// All of a table that is in the memory of one process, without a copy.
  explicit Sample(const Points<T>& table) : points_(table) {}

  /// `rows` ascend, and count those of all ranks. `weights` is empty if all are 1.
  Sample(const Points<T>& table, const std::vector<Index>& rows, const Eigen::VectorXd& weights)
      : points_(gather(table, rows, weights)) {}

  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  const Points<T>& points() const { return points_; }

 private:
  const Points<T>& gather(const Points<T>& table, const std::vector<Index>& rows,
                          const Eigen::VectorXd& weights) {
    const typename Points<T>::Settings settings{table.masked(), true, table.settings().threads};
    EntryReader reader;
    if (table.is_sparse()) {
      entries_ = table.gather_sparse(rows);
      source_ = std::make_unique<SparseRowsSource<T>>(entries_);
      reader = [this](Index first, Index count) {
        return entries_.take(all_indices(count, first));
      };
    } else {
      rows_ = converted<T>(gather_rows(table.source(), table.range(), rows, settings.threads));
      source_ = std::make_unique<StridedSource<T>>(rows_);
    }
    return copy_.emplace(*source_, weights, settings, table.frame(), std::move(reader));
  }

  Matrix<T> rows_;
  SparseRows entries_;  // in place of rows_, for sparse points
  std::unique_ptr<MatrixSource<T>> source_;
  std::optional<Points<T>> copy_;
  const Points<T>& points_;
};

/// Ascending rows of the whole table, drawn in proportion to their weights.
template <class T>
std::vector<Index> draw_rows(const Points<T>& points, Index count, Random& random) {
  const Collective& ranks = points.ranks();
  const std::vector<double> totals = ranks.gather(sum(entries(points.weights())));
  if (sum(totals) == 0) return random.spread_sample(points.range().total, count);
  Eigen::MatrixXd drawn = Eigen::MatrixXd::Zero(count, 1);
  const double before = sum(Values(totals).first(ranks.rank()));
  const double after = sum(Values(totals).first(ranks.rank() + 1));
  double running = before;
  for (Index s = 0, next = 0; s < count; ++s) {
    const double target = (s + random.uniform()) / count * sum(totals);
    if (target < before || target >= after) continue;
    while (next < points.rows() && running <= target) running += points.weights()[next++];
    drawn(s) = static_cast<double>(points.range().first + next - 1);
  }
  ranks.sum(drawn);
  return {drawn.data(), drawn.data() + count};
}

/// The weights of the rows of all ranks, or none if all are 1.
template <class T>
Eigen::VectorXd all_weights(const Points<T>& points) {
  if (points.ranks().total(static_cast<double>(points.weights().size())) == 0) return {};
  Eigen::MatrixXd all = Eigen::MatrixXd::Zero(points.range().total, 1);
  for (Index i = 0; i < points.rows(); ++i)
    all(points.range().first + i) = points.weight_as_given(i);
  points.ranks().sum(all);
  return all;
}

/// 4,096 rows show a cluster of one row in a thousand, and 64 place a centre to an eighth of its
/// cluster's radius.
inline Index sample_size(Index n_clusters) {
  return std::max<Index>(4096, 64 * n_clusters);
}

/// The rows on which starts are compared: all of a small table, and of a large one some that are
/// drawn by weight and then count alike.
template <class T>
Sample<T> sample_for_search(const Points<T>& points, Index n_clusters, Random& random) {
  const Index size = sample_size(n_clusters);
  const Index n = points.range().total;
  if (n > 2 * size) return {points, draw_rows(points, size, random), {}};

  if (points.settings().resident && points.ranks().size() == 1) return Sample<T>(points);
  return {points, all_indices(n), all_weights(points)};
}

}  // namespace soft_clustering::detail
