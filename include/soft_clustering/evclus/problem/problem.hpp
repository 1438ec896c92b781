#pragma once

#include <memory>
#include <vector>

#include "soft_clustering/evclus/extend/by_formula.hpp"
#include "soft_clustering/evclus/model.hpp"
#include "soft_clustering/evclus/optimise/descend.hpp"
#include "soft_clustering/evclus/options.hpp"
#include "soft_clustering/partition/reconciler.hpp"

namespace soft_clustering::detail {

/// What every part of a fit works with.
struct MassContext {
  const EVCLUSOptions& options;
  Threads threads;
  Monitor monitor;
  Random random;

  RunLimits limits() const { return {options.max_iter, options.tol}; }

  /// A partition is often the same each time, so a restart also moves some objects at random.
  Labels shaken(Labels labels) {
    constexpr double moved =
        0.3;  // enough to leave a shallow optimum, and too few to lose the rest
    for (int& label : entries(labels))
      label = random.uniform() < moved ? static_cast<int>(random.below(options.n_clusters)) : label;
    return labels;
  }
};

/// The references of a fit with their δ, in one of three forms: all pairs under a formula, a list
/// of pairs under a formula, or the low-rank δ of an ensemble. Nothing here exchanges between
/// ranks.
class Problem {
 public:
  virtual ~Problem() = default;

  /// Sets the model's references, its scaling, and what that needs.
  virtual void describe(EVCLUSModel& model) const = 0;

  /// None if all objects are identical. `given` is the start, if there is one already.
  virtual std::unique_ptr<Stress> stress(const Optimiser& optimiser,
                                         const Eigen::MatrixXd& given) = 0;

  /// For run 0 to n_init - 1.
  virtual MassStart find_start(Index run, Stress& stress, const Optimiser& optimiser) = 0;

  /// The last touches to the masses and the stress of the best run.
  virtual void finish(MassRun& run, Stress& stress, const Optimiser& optimiser) const = 0;

  /// Whether δ knows the known labels already, so that they need no links.
  virtual bool heeds_labels() const { return false; }

  /// None for a list of pairs.
  virtual const Objects* references() const { return nullptr; }
};

inline double stress_at(const Eigen::MatrixXd& masses, Stress& stress, const Optimiser& optimiser) {
  Eigen::MatrixXd unused;
  return std::max(stress.misfit(masses, optimiser.conflicts(masses), unused), 0.0) / stress.norm();
}

/// An object without a known pair has nothing to go by.
inline void make_ignorant(Eigen::MatrixXd& masses, Index i, Index n_clusters) {
  for (Index a = 0; a < masses.cols(); ++a) masses(i, a) = a == n_clusters ? 1 : 0;
}

/// The nearest labels that keep the links, as far as that can be found.
inline Labels keeping(const Links& links, const Labels& labels, Index n_clusters) {
  Labels kept = Reconciler(links, labels.size())(SparseRows(labels, n_clusters)).row_argmax();
  // Two objects that are alike and must be apart would otherwise stay on a saddle.
  for (const auto& [i, j] : links.cannot) {
    if (kept[i] == kept[j]) kept[j] = static_cast<int>((kept[j] + 1) % n_clusters);
  }
  return kept;
}

/// Makes each object with a link sure of such a label.
inline Eigen::MatrixXd keeping(const Links& links, Eigen::MatrixXd masses, Index n_clusters) {
  if (links.empty()) return masses;
  const Labels labels = keeping(links, row_argmax(masses, n_clusters), n_clusters);
  for (const Index i : links.objects()) {
    for (Index a = 0; a < masses.cols(); ++a) masses(i, a) = a == labels[i] ? 1 : 0;
  }
  return masses;
}

}  // namespace soft_clustering::detail
