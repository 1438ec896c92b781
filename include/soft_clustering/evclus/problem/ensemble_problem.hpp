#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "soft_clustering/ensemble/survey.hpp"
#include "soft_clustering/evclus/extend/fit_discriminant.hpp"
#include "soft_clustering/evclus/objective/dense_stress.hpp"
#include "soft_clustering/evclus/objective/low_rank_matrix.hpp"
#include "soft_clustering/evclus/problem/problem.hpp"
#include "soft_clustering/evclus/scaling/ensemble_scale.hpp"

namespace soft_clustering::detail {

/// All pairs, with the δ of some votes.
class EnsembleProblem : public Problem {
 public:
  /// There are no `references` if the votes are the caller's.
  EnsembleProblem(const Objects* references, Survey survey, Scaling scaling, Links links,
                  MassContext& context)
      : references_(references),
        survey_(std::move(survey)),
        scaling_(scaling),
        links_(std::move(links)),
        context_(context) {}

  void describe(EVCLUSModel& model) const override {
    model.references = references_ ? references_->ids() : all_indices(labels().size());
    model.scaling = scaling_;
    model.delta = delta_;
    model.scores = survey_.scores;
    if (references_ && !references_->edges())
      model.discriminant = fit_discriminant(*references_, model.masses, model.n_clusters,
                                            model.scores.typicality, context_.threads);
  }

  std::unique_ptr<Stress> stress(const Optimiser& optimiser,
                                 const Eigen::MatrixXd& given) override {
    const Index k = optimiser.n_clusters;
    delta_ = scale(optimiser, given.size() > 0 ? row_argmax(given, k) : labels()).delta();
    if (references_ && survey_.consensus.votes[0].chances.cols() == 1) return nullptr;
    return std::make_unique<DenseStress>(std::make_unique<LowRankMatrix>(delta_, context_.threads),
                                         context_.threads);
  }

  MassStart find_start(Index run, Stress& /*stress*/, const Optimiser& optimiser) override {
    // With more clusters, a doubtful object spreads its mass over so many that its quadratic
    // programme costs K³. The sweeps then take most of a fit, and change hardly any label.
    constexpr Index most_swept_clusters = 100;
    const Index k = optimiser.n_clusters;
    MassStart start = run > 0
                          ? optimiser.from_labels(context_.shaken(labels()))
                          : MassStart{keeping(links_, scale(optimiser, labels()).mean_masses(), k)};
    start.sweeps = k <= most_swept_clusters;
    return start;
  }

  /// If the best masses leave a cluster empty, its objects go back to it, as the hard consensus had
  /// them. That consensus has no empty cluster, and each round only moves objects towards it.
  void finish(MassRun& run, Stress& stress, const Optimiser& optimiser) const override {
    if (!references_ || context_.options.init_masses) return;
    const Index k = optimiser.n_clusters, used = labels().maxCoeff() + 1;
    const std::vector<Index> linked = links_.objects();
    bool changed = false;
    for (Index round = 0; round < k; ++round) {
      const Labels now = row_argmax(run.masses, k);
      std::vector<Index> sizes(k);
      for (const int label : entries(now)) ++sizes[label];
      const Index empty = std::find(sizes.begin(), sizes.end(), 0) - sizes.begin();
      if (empty >= used) break;
      for (Index i = 0; i < now.size(); ++i) {
        if (labels()[i] != empty || std::binary_search(linked.begin(), linked.end(), i)) continue;
        run.masses.row(i).setZero();
        run.masses(i, empty) = 1;
        changed = true;
      }
    }
    if (changed) run.objective = stress_at(run.masses, stress, optimiser);
  }

  bool heeds_labels() const override { return references_ != nullptr; }

  const Objects* references() const override { return references_; }

 private:
  const Labels& labels() const { return survey_.consensus.labels; }

  EnsembleScale scale(const Optimiser& optimiser, const Labels& meant) const {
    return {survey_.consensus.votes, survey_.scores.typicality, meant, optimiser.sets,
            optimiser.n_clusters};
  }

  const Objects* references_;
  Survey survey_;
  Scaling scaling_;
  Links links_;
  MassContext& context_;
  LowRank delta_;
};

}  // namespace soft_clustering::detail
