// The term for must-links and cannot-links (Antoine et al. 2014; Li et al. 2018).
#pragma once

#include <vector>

#include "soft_clustering/credal/focal_sets.hpp"
#include "soft_clustering/partition/links.hpp"

namespace soft_clustering::detail {

/// With S for "i and j are in the same cluster", a must-link costs (pl(not S) + 1 - pl(S)) / 2, and
/// a cannot-link 1 minus that. Here 1 - pl(S) = κ_ij, and with e the mass on ∅,
///
///     pl(not S) = (1 - e_i) (1 - e_j) - Σ_k m_i({k}) m_j({k})
class LinkPenalty {
 public:
  LinkPenalty() = default;
  LinkPenalty(Links links, Index n_clusters, const std::vector<FocalSet>& sets)
      : links_(std::move(links)),
        n_clusters_(n_clusters),
        has_empty_set_(std::ssize(sets) > n_clusters + 1 && sets[n_clusters + 1].empty()) {}

  bool empty() const { return links_.empty(); }

  /// Returns `weight` times the cost of all links, and adds its gradient.
  double add(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts, double weight,
             Eigen::MatrixXd& gradient) const {
    const auto doubt = [&](const Link& link, double factor) {
      const auto [i, j] = link;
      double value = 1;
      for (Index a = 0; a < masses.cols(); ++a) {
        const double single = a < n_clusters_ ? 1 : 0;
        value += masses(i, a) * (conflicts(j, a) - single * masses(j, a));
        gradient(i, a) += factor / 2 * (conflicts(j, a) - single * masses(j, a));
        gradient(j, a) += factor / 2 * (conflicts(i, a) - single * masses(i, a));
      }
      if (const Index e = n_clusters_ + 1; has_empty_set_) {
        value += (1 - masses(i, e)) * (1 - masses(j, e)) - 1;
        gradient(i, e) -= factor / 2 * (1 - masses(j, e));
        gradient(j, e) -= factor / 2 * (1 - masses(i, e));
      }
      return value / 2;
    };
    double cost = 0;
    for (const Link& link : links_.must) cost += doubt(link, weight);
    for (const Link& link : links_.cannot) cost += 1 - doubt(link, -weight);
    return weight * cost;
  }

 private:
  Links links_;
  Index n_clusters_ = 0;
  bool has_empty_set_ = false;
};

}  // namespace soft_clustering::detail
