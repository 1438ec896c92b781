#pragma once

#include <memory>
#include <vector>

#include "soft_clustering/evclus/objective/dense_stress.hpp"
#include "soft_clustering/evclus/objective/low_rank_matrix.hpp"
#include "soft_clustering/evclus/problem/problem.hpp"

namespace soft_clustering::detail {

/// All pairs, under Scaling::walks().
class WalkProblem : public Problem {
 public:
  WalkProblem(const Objects& references, Evidence evidence, MassContext& context)
      : references_(references), evidence_(std::move(evidence)), context_(context) {}

  void describe(EVCLUSModel& model) const override {
    model.references = references_.ids();
    model.scaling = Scaling::walks();
    model.walks = evidence_;
  }

  std::unique_ptr<Stress> stress(const Optimiser& optimiser,
                                 const Eigen::MatrixXd& given) const override {
    const WalkScale scale(evidence_.profiles, optimiser.sets, given);
    return std::make_unique<DenseStress>(
        std::make_unique<LowRankMatrix>(scale, evidence_.profiles, context_.threads),
        context_.threads);
  }

  MassStart find_start(Index run, Stress& /*stress*/, const Optimiser& optimiser) override {
    const Profiles& profiles = evidence_.profiles;
    if (run > 0) return optimiser.from_labels(context_.shaken(likeliest(profiles.chances)));
    const WalkScale scale(profiles, optimiser.sets, {});
    return {.masses = scale.natural_masses(profiles, optimiser.n_sets()),
            .has_delta_as_conflict = !scale.has_pairs()};
  }

  const Objects* references() const override { return &references_; }

 private:
  const Objects& references_;
  Evidence evidence_;
  MassContext& context_;
};

}  // namespace soft_clustering::detail
