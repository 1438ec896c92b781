// Finds the masses of a set of objects that one process holds whole.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/census.hpp"
#include "soft_clustering/evclus/choose_scaling.hpp"
#include "soft_clustering/evclus/graph_pilot.hpp"
#include "soft_clustering/evclus/options.hpp"
#include "soft_clustering/evclus/placement.hpp"
#include "soft_clustering/evclus/representatives.hpp"

namespace soft_clustering::detail {

struct MassFit : MassRun {
  Scaling scaling = Scaling::max();
  double largest = 0;  // max d, if the scaling needs it

  Scale scale() const { return {scaling, largest}; }
};

template <class Conflict, class Gradient>
class MassSolver {
 public:
  /// `start` replaces options.init_masses, and has a row for each object that solve() is given.
  MassSolver(const EVCLUSOptions& options, std::optional<Eigen::MatrixXd> start, Monitor& monitor,
             Random& random)
      : options_(options),
        k_(options.n_clusters),
        threads_(options.n_threads),
        n_sets_(std::ssize(options.focal_sets.list(k_))),
        conflict_(options.focal_sets.list(k_)),
        start_(std::move(start)),
        monitor_(monitor),
        random_(random) {}

  MassFit solve(const PairGraph& graph) {
    MassFit fit =
        begin(GraphPilot(graph, k_, threads_, options_.scaling == Scaling::automatic()), graph.n);
    if (fit.largest == 0) return fit;
    ListStress stress(graph, fit.scale(), threads_);
    keep_best_run(fit, stress, from_labels,
                  [&](const Labels& labels) { return masses_from(labels, n_sets_); });
    for (Index i = 0; i < graph.n; ++i) {
      for (Index a = 0; graph.degree(i) == 0 && a < n_sets_; ++a)
        fit.masses(i, a) = a == k_ ? 1 : 0;
    }
    return fit;
  }

  /// A large set starts from a fit of its pilot, against which all its objects are placed.
  MassFit solve(const Objects& objects) {
    if (options_.allow_missing && take_census(objects, threads_).unknown > 0) {
      return solve(PairGraph(known_pairs(objects), false));
    }
    const Index n = objects.size();
    const Index wanted = pilot_size(k_);
    const auto sample =
        objects.subset(representatives(objects, 2 * n <= 3 * wanted ? n : wanted, k_, random_));
    MassFit fit = begin(DensePilot(*sample, k_, threads_), n);
    const bool whole = sample->size() == n;
    if (!whole && (fit.scaling == Scaling::max() || fit.largest == 0))
      fit.largest = take_census(objects, threads_).largest;
    if (fit.largest == 0) return fit;

    // Where the stress has a flat valley, rounding in float can decide where in it a run ends. A
    // small set can afford double.
    DenseStress stress(objects, fit.scale(), threads_, n <= 400);
    const bool direct = whole && n_sets_ == k_ + 1;
    keep_best_run(fit, stress, direct ? from_labels : from_masses, [&](const Labels& labels) {
      if (direct) return masses_from(labels, n_sets_);
      if (whole) return rehearse(stress, labels, 1e-3);
      DenseStress of_sample(*sample, fit.scale(), threads_);
      const Eigen::MatrixXd masses = rehearse(of_sample, labels, 1e-4);
      return Placer(*sample, conflict_(masses), k_, fit.scale(), false)
          .place(objects, threads_)
          .masses;
    });
    fit.stress = exact_stress(objects, fit.scale(), fit.masses, conflict_(fit.masses), threads_);
    return fit;
  }

 private:
  using Descent = MassDescent<Conflict, Gradient>;

  // How far a start is softened. Hard labels are only a hint: a soft start frees the wrong ones.
  static constexpr double from_labels = 1, from_masses = 0.001;

  /// Draws each run's partition and settles the scaling, which is all that the pilot is kept for.
  /// The masses are those of identical objects.
  MassFit begin(const Pilot& pilot, Index n) {
    MassFit fit{{vacuous_masses(n, k_, n_sets_), 0, 0, StopReason::converged},
                options_.scaling,
                pilot.largest()};
    const bool choose = options_.scaling == Scaling::automatic();
    if (choose || !start_) partitions_.push_back(pilot.partition(random_));
    while (!start_ && std::ssize(partitions_) < options_.n_init)
      partitions_.push_back(shaken(pilot.partition(random_)));
    if (!choose) return fit;
    const std::vector<FocalSet> sets = options_.focal_sets.base().list(k_);
    const Conflict conflict(sets);
    fit.scaling = choose_scaling(pilot, k_, threads_, [&](Stress& stress) {
      Monitor unobserved;
      return Descent(stress, conflict,
                     masses_from(pilot.judged_part(partitions_[0]), std::ssize(sets)), {30, 1e-3},
                     unobserved, Threads(1))
          .lbfgs(from_labels)
          .finish();
    });
    return fit;
  }

  void keep_best_run(MassRun& best, Stress& stress, double spread,
                     const std::function<Eigen::MatrixXd(const Labels&)>& start_from) {
    const RunLimits limits{options_.max_iter, options_.tol};
    best = descend(stress, start_ ? *start_ : start_from(partitions_[0]),
                   start_ ? from_masses : spread, limits);
    for (Index init = 1; init < options_.n_init && !start_ && !monitor_.cancelled(); ++init) {
      MassRun run = descend(stress, start_from(partitions_[init]), spread, limits);
      if (run.stress < best.stress) best = std::move(run);
    }
    if (monitor_.cancelled()) best.stop_reason = StopReason::cancelled;
  }

  /// A rough fit of the pilot. With ∅ the best masses may look little like a partition, and are
  /// found only from a start that is mostly ignorant.
  Eigen::MatrixXd rehearse(Stress& stress, const Labels& labels, double tol) {
    const RunLimits limits{options_.max_iter, std::max(options_.tol, tol)};
    Eigen::MatrixXd start = masses_from(labels, n_sets_);
    const MassRun run = descend(stress, start, from_labels, limits);
    if (n_sets_ == k_ + 1) return run.masses;
    multiply(entries(start), 0.2);
    for (double& ignorance : column(start, k_)) ignorance += 0.8;
    const MassRun vague = descend(stress, std::move(start), 0.1, limits);
    return vague.stress < 0.99 * run.stress ? vague.masses : run.masses;
  }

  MassRun descend(Stress& stress, Eigen::MatrixXd start, double spread, RunLimits limits) {
    return Descent(stress, conflict_, std::move(start), limits, monitor_, threads_)
        .lbfgs(spread)
        .finish();
  }

  /// The partition is often the same each time, so a restart also moves some objects at random.
  Labels shaken(Labels labels) {
    for (int& label : entries(labels))
      label = random_.uniform() < 0.3 ? static_cast<int>(random_.below(k_)) : label;
    return labels;
  }

  Eigen::MatrixXd masses_from(const Labels& labels, Index n_sets) const {
    Eigen::MatrixXd masses = Eigen::MatrixXd::Zero(labels.size(), n_sets);
    for (Index i = 0; i < labels.size(); ++i) masses(i, labels[i] < 0 ? k_ : labels[i]) = 1;
    return masses;
  }

  const EVCLUSOptions& options_;
  Index k_;
  Threads threads_;
  Index n_sets_;
  Conflict conflict_;
  std::optional<Eigen::MatrixXd> start_;
  Monitor& monitor_;
  Random& random_;
  std::vector<Labels> partitions_;
};

}  // namespace soft_clustering::detail
