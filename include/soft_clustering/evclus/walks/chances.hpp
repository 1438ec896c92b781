// Chances are K x n: each object's column gives its probability of being in each cluster.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/evclus/links.hpp"

namespace soft_clustering::detail {

/// A column of zeros for the label -1.
inline Eigen::MatrixXd certain(const Labels& labels, Index n_clusters) {
  Eigen::MatrixXd chances = Eigen::MatrixXd::Zero(n_clusters, labels.size());
  for (Index i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0) chances(labels[i], i) = 1;
  }
  return chances;
}

/// -1 for a column of zeros.
inline Labels likeliest(const Eigen::MatrixXd& chances) {
  Labels labels(chances.cols());
  for (Index i = 0; i < labels.size(); ++i) {
    const Index k = place_of_largest(column(chances, i));
    labels[i] = chances(k, i) > 0 ? static_cast<int>(k) : -1;
  }
  return labels;
}

inline bool has_every_cluster(const Labels& labels, Index n_clusters) {
  std::vector<bool> seen(n_clusters + 1);
  for (const int label : entries(labels)) seen[label + 1] = true;
  return std::find(seen.begin() + 1, seen.end(), false) == seen.end();
}

/// Turns logarithms into probabilities. Those that are negligible become exactly 0.
inline void exponentiate(std::span<double> logs) {
  constexpr double negligible = -16;
  const double top = logs[place_of_largest(logs)];
  double total = 0;
  for (double& x : logs) total += x = x - top < negligible ? 0 : std::exp(x - top);
  for (double& x : logs) x /= total;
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

  void operator()(Eigen::MatrixXd& chances) const {
    if (objects_.empty()) return;
    const Index k = chances.rows();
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
    for (std::size_t s = 0; s < objects_.size(); ++s)
      std::copy_n(&beliefs(0, group_[s]), k, &chances(0, objects_[s]));
  }

 private:
  static constexpr double surprise = 1e-3;  // the chance that a sure object is elsewhere after all
  static constexpr int rounds = 8;          // messages then cross all but the longest chains

  std::vector<Index> objects_, group_;
  Index n_groups_ = 0;
  std::vector<Link> apart_;
};

}  // namespace soft_clustering::detail
