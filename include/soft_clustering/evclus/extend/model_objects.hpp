// The references of a model, and new objects in a form that can be measured against them.
#pragma once

#include <memory>

#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/evclus/model.hpp"

namespace soft_clustering::detail {

class ModelObjects {
 public:
  /// New objects are read as `input` says. The model must outlive it.
  ModelObjects(const EVCLUSModel& model, Metric input, const Threads& threads)
      : model_(model), input_(input) {
    if (input == Metric::precomputed) {
      known_ =
          std::make_unique<MatrixObjects>(no_rows_, model.allow_missing, model.references, false);
    } else if (input != model.metric) {
      refuse("new objects must be dissimilarities, or features under the fitted metric");
    } else if (model.sparse_features.rows() > 0) {
      known_ = std::make_unique<SparseObjects>(model.sparse_features, input);
    } else {
      known_ = std::make_unique<FeatureObjects>(model.features, settings(threads));
    }
  }

  ModelObjects(const ModelObjects&) = delete;
  ModelObjects& operator=(const ModelObjects&) = delete;

  const Objects& known() const { return *known_; }

  /// X must outlive them. All ranks make this call.
  std::unique_ptr<Objects> fresh(const MatrixSource<double>& X, const Threads& threads) const {
    const auto* sparse = dynamic_cast<const SparseObjects*>(known_.get());
    if (input_ != Metric::precomputed && !sparse)
      return std::make_unique<FeatureObjects>(X, settings(threads), known_->features().frame());
    const Index cols = RowRange(X).cols;
    if (sparse) require_fitted_columns(cols, sparse->dims());
    std::unique_ptr<Objects> objects;
    X.collective().together([&] {
      objects = sparse ? std::make_unique<SparseObjects>(SparseRows(X), input_, sparse->unit())
                       : from_dissimilarities(X, cols, threads);
    });
    return objects;
  }

 private:
  FeatureObjects::Settings settings(const Threads& threads) const {
    return {input_, model_.allow_missing, threads};
  }

  std::unique_ptr<Objects> from_dissimilarities(const MatrixSource<double>& X, Index cols,
                                                const Threads& threads) const {
    if (cols != model_.n_objects) {
      refuse("the input has ", cols, " columns, but needs one for each of the ", model_.n_objects,
             " fitted objects");
    }
    if (!X.is_sparse() || EntryCounts(X).all == 1.0 * X.rows() * cols)
      return std::make_unique<MatrixObjects>(X, model_.allow_missing);
    // Any other model also asks how far an object is from some that are not its neighbours.
    if (model_.scaling.is_formula() || !model_.discriminant.anchors.empty() ||
        known_->size() < model_.n_objects)
      refuse(
          "the model was not fitted on a graph of neighbours, so the dissimilarities of new "
          "objects must be dense, with NaN for unknown");
    return std::make_unique<GraphObjects>(edges_to_columns(X, model_.allow_missing), threads);
  }

  const EVCLUSModel& model_;
  Metric input_;
  // Among dissimilarities the references are only column numbers, and new objects bring the rows.
  StridedSource<double> no_rows_{StridedLayout<double>{}};
  std::unique_ptr<Objects> known_;
};

}  // namespace soft_clustering::detail
