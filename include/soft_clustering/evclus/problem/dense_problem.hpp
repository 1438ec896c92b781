#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/census.hpp"
#include "soft_clustering/evclus/objective/gapped_stress.hpp"
#include "soft_clustering/evclus/problem/problem.hpp"
#include "soft_clustering/evclus/start/pilot.hpp"
#include "soft_clustering/evclus/start/stratified_sample.hpp"

namespace soft_clustering::detail {

/// All pairs, or all but a few, under Scaling::max() or gaussian().
class DenseProblem : public Problem {
 public:
  DenseProblem(std::unique_ptr<Objects> references, bool has_unknown, Scaling scaling, Links links,
               MassContext& context)
      : references_(std::move(references)),
        links_(std::move(links)),
        context_(context),
        k_(context.options.n_clusters),
        scaling_(scaling) {
    if (has_unknown) unknown_.emplace(list_pairs(*references_, false), false);
    if (!context.options.init_masses) draw_partitions();
    if (!is_pilot() && (scaling_ == Scaling::max() || largest_ == 0))
      largest_ = take_census(*references_, context.threads).largest;
    require_usable_range(largest_);
  }

  void describe(EVCLUSModel& model) const override {
    model.references = references_->ids();
    model.scaling = scaling_;
    model.max_dissimilarity = scaling_ == Scaling::max() ? largest_ : 0;
  }

  std::unique_ptr<Stress> stress(const Optimiser& /*optimiser*/,
                                 const Eigen::MatrixXd& /*given*/) override {
    // Where the stress has a flat valley, rounding in float can decide where in it a run ends. A
    // small set can afford double.
    constexpr Index most_in_double = 400;
    if (largest_ == 0) return nullptr;
    auto delta = make_triangle(*references_, scale(), context_.threads,
                               references_->size() <= most_in_double);
    if (unknown_)
      return std::make_unique<GappedStress>(std::move(delta), *unknown_, context_.threads);
    return std::make_unique<DenseStress>(std::move(delta), context_.threads);
  }

  /// A large set starts from a fit of its pilot, against which all its objects are placed.
  MassStart find_start(Index run, Stress& stress, const Optimiser& optimiser) override {
    constexpr double rough = 1e-3, finer = 1e-4;  // a pilot's iterations are cheap
    if (is_pilot()) {
      const Labels labels = keeping(links_, partitions_[run], k_);
      if (optimiser.n_sets() == k_ + 1) return optimiser.from_labels(labels);
      return {fit_pilot(stress, labels, rough, optimiser)};
    }
    const StridedSource<double> filled(filled_);
    const MatrixObjects whole(filled, false);
    const Objects* known = unknown_ ? &whole : pilot_.get();
    DenseStress of_pilot(*known, scale(), context_.threads);
    const Eigen::MatrixXd masses = fit_pilot(of_pilot, partitions_[run], finer, optimiser);
    return {keeping(links_,
                    FormulaPlacer(*pilot_, scale(), optimiser.conflicts(masses), k_)
                        .place(*references_, context_.threads)
                        .masses,
                    k_)};
  }

  void finish(MassRun& run, Stress& /*stress*/, const Optimiser& optimiser) const override {
    for (Index i = 0; unknown_ && i < unknown_->n; ++i) {
      if (unknown_->degree(i) == unknown_->n - 1) make_ignorant(run.masses, i, k_);
    }
    run.objective = exact_stress(*references_, scale(), run.masses, optimiser.conflicts(run.masses),
                                 context_.threads);
  }

  const Objects* references() const override { return references_.get(); }

 private:
  Scale scale() const { return {scaling_, largest_}; }
  bool is_pilot() const { return pilot_ && pilot_->size() == references_->size(); }

  void draw_partitions() {
    const Index n = references_->size();
    const Index wanted = pilot_size(k_);
    // A sample that is most of the set would save less than its fit costs.
    pilot_ = references_->part(
        stratified_sample(*references_, 2 * n <= 3 * wanted ? n : wanted, k_, context_.random));
    const DensePilot pilot(*pilot_, k_, context_.threads);
    largest_ = pilot.largest();
    if (unknown_ && !is_pilot()) filled_ = pilot.dissimilarities();
    partitions_.push_back(pilot.partition(context_.random));
    while (std::ssize(partitions_) < context_.options.n_init)
      partitions_.push_back(context_.shaken(pilot.partition(context_.random)));
  }

  /// With ∅ the best masses may look little like a partition, and are found only from a start that
  /// is mostly ignorant.
  Eigen::MatrixXd fit_pilot(Stress& stress, const Labels& labels, double tol,
                            const Optimiser& optimiser) {
    constexpr double committed = 0.2, ignorant = 0.8, spread = 0.1;  // of that start
    constexpr double clearly_better = 0.99;
    const auto descend = [&](MassStart start) {
      const RunLimits limits{context_.options.max_iter, std::max(context_.options.tol, tol)};
      return optimiser.descend(stress, is_pilot() ? links_ : Links{}, std::move(start), limits,
                               context_.monitor, context_.threads);
    };
    MassStart start = optimiser.from_labels(labels);
    const MassRun run = descend(start);
    if (optimiser.n_sets() == k_ + 1) return run.masses;
    multiply(entries(start.masses), committed);
    for (double& ignorance : column(start.masses, k_)) ignorance += ignorant;
    const MassRun vague = descend({std::move(start.masses), spread});
    return vague.objective < clearly_better * run.objective ? vague.masses : run.masses;
  }

  std::unique_ptr<Objects> references_, pilot_;
  Eigen::MatrixXd filled_;  // the pilot's dissimilarities, if it needs guesses for some
  std::optional<PairGraph> unknown_;
  Links links_;
  MassContext& context_;
  Index k_;
  Scaling scaling_;
  double largest_ = 0;  // max d under Scaling::max(); otherwise only whether it is 0 counts
  std::vector<Labels> partitions_;
};

}  // namespace soft_clustering::detail
