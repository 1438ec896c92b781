// The objects by which a scan judges all of its fits.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/metrics/validity.hpp"
#include "soft_clustering/scan/results.hpp"
#include "soft_clustering/scan/strays.hpp"
#include "soft_clustering/scan/structure.hpp"

namespace soft_clustering::detail {

class JudgedSample {
 public:
  /// Which of n rows to make it of.
  static std::vector<Index> draw(Index n, const ScanRange& range) {
    constexpr Index usual = 1000, per_cluster = 20;  // its pairs cost about as much as a small fit
    return Random(0).spread_sample(
        n, std::clamp(per_cluster * range.k_limit, usual, ValidityOptions().max_objects));
  }

  /// `drawn` are the objects at `rows` of the input. It leaves out their strays.
  JudgedSample(const Objects& drawn, const std::vector<Index>& rows, Index n_threads)
      : n_threads_(n_threads) {
    const std::vector<Index> kept = all_but_strays(drawn);
    objects_ = drawn.part(kept);
    rows_ = taken(rows, kept);
  }

  const std::vector<Index>& rows() const { return rows_; }

  template <class Scalar>
  Silhouettes silhouettes(const Matrix<Scalar>& memberships) const {
    return detail::silhouettes(*objects_, by_margin(memberships), rows_, n_threads_);
  }

  /// All that both methods' rows have.
  template <class Estimator>
  ScanRow row_for(const Estimator& fitted, Silhouettes widths) const {
    ScanRow row{.n_clusters = fitted.n_clusters(),
                .partition_coefficient = partition_coefficient(fitted.memberships()),
                .partition_entropy = partition_entropy(fitted.memberships()),
                .silhouette = widths.crisp,
                .fuzzy_silhouette = widths.fuzzy,
                .collapsed = fitted.collapsed(),
                .score = widths.crisp};
    for (const std::vector<Index>& members : clusters(fitted.labels(), row.n_clusters))
      row.has_stray_cluster = row.has_stray_cluster || members.empty();
    return row;
  }

  const Cloud& cloud() {
    if (!cloud_) cloud_.emplace(*objects_, Threads(n_threads_));
    return *cloud_;
  }

  bool is_clumped() {
    if (!is_clumped_) is_clumped_ = cloud().is_clumped();
    return *is_clumped_;
  }

  /// The share of the objects whose cluster has structure of its own. `labels` are of all rows.
  double clumped_share(const Labels& labels, Index n_clusters) const {
    std::size_t count = 0;
    for (const std::vector<Index>& members : clusters(labels, n_clusters)) {
      if (!members.empty() && Cloud(*objects_->part(members), Threads(n_threads_)).is_clumped())
        count += members.size();
    }
    return static_cast<double>(count) / static_cast<double>(rows_.size());
  }

 private:
  std::vector<std::vector<Index>> clusters(const Labels& labels, Index n_clusters) const {
    std::vector<std::vector<Index>> members(n_clusters);
    for (Index s = 0; s < std::ssize(rows_); ++s) members[labels[rows_[s]]].push_back(s);
    return members;
  }

  Index n_threads_;
  std::unique_ptr<Objects> objects_;
  std::vector<Index> rows_;
  std::optional<Cloud> cloud_;
  std::optional<bool> is_clumped_;
};

}  // namespace soft_clustering::detail
