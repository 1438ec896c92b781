#pragma once

#include <functional>
#include <span>
#include <vector>

#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/core/vectors.hpp"

namespace soft_clustering::detail {

/// Each object's chances without those that are 0, so that work on them does not grow with K.
class SparseChances {
 public:
  struct Entry {
    Index cluster;
    double chance;
  };

  SparseChances() = default;

  /// An object labelled -1 has none.
  explicit SparseChances(const Labels& labels) {
    for (const int label : entries(labels)) {
      if (label >= 0) add(label, 1);
      end_object();
    }
  }

  /// From K x n.
  explicit SparseChances(const Eigen::MatrixXd& chances) {
    for (Index i = 0; i < chances.cols(); ++i) {
      for (Index k = 0; k < chances.rows(); ++k) {
        if (chances(k, i) > 0) add(k, chances(k, i));
      }
      end_object();
    }
  }

  /// Of n objects that take `cycles` in all. `find` gives those of one task's objects.
  static SparseChances in_parts(Index n, double cycles, const Threads& threads,
                                const std::function<SparseChances(const Task&)>& find) {
    // No object depends on the split, and each part costs a copy.
    const Index most_parts = threads.size() == 1 ? 1 : 4 * Index(threads.size());
    std::vector<SparseChances> parts(task_count(std::min(n, most_parts), cycles));
    threads.run(n, std::ssize(parts), [&](const Task& task) { parts[task.index] = find(task); });
    Index total = 0;
    for (const SparseChances& part : parts) total += part.n_entries();
    parts[0].entries_.reserve(total);
    for (std::size_t p = 1; p < parts.size(); ++p) parts[0].append(parts[p]);
    return std::move(parts[0]);
  }

  void add(Index cluster, double chance) { entries_.push_back({cluster, chance}); }
  void end_object() { first_.push_back(std::ssize(entries_)); }

  Index size() const { return std::ssize(first_) - 1; }
  Index n_entries() const { return std::ssize(entries_); }
  std::span<const Entry> of(Index i) const {
    return {entries_.data() + first_[i], entries_.data() + first_[i + 1]};
  }

  /// -1 for an object without any.
  Labels likeliest() const {
    Labels labels(size());
    for (Index i = 0; i < size(); ++i) {
      Entry best{-1, 0};
      for (const Entry& entry : of(i)) best = entry.chance > best.chance ? entry : best;
      labels[i] = static_cast<int>(best.cluster);
    }
    return labels;
  }

  /// K x n.
  Eigen::MatrixXd dense(Index n_clusters) const {
    Eigen::MatrixXd chances = Eigen::MatrixXd::Zero(n_clusters, size());
    for (Index i = 0; i < size(); ++i) {
      for (const auto& [k, chance] : of(i)) chances(k, i) = chance;
    }
    return chances;
  }

 private:
  void append(const SparseChances& more) {
    const Index offset = std::ssize(entries_);
    entries_.insert(entries_.end(), more.entries_.begin(), more.entries_.end());
    for (Index i = 1; i <= more.size(); ++i) first_.push_back(offset + more.first_[i]);
  }

  std::vector<Entry> entries_;
  std::vector<Index> first_{0};
};

}  // namespace soft_clustering::detail
