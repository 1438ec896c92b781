// Scaling::walks(): from two objects' profiles to δ, the chance that they belong apart. What an
// object's chances p have in common tells nothing, so its evidence is q = p - min p. With t its
// typicality, u = t (1 - doubt) Σ q, and y = q / Σ q,
//
//     δ_ij = u_i u_j (1 - ⟨y_i, y_j⟩)        and with ∅ as a focal set, + 1 - t_i t_j
//
// So an object that is far from all, or torn between clusters, conflicts with none, and only Ω fits
// that. With ∅ the far one conflicts with all. Δ is Z diag(signs) Zᵀ for a narrow Z.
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
  bool has_pairs() const { return !pairs_.empty(); }
  const std::vector<double>& signs() const { return signs_; }

  /// Sets row i of Z: u y, then u, and with ∅ also 1 and t.
  void factor(const Profiles& profiles, Index i, std::span<double> z) const {
    const Values p = column(profiles.chances, i);
    const double t = profiles.typicality[i];
    const double common = k_ > 1 ? p[place_of_least(p)] : 0;
    const std::span<double> q = z.first(k_);
    for (Index c = 0; c < k_; ++c) q[c] = p[c] - common;
    const double total = sum(q);
    const auto [doubt, paired] = weigh_rivals(q);
    z[k_] = t * (1 - doubt) * total;
    if (has_empty_set_) std::tie(z[k_ + 1], z[k_ + 2]) = std::pair(1.0, t);
    if (total == 0) return;
    // Mass on a pair puts two objects between its clusters in no conflict, so y has length 1 there.
    // The power 3/4 keeps the memberships that fit such a δ near p.
    for (Index c = 0; paired && c < k_; ++c) q[c] = std::sqrt(q[c] * std::sqrt(q[c]));
    multiply(q, z[k_] / (paired ? std::sqrt(squared_norm(q)) : total));
  }

  double between(const Profiles& profiles, Index i, Index j) const {
    std::vector<double> ours(rank()), theirs(rank());
    factor(profiles, i, ours);
    factor(profiles, j, theirs);
    for (Index r = 0; r < rank(); ++r) ours[r] *= signs_[r];
    return std::clamp(dot(ours, theirs), 0.0, 1.0);
  }

  /// The masses on the simple sets and ∅ whose closed-form conflicts are δ, if there are no pairs.
  Eigen::MatrixXd natural_masses(const Profiles& profiles, Index n_sets) const {
    Eigen::MatrixXd masses = large_matrix<double>(profiles.chances.cols(), n_sets);
    std::vector<double> z(rank()), own(n_sets);
    const std::vector<Index> in_order = all_indices(k_);
    for (Index i = 0; i < masses.rows(); ++i) {
      factor(profiles, i, z);
      natural_masses(z, profiles.typicality[i], in_order, own);
      for (Index a = 0; a < n_sets; ++a) masses(i, a) = own[a];
    }
    return masses;
  }

  /// The same for one row of Z. Each of the walks' clusters has the given column of the masses.
  void natural_masses(Values z, double typicality, const std::vector<Index>& columns,
                      std::span<double> masses) const {
    std::fill(masses.begin(), masses.end(), 0);
    for (Index c = 0; c < k_; ++c) masses[columns[c]] += z[c];
    masses[k_] = std::max(typicality - z[k_], 0.0);
    masses[has_empty_set_ ? k_ + 1 : k_] += 1 - typicality;
  }

 private:
  struct Rivalry {
    double doubt;
    bool paired;  // whether the two likeliest clusters are a focal pair
  };

  /// The doubt is the odds of the best rival that no focal pair joins to the likeliest cluster,
  /// squared. The odds themselves would spread too much membership over distant clusters.
  Rivalry weigh_rivals(Values q) const {
    const Index top = place_of_largest(q);
    const auto best_but = [&](Index skipped) {
      Index best = -1;
      for (Index c = 0; c < k_; ++c) {
        if (c != top && c != skipped && q[c] > (best < 0 ? 0 : q[best])) best = c;
      }
      return best;
    };
    Index rival = best_but(top);
    const bool paired = rival >= 0 && !pairs_.empty() &&
                        std::binary_search(pairs_.begin(), pairs_.end(),
                                           Link(std::minmax(column_of_[top], column_of_[rival])));
    if (paired) rival = best_but(rival);
    const double odds = rival < 0 ? 0 : q[rival] / q[top];
    return {odds * odds, paired};
  }

  Index k_;
  bool has_empty_set_;
  std::vector<double> signs_;
  std::vector<Link> pairs_;
  std::vector<Index> column_of_;  // of the masses, for each of the walks' clusters
};

}  // namespace soft_clustering::detail
