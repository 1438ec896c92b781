// Scaling::walks(): from two objects' profiles to δ. With t the typicality, p the chances, y the
// unit vector along p^(3/4), and c = 1 - doubt,
//
//     δ_ij = t_i c_i t_j c_j (1 - ⟨y_i, y_j⟩)        and with ∅ as a focal set, + 1 - t_i t_j
//
// So an object that is far from all, or torn between clusters, conflicts with none, and only Ω fits
// that. With ∅ the far one conflicts with all. The power 3/4 makes the memberships that fit δ
// nearly p. Δ is Z diag(signs) Zᵀ for a narrow Z, so it is never formed.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/credal/focal_sets.hpp"
#include "soft_clustering/evclus/walks/evidence.hpp"

namespace soft_clustering::detail {

class WalkScale {
 public:
  /// `masses` are those of the profiled objects, and tell which clusters the pairs among `sets`
  /// mean. Without such pairs they are not read.
  WalkScale(const Profiles& profiles, const std::vector<FocalSet>& sets,
            const Eigen::MatrixXd& masses)
      : k_(profiles.chances.rows()),
        has_empty_set_(std::ssize(sets) > k_ + 1 && sets[k_ + 1].empty()),
        signs_(k_ + (has_empty_set_ ? 3 : 1), -1) {
    signs_[k_] = 1;
    if (has_empty_set_) signs_[k_ + 1] = 1;
    for (Index a = k_ + 1; a < std::ssize(sets); ++a) {
      if (sets[a].size() == 2) pairs_.emplace_back(sets[a][0], sets[a][1]);
    }
    if (pairs_.empty()) return;
    std::sort(pairs_.begin(), pairs_.end());
    for (Index c = 0; c < k_; ++c) {
      std::vector<double> overlap(k_);
      for (Index i = 0; i < masses.rows(); ++i) {
        for (Index a = 0; profiles.chances(c, i) > 0 && a < k_; ++a)
          overlap[a] += profiles.chances(c, i) * masses(i, a);
      }
      column_of_.push_back(place_of_largest(overlap));
    }
  }

  Index rank() const { return std::ssize(signs_); }
  const std::vector<double>& signs() const { return signs_; }

  /// Sets row i of Z: t c y, then t c, and with ∅ also 1 and t.
  void factor(const Profiles& profiles, Index i, std::span<double> z) const {
    const Values p = column(profiles.chances, i);
    const double t = profiles.typicality[i];
    double squares = 0;
    for (Index c = 0; c < k_; ++c) {
      z[c] = p[c] > 0 ? std::sqrt(p[c] * std::sqrt(p[c])) : 0;
      squares += z[c] * z[c];
    }
    z[k_] = squares > 0 ? t * (1 - doubt(p)) : 0;
    if (squares > 0) multiply(z.first(k_), z[k_] / std::sqrt(squares));
    if (has_empty_set_) std::tie(z[k_ + 1], z[k_ + 2]) = std::pair(1.0, t);
  }

  double between(const Profiles& profiles, Index i, Index j) const {
    std::vector<double> ours(rank()), theirs(rank());
    factor(profiles, i, ours);
    factor(profiles, j, theirs);
    for (Index r = 0; r < rank(); ++r) ours[r] *= signs_[r];
    return std::clamp(dot(ours, theirs), 0.0, 1.0);
  }

  /// Masses on the simple sets and ∅ that nearly fit.
  Eigen::MatrixXd guess(const Profiles& profiles, Index n_sets) const {
    Eigen::MatrixXd masses = Eigen::MatrixXd::Zero(profiles.chances.cols(), n_sets);
    for (Index i = 0; i < masses.rows(); ++i) {
      const Values p = column(profiles.chances, i);
      const double t = profiles.typicality[i];
      const double committed = t * (1 - doubt(p));
      const double per_chance = committed / sum(p);
      for (Index c = 0; c < k_; ++c) masses(i, c) = per_chance * p[c];
      masses(i, k_) = t - committed;
      masses(i, has_empty_set_ ? k_ + 1 : k_) += 1 - t;
    }
    return masses;
  }

 private:
  /// The odds of the best rival that no focal pair joins to the likeliest cluster, cubed: a lower
  /// power would spread much of the membership of a mere border object over distant clusters.
  double doubt(Values p) const {
    const Index top = place_of_largest(p);
    const auto best_but = [&](Index skipped) {
      Index best = -1;
      for (Index c = 0; c < k_; ++c) {
        if (c != top && c != skipped && (best < 0 || p[c] > p[best])) best = c;
      }
      return best;
    };
    Index rival = best_but(top);
    if (rival >= 0 && !pairs_.empty() &&
        std::binary_search(pairs_.begin(), pairs_.end(),
                           Link(std::minmax(column_of_[top], column_of_[rival])))) {
      rival = best_but(rival);
    }
    const double odds = rival < 0 ? 0 : p[rival] / p[top];
    return odds * odds * odds;
  }

  Index k_;
  bool has_empty_set_;
  std::vector<double> signs_;
  std::vector<Link> pairs_;
  std::vector<Index> column_of_;  // of the masses, for each of the walks' clusters
};

}  // namespace soft_clustering::detail
