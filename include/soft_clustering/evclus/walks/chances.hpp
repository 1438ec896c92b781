// Chances are K x n: each object's column gives its probability of being in each cluster.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/evclus/links.hpp"
#include "soft_clustering/evclus/walks/sparse_chances.hpp"

namespace soft_clustering::detail {

/// A chance below 3e-4 of the best counts as 0.
inline constexpr double log_of_negligible = -8;

inline Labels likeliest(const Eigen::MatrixXd& chances) {
  return SparseChances(chances).likeliest();
}

inline bool has_every_cluster(const Labels& labels, Index n_clusters) {
  std::vector<bool> seen(n_clusters + 1);
  for (const int label : entries(labels)) seen[label + 1] = true;
  return std::find(seen.begin() + 1, seen.end(), false) == seen.end();
}

/// Conditions chances on the links. Objects that must be together pool their evidence, and groups
/// that must be apart pass messages, which is exact unless cannot-links form a loop.
class Reconciler {
 public:
  Reconciler(const Links& links, Index n) : objects_(links.objects()) {
    if (objects_.empty()) return;
    const std::vector<Index> leaders = links.leaders(n);
    std::vector<Index> group(n, -1);
    for (const Index i : objects_) {
      group[i] = leaders[i] == i ? n_groups_++ : group[leaders[i]];
      group_.push_back(group[i]);
    }
    for (const auto& [i, j] : links.cannot) {
      if (group[i] != group[j]) apart_.emplace_back(std::minmax(group[i], group[j]));
    }
    std::sort(apart_.begin(), apart_.end());
    apart_.erase(std::unique(apart_.begin(), apart_.end()), apart_.end());
  }

  bool has_links() const { return !objects_.empty(); }

  SparseChances operator()(SparseChances given, Index k) const {
    if (objects_.empty()) return given;
    Eigen::MatrixXd chances = given.dense(k);
    Eigen::MatrixXd beliefs = Eigen::MatrixXd::Zero(k, n_groups_);  // as logarithms
    for (std::size_t s = 0; s < objects_.size(); ++s) {
      for (Index c = 0; c < k; ++c)
        beliefs(c, group_[s]) += std::log(chances(c, objects_[s]) + surprise);
    }
    Eigen::MatrixXd messages = Eigen::MatrixXd::Zero(k, 2 * std::ssize(apart_));
    std::vector<double> sender(k);
    for (int round = 0; round < rounds; ++round) {
      for (Index m = 0; m < messages.cols(); ++m) {
        const auto [a, b] = apart_[m / 2];
        const auto [from, to] = m % 2 == 0 ? Link{a, b} : Link{b, a};
        for (Index c = 0; c < k; ++c) sender[c] = beliefs(c, from) - messages(c, m ^ 1);
        exponentiate(sender);
        for (Index c = 0; c < k; ++c) {
          const double message = std::log(1 - sender[c] + surprise * surprise);
          beliefs(c, to) += message - std::exchange(messages(c, m), message);
        }
      }
    }
    for (Index g = 0; g < n_groups_; ++g) exponentiate(column(beliefs, g));
    for (double& chance : entries(beliefs))
      chance = chance < std::exp(log_of_negligible) ? 0 : chance;
    for (std::size_t s = 0; s < objects_.size(); ++s)
      std::copy_n(&beliefs(0, group_[s]), k, &chances(0, objects_[s]));
    return SparseChances(chances);
  }

 private:
  static constexpr double surprise = 3e-4;  // the chance that a sure object is elsewhere after all
  static constexpr int rounds = 8;          // messages then cross all but the longest chains

  static void exponentiate(std::span<double> logs) {
    const double top = largest_of(logs);
    double total = 0;
    for (double& x : logs) total += x = std::exp(x - top);
    multiply(logs, 1 / total);
  }

  std::vector<Index> objects_, group_;
  Index n_groups_ = 0;
  std::vector<Link> apart_;
};

}  // namespace soft_clustering::detail
