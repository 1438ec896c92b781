#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/partition/links.hpp"

namespace soft_clustering::detail {

/// A chance below this share of an object's best counts as 0, which keeps its row short.
inline constexpr double negligible_chance = 1e-3;

/// Conditions chances on the links. Objects that must be together pool their evidence, and groups
/// that must be apart pass messages, which is exact unless cannot-links form a loop.
class Reconciler {
 public:
  /// An object that has a class among the `known` is sure of it.
  Reconciler(const Links& links, Index n, Labels known = {})
      : known_(std::move(known)), objects_(links.objects()) {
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

  /// `chances` is n x K.
  SparseRows operator()(SparseRows chances) const {
    if (known_.size() > 0) chances = with_classes(chances);
    if (objects_.empty()) return chances;
    const Index k = chances.cols();
    Eigen::MatrixXd beliefs = Eigen::MatrixXd::Zero(k, n_groups_);  // as logarithms
    for (std::size_t s = 0; s < objects_.size(); ++s) {
      for (const auto& [c, chance] : chances.row(objects_[s]))
        beliefs(c, group_[s]) += std::log(1 + chance / surprise);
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
    SparseRows conditioned(k);
    std::vector<SparseRows::Entry> odds(k);
    for (Index i = 0, s = 0; i < chances.rows(); ++i) {
      if (s == std::ssize(objects_) || objects_[s] != i) {
        conditioned.add_row(chances.row(i));
        continue;
      }
      for (Index c = 0; c < k; ++c) odds[c] = {c, beliefs(c, group_[s])};
      add_chances(conditioned, odds, negligible_chance);
      ++s;
    }
    return conditioned;
  }

 private:
  static constexpr double surprise = 3e-4;  // the chance that a sure object is elsewhere after all
  static constexpr int rounds = 8;          // messages then cross all but the longest chains

  SparseRows with_classes(const SparseRows& chances) const {
    SparseRows sure(chances.cols());
    for (Index i = 0; i < chances.rows(); ++i) {
      const SparseRows::Entry own[]{{known_[i], 1}};
      sure.add_row(known_[i] < 0 ? chances.row(i) : own);
    }
    return sure;
  }

  Labels known_;
  std::vector<Index> objects_, group_;
  Index n_groups_ = 0;
  std::vector<Link> apart_;
};

}  // namespace soft_clustering::detail
