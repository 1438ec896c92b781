#pragma once

#include <memory>
#include <vector>

#include "soft_clustering/dissimilarity/census.hpp"
#include "soft_clustering/evclus/problem/problem.hpp"
#include "soft_clustering/evclus/scaling/choose_scaling.hpp"

namespace soft_clustering::detail {

/// The known pairs, where many are not.
class ListProblem : public Problem {
 public:
  /// Of a caller's list. `optimiser` judges the scalings, and has no pairs among its sets.
  ListProblem(const PairGraph& graph, Scaling scaling, const Links& links,
              const Optimiser& optimiser, MassContext& context)
      : graph_(graph), context_(context), scaling_(scaling) {
    prepare(links, optimiser);
  }

  /// Of objects with unknown dissimilarities.
  ListProblem(std::unique_ptr<Objects> references, Scaling scaling, const Links& links,
              const Optimiser& optimiser, MassContext& context)
      : references_(std::move(references)),
        own_graph_(std::in_place, list_pairs(*references_), false),
        graph_(*own_graph_),
        context_(context),
        scaling_(scaling) {
    prepare(links, optimiser);
  }

  void describe(EVCLUSModel& model) const override {
    model.references = references_ ? references_->ids() : all_indices(graph_.n);
    model.scaling = scaling_;
    model.max_dissimilarity = scaling_ == Scaling::max() ? largest_ : 0;
  }

  std::unique_ptr<Stress> stress(const Optimiser& /*optimiser*/,
                                 const Eigen::MatrixXd& /*given*/) override {
    if (largest_ == 0) return nullptr;
    return std::make_unique<ListStress>(graph_, Scale(scaling_, largest_), context_.threads);
  }

  MassStart find_start(Index run, Stress& /*stress*/, const Optimiser& optimiser) override {
    return optimiser.from_labels(partitions_[run]);
  }

  void finish(MassRun& run, Stress& /*stress*/, const Optimiser& optimiser) const override {
    for (Index i = 0; i < graph_.n; ++i) {
      if (graph_.degree(i) == 0) make_ignorant(run.masses, i, optimiser.n_clusters);
    }
  }

  const Objects* references() const override { return references_.get(); }

 private:
  /// Draws each run's partition and settles the scaling, which is all that the pilot is kept for.
  void prepare(const Links& links, const Optimiser& optimiser) {
    const EVCLUSOptions& options = context_.options;
    const bool choose = scaling_ == Scaling::automatic();
    const GraphPilot pilot(graph_, options.n_clusters, context_.threads, choose);
    largest_ = pilot.largest();
    if (choose || !options.init_masses) partitions_.push_back(pilot.partition(context_.random));
    while (!options.init_masses && std::ssize(partitions_) < options.n_init)
      partitions_.push_back(context_.shaken(pilot.partition(context_.random)));
    if (choose) {
      scaling_ = choose_scaling(pilot, options.n_clusters, context_.threads, [&](Stress& stress) {
        constexpr RunLimits rough{30, 1e-3};  // the labels have settled by then
        Monitor unobserved;
        return optimiser.descend(stress, {},
                                 optimiser.from_labels(pilot.judged_part(partitions_[0])), rough,
                                 unobserved, Threads(1));
      });
    }
    for (Labels& labels : partitions_) labels = keeping(links, labels, options.n_clusters);
  }

  std::unique_ptr<Objects> references_;
  std::optional<PairGraph> own_graph_;
  const PairGraph& graph_;
  MassContext& context_;
  Scaling scaling_;
  double largest_ = 0;
  std::vector<Labels> partitions_;
};

}  // namespace soft_clustering::detail
