// One run, from a start to a local minimum.
#pragma once

#include <vector>

#include "soft_clustering/evclus/objective/objective.hpp"
#include "soft_clustering/evclus/optimise/softmax_phase.hpp"
#include "soft_clustering/evclus/optimise/sweeps.hpp"

namespace soft_clustering::detail {

struct MassStart {
  /// Hard labels are only a hint: a soft start frees the wrong ones. -1 stands for Ω.
  static MassStart from_labels(const Labels& labels, Index n_clusters, Index n_sets) {
    Eigen::MatrixXd masses = Eigen::MatrixXd::Zero(labels.size(), n_sets);
    for (Index i = 0; i < labels.size(); ++i) masses(i, labels[i] < 0 ? n_clusters : labels[i]) = 1;
    return {std::move(masses), 1};
  }

  Eigen::MatrixXd masses;
  double spread = 0.001;  // how far L-BFGS softens them; by default, just enough to have logarithms
  bool sweeps = true;     // whether they follow L-BFGS
};

/// The policies for one family of focal sets. They are inlined behind these calls, so that the code
/// around a run is compiled once for all.
class Optimiser {
 public:
  Optimiser(Index k, std::vector<FocalSet> focal_sets)
      : n_clusters(k), sets(std::move(focal_sets)) {}
  virtual ~Optimiser() = default;

  /// W = M Ξ.
  virtual Eigen::MatrixXd conflicts(const Eigen::MatrixXd& masses) const = 0;

  virtual MassRun descend(Stress& stress, const Links& links, MassStart start, RunLimits limits,
                          Monitor& monitor, const Threads& threads) const = 0;

  Index n_sets() const { return std::ssize(sets); }
  MassStart from_labels(const Labels& labels) const {
    return MassStart::from_labels(labels, n_clusters, n_sets());
  }

  const Index n_clusters;
  const std::vector<FocalSet> sets;
};

template <class Conflict, class Gradient>
class PolicyOptimiser final : public Optimiser {
 public:
  PolicyOptimiser(Index k, const FocalSets& focal_sets, Gradient gradient)
      : Optimiser(k, focal_sets.list(k)), conflict_(sets), gradient_(std::move(gradient)) {}

  Eigen::MatrixXd conflicts(const Eigen::MatrixXd& masses) const override {
    return conflict_(masses);
  }

  MassRun descend(Stress& stress, const Links& links, MassStart start, RunLimits limits,
                  Monitor& monitor, const Threads& threads) const override {
    const LinkPenalty penalty(links, n_clusters, sets);
    const Objective<Conflict, Gradient> objective{stress, conflict_, gradient_, penalty};
    Incumbent state(objective, std::move(start.masses), limits, monitor);
    constexpr double softmax_share = 0.25;  // of max_iter; the rest is for the sweeps
    SoftmaxPhase(state, start.sweeps ? softmax_share : 1).run(start.spread);
    if (start.sweeps) {
      sweep_until_settled(state, threads);
    } else if (state.best.n_iter < limits.max_iter) {
      state.best.stop_reason = StopReason::converged;
    }
    state.best.link_cost = objective.add_links(state.best.masses, state.best_gradient);
    if (monitor.cancelled()) state.best.stop_reason = StopReason::cancelled;
    return std::move(state.best);
  }

 private:
  Conflict conflict_;
  Gradient gradient_;
};

}  // namespace soft_clustering::detail
