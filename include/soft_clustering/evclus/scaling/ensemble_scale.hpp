// From the votes of an ensemble to δ, the weighted mean of their conflicts. What an object's
// chances p under a vote have in common tells nothing, so its evidence is q = p - min p. With y = q
// / Σ q, and u = typicality · reliability · (1 - doubt) · Σ q,
//
//     δ_ij = Σ_m w_m u_mi u_mj (1 - ⟨y_mi, y_mj⟩)        and with ∅ as a focal set, + 1 - t_i t_j
//
// where t is the typicality. So an object that is far from all, or torn between clusters, or placed
// differently by each vote, conflicts with none, and only Ω fits that. With ∅, the far one
// conflicts with all.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "soft_clustering/credal/focal_sets.hpp"
#include "soft_clustering/ensemble/votes.hpp"
#include "soft_clustering/evclus/scaling/low_rank.hpp"

namespace soft_clustering::detail {

/// The share of its evidence that an object keeps. An outlier keeps a little, so that its label is
/// its likeliest cluster. Only an object without any known pair has a typicality of 0.
inline double kept_evidence(double typicality) {
  constexpr double least = 0.01;
  return typicality > 0 ? std::max(typicality, least) : 0;
}

class EnsembleScale {
 public:
  /// `labels` say which of a vote's clusters are meant by those of the focal sets. `typicality` may
  /// be empty. The votes and the typicality must outlive it.
  EnsembleScale(const std::vector<Vote>& votes, Values typicality, const Labels& labels,
                const std::vector<FocalSet>& sets, Index n_clusters)
      : votes_(votes),
        typicality_(typicality),
        k_(n_clusters),
        n_sets_(std::ssize(sets)),
        has_empty_set_(n_sets_ > k_ + 1 && sets[k_ + 1].empty()) {
    for (Index a = k_ + 1; a < n_sets_; ++a) {
      if (sets[a].size() == 2) pairs_.emplace_back(sets[a][0], sets[a][1]);
    }
    std::sort(pairs_.begin(), pairs_.end());
    for (const Vote& vote : votes)
      matches_.push_back(best_matches(vote.chances, SparseRows(labels, k_)));
  }

  /// Z has u and then u y for each vote, and with ∅ also 1 and t.
  LowRank delta() const {
    std::vector<double> weights;
    for (const Vote& vote : votes_) {
      weights.push_back(vote.weight);
      weights.insert(weights.end(), vote.chances.cols(), -vote.weight);
    }
    if (has_empty_set_) weights.insert(weights.end(), {1, -1});
    SparseRows z(std::ssize(weights));
    Evidence evidence;
    for (Index i = 0; i < votes_[0].chances.rows(); ++i) {
      Index first = 0;
      for (std::size_t m = 0; m < votes_.size(); first += 1 + votes_[m++].chances.cols()) {
        weigh(m, i, evidence);
        if (evidence.u == 0) continue;
        z.add(first, evidence.u);
        for (const auto& [c, y] : evidence.y) z.add(first + 1 + c, evidence.u * y);
      }
      if (has_empty_set_) {
        z.add(first, 1);
        z.add(first + 1, typicality(i));
      }
      z.end_row();
    }
    return {std::move(z), std::move(weights)};
  }

  /// The weighted mean of the votes' own masses. Without pairs, it fits δ exactly if they all
  /// agree.
  Eigen::MatrixXd mean_masses() const {
    Eigen::MatrixXd masses = Eigen::MatrixXd::Zero(votes_[0].chances.rows(), n_sets_);
    Evidence evidence;
    for (Index i = 0; i < masses.rows(); ++i) {
      double committed = 0;
      for (std::size_t m = 0; m < votes_.size(); ++m) {
        weigh(m, i, evidence);
        committed += votes_[m].weight * evidence.u;
        for (const auto& [c, y] : evidence.y)
          masses(i, matches_[m][c].column) += votes_[m].weight * evidence.u * y;
      }
      masses(i, k_) = std::max(typicality(i) - committed, 0.0);
      masses(i, has_empty_set_ ? k_ + 1 : k_) += 1 - typicality(i);
    }
    return masses;
  }

 private:
  using Entry = SparseRows::Entry;

  struct Evidence {
    double u = 0;
    std::vector<Entry> y;
  };

  double typicality(Index i) const {
    return typicality_.empty() ? 1 : kept_evidence(typicality_[i]);
  }

  void weigh(std::size_t m, Index i, Evidence& evidence) const {
    const Vote& vote = votes_[m];
    std::vector<Entry>& q = evidence.y;
    q.assign(vote.chances.row(i).begin(), vote.chances.row(i).end());
    std::sort(q.begin(), q.end(), [](const Entry& a, const Entry& b) { return a.value > b.value; });
    const double common = q.size() > 1 && std::ssize(q) == vote.chances.cols() ? q.back().value : 0;
    double total = 0;
    for (Entry& entry : q) total += entry.value -= common;
    std::erase_if(q, [](const Entry& entry) { return entry.value == 0; });
    // The doubt is the odds of the best rival that no focal pair joins to the likeliest cluster,
    // squared. The odds themselves would spread too much membership over distant clusters.
    const bool is_paired =
        q.size() > 1 &&
        std::binary_search(pairs_.begin(), pairs_.end(),
                           std::pair<int, int>(std::minmax(matches_[m][q[0].column].column,
                                                           matches_[m][q[1].column].column)));
    const std::size_t rival = is_paired ? 2 : 1;
    const double odds = rival < q.size() ? q[rival].value / q[0].value : 0;
    evidence.u = typicality(i) * vote.reliability[i] * (1 - odds * odds) * total;
    if (is_paired) {
      // Mass on a pair puts two objects between its clusters in no conflict, so y has length 1
      // there. The power 3/4 keeps the memberships that fit such a δ near p.
      total = 0;
      for (Entry& entry : q) total += std::pow(entry.value = std::pow(entry.value, 0.75), 2);
      total = std::sqrt(total);
    }
    for (Entry& entry : q) entry.value /= total;
  }

  const std::vector<Vote>& votes_;
  Values typicality_;
  Index k_, n_sets_;
  bool has_empty_set_;
  std::vector<std::pair<int, int>> pairs_;
  std::vector<std::vector<Entry>> matches_;  // for each cluster of each vote
};

}  // namespace soft_clustering::detail
