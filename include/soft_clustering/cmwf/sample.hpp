#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/cmwf/block_scanner.hpp"

namespace soft_clustering::detail {

/// The rows on which the starts are compared: all of a small table. Every rank holds the same.
template <class T>
class Sample {
 public:
  Sample(const Points<T>& points, Index n_clusters, std::optional<double> noise_distance,
         Random& random)
      : size_(std::max<Index>(4096, 64 * n_clusters)),
        whole_(points.range().total <= 2 * size_),
        rows_(converted<T>(gather_rows(points.source(), points.range(), choose(points, random),
                                       points.settings().threads))),
        source_(rows_),
        points_(source_, whole_ ? all_weights(points) : Eigen::VectorXd(),
                {points.masked(), true, points.settings().threads}, points.frame()),
        scanner_(points_, noise_distance) {}

  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  BlockScanner<T>& scanner() { return scanner_; }

 private:
  /// Of a large table, rows are drawn in proportion to their weights, and then count alike.
  std::vector<Index> choose(const Points<T>& points, Random& random) const {
    const Collective& ranks = points.ranks();
    const std::vector<double> totals = ranks.gather(sum(entries(points.weights())));
    if (whole_ || sum(totals) == 0) {
      return random.spread_sample(points.range().total, whole_ ? 2 * size_ : size_);
    }
    Eigen::MatrixXd drawn = Eigen::MatrixXd::Zero(size_, 1);
    const double before = sum(Values(totals).first(ranks.rank()));
    const double after = sum(Values(totals).first(ranks.rank() + 1));
    double running = before;
    for (Index s = 0, next = 0; s < size_; ++s) {
      const double target = (s + random.uniform()) / size_ * sum(totals);
      if (target < before || target >= after) continue;
      while (next < points.rows() && running <= target) running += points.weights()[next++];
      drawn(s) = static_cast<double>(points.range().first + next - 1);
    }
    ranks.sum(drawn);
    return {drawn.data(), drawn.data() + size_};
  }

  static Eigen::VectorXd all_weights(const Points<T>& points) {
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(points.range().total, 1);
    auto mine = all.col(0).segment(points.range().first, points.rows());
    mine.setOnes();
    if (points.weights().size() > 0) mine = points.weights();
    points.ranks().sum(all);
    return all;
  }

  Index size_;
  bool whole_;
  Matrix<T> rows_;
  StridedSource<T> source_;
  Points<T> points_;
  BlockScanner<T> scanner_;
};

}  // namespace soft_clustering::detail
