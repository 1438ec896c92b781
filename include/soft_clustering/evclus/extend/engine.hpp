// The definitions of what model.hpp declares.
#pragma once

#include <memory>

#include "soft_clustering/evclus/extend/model_objects.hpp"
#include "soft_clustering/evclus/extend/placer.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): they are inline, or else one source includes this
namespace soft_clustering {

SOFT_CLUSTERING_ENGINE void EVCLUSModel::check() const {
  using detail::refuse;
  if (n_clusters < 1 || n_clusters >= masses.cols())
    refuse("the model's masses do not fit ", n_clusters, " clusters");
  detail::check_masses("masses", masses, std::ssize(focal_sets.list(n_clusters)));
  detail::require_at_least("max_dissimilarity", max_dissimilarity, 0);
  if (scaling == Scaling::automatic()) refuse("a model's scaling cannot be automatic");
  if (scaling == Scaling::gaussian()) refuse("a model's gaussian scaling needs a d0");
  if (references.empty() || masses.rows() != std::ssize(references) ||
      (metric != Metric::precomputed &&
       features.rows() + sparse_features.rows() != masses.rows())) {
    refuse("the model must have a row of masses and of features for each reference");
  }
  if (features.rows() > 0 && sparse_features.rows() > 0)
    refuse("the model's features cannot be both dense and sparse");
  for (Index i = 0; i < sparse_features.rows(); ++i) {
    const auto row = sparse_features.row(i);
    if (std::ranges::adjacent_find(row, std::greater_equal(), &detail::SparseRows::Entry::column) !=
        row.end())
      refuse("the columns in row ", i, " of the model's features must ascend");
  }
  for (const Index row : references) {
    if (row < 0 || row >= n_objects)
      refuse("reference ", row, " is not one of the ", n_objects, " objects");
  }
  const auto are_within = [&](const std::vector<double>& values, double most) {
    return std::ssize(values) == masses.rows() &&
           std::all_of(values.begin(), values.end(), [&](const double& x) {
             return detail::is_finite(x) && x >= 0 && x <= most;
           });
  };
  if (!scores.radii.empty() || !scores.typicality.empty()) {
    detail::require_above("the model's tolerance", scores.tolerance, 1);
    if (!are_within(scores.typicality, 1) ||
        !are_within(scores.radii, std::numeric_limits<double>::max()) ||
        detail::largest_of(scores.radii) == 0)
      refuse("the model's outlier scores do not fit its references");
  }
  if (const auto& [anchors, coefficients, offsets, unit, chances] = discriminant;
      !anchors.empty()) {
    detail::require_above("the unit of the model's discriminant", unit, 0);
    detail::require_finite("the model's discriminant", coefficients);
    const auto [first, last] = std::minmax_element(anchors.begin(), anchors.end());
    if (*first < 0 || *last >= masses.rows() || coefficients.rows() != std::ssize(anchors) ||
        coefficients.cols() != n_clusters || std::ssize(offsets) != n_clusters ||
        chances.rows() != masses.rows() || chances.cols() != n_clusters)
      refuse("the model's discriminant does not fit its references and clusters");
  }
  if (delta.factors.rows() != (scaling.is_formula() ? 0 : masses.rows()) ||
      delta.factors.cols() != std::ssize(delta.weights))
    refuse("the model's δ does not fit its scaling and references");
}

namespace detail {

class ModelExtender final : public Extender {
 public:
  ModelExtender(const EVCLUSModel& model, const std::shared_ptr<const FocalFamily>& family,
                Metric input, Index n_threads)
      : Extender(family),
        objects_(model, input, Threads(n_threads)),
        placer_(objects_.known(), model, family->conflict(model.masses), Threads(n_threads)) {}

 private:
  MassesAndTypicality place(const MatrixSource<double>& X, Index n_threads) const override {
    const Threads threads(n_threads);
    const std::unique_ptr<Objects> fresh = objects_.fresh(X, threads);
    MassesAndTypicality found;
    X.collective().together([&] {
      Placement placed = placer_.place(*fresh, threads);
      found = {std::move(placed.masses), std::move(placed.typicality)};
    });
    return found;
  }

  ModelObjects objects_;
  Placer placer_;
};

SOFT_CLUSTERING_ENGINE std::unique_ptr<Extender> make_extender(
    const EVCLUSModel& model, const std::shared_ptr<const FocalFamily>& family, Metric input,
    Index n_threads) {
  if (!model.scaling.is_formula() && model.scores.radii.empty())
    refuse("a fit of a list of clusterings has no dissimilarities by which to place new objects");
  return std::make_unique<ModelExtender>(model, family, input, n_threads);
}

}  // namespace detail
}  // namespace soft_clustering
// NOLINTEND(misc-definitions-in-headers)
