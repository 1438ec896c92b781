// The definitions of what model.hpp declares.
#pragma once

#include <memory>

#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/evclus/extend/by_formula.hpp"
#include "soft_clustering/evclus/extend/by_walks.hpp"
#include "soft_clustering/evclus/model.hpp"

namespace soft_clustering {

SOFT_CLUSTERING_ENGINE void EVCLUSModel::check() const {
  using detail::refuse;
  if (n_clusters < 1 || n_clusters >= masses.cols())
    refuse("the model's masses do not fit ", n_clusters, " clusters");
  detail::check_masses("masses", masses, std::ssize(focal_sets.list(n_clusters)));
  detail::require_at_least("max_dissimilarity", max_dissimilarity, 0);
  if (scaling == Scaling::automatic() || (scaling == Scaling::walks()) != walks.has_value())
    refuse("a model's scaling must be max, gaussian, or walks with what they found");
  if (references.empty() || masses.rows() != std::ssize(references) ||
      (metric != Metric::precomputed && features.rows() != masses.rows())) {
    refuse("the model must have a row of masses and of features for each reference");
  }
  for (const Index row : references) {
    if (row < 0 || row >= n_objects)
      refuse("reference ", row, " is not one of the ", n_objects, " objects");
  }
  if (walks) walks->check(masses.rows(), n_clusters);
}

namespace detail {

SOFT_CLUSTERING_ENGINE std::unique_ptr<Placer> make_placer(const Objects& known,
                                                           const EVCLUSModel& model,
                                                           const Eigen::MatrixXd& conflicts,
                                                           const Threads& threads) {
  if (!model.walks) {
    return std::make_unique<FormulaPlacer>(known, Scale(model.scaling, model.max_dissimilarity),
                                           conflicts, model.n_clusters);
  }
  WalkScale scale(model.walks->profiles, model.focal_sets.list(model.n_clusters), model.masses);
  return std::make_unique<WalkPlacer>(known, *model.walks, std::move(scale), conflicts, threads);
}

class ModelExtender final : public Extender {
 public:
  ModelExtender(const EVCLUSModel& model, const std::shared_ptr<const FocalFamily>& family,
                Metric input, Index n_threads)
      : Extender(family), model_(model), input_(input) {
    const Threads threads(n_threads);
    if (input == Metric::precomputed) {
      known_ =
          std::make_unique<MatrixObjects>(no_rows_, model.allow_missing, model.references, false);
    } else if (input == model.metric) {
      known_ = std::make_unique<FeatureObjects>(model.features, settings(threads));
    } else {
      refuse("new objects must be dissimilarities, or features under the fitted metric");
    }
    placer_ = make_placer(*known_, model, family->conflict(model.masses), threads);
  }

 private:
  FeatureObjects::Settings settings(const Threads& threads) const {
    return {input_, model_.allow_missing, threads};
  }

  Eigen::MatrixXd masses_of(const MatrixSource<double>& X, Index n_threads) const override {
    const Threads threads(n_threads);
    Eigen::MatrixXd masses;
    const auto place = [&](const Objects& fresh) {
      X.collective().together([&] { masses = placer_->place(fresh, threads).masses; });
    };
    if (input_ != Metric::precomputed) {
      place(FeatureObjects(X, settings(threads), known_->features().frame()));
      return masses;
    }
    if (const Index cols = RowRange(X).cols; cols != model_.n_objects) {
      refuse("the input has ", cols, " columns, but needs one for each of the ", model_.n_objects,
             " fitted objects");
    }
    place(MatrixObjects(X, model_.allow_missing));
    return masses;
  }

  const EVCLUSModel& model_;
  Metric input_;
  // Among dissimilarities the references are only column numbers, and new objects bring the rows.
  StridedSource<double> no_rows_{StridedLayout<double>{}};
  std::unique_ptr<Objects> known_;
  std::unique_ptr<Placer> placer_;
};

SOFT_CLUSTERING_ENGINE std::unique_ptr<Extender> make_extender(
    const EVCLUSModel& model, const std::shared_ptr<const FocalFamily>& family, Metric input,
    Index n_threads) {
  return std::make_unique<ModelExtender>(model, family, input, n_threads);
}

}  // namespace detail
}  // namespace soft_clustering
