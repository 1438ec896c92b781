#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "soft_clustering/evclus/model.hpp"

#ifndef SOFT_CLUSTERING_COMPILED
#include "soft_clustering/evclus/extend/engine.hpp"
#endif

namespace soft_clustering {

/// A model that places new objects call after call. EVCLUSModel::extend sets up each time, which
/// takes milliseconds; here the first call does that for all later ones.
///
///     const EVCLUSExtender ready(model);
///     ready.extend(x).masses();
///
/// Copies share the model and the set-up, and many threads may use them at once.
/// @tparam Scalar float or double: the type of the results.
/// @tparam Conflict that of the fit.
template <class Scalar = double, ConflictPolicy Conflict = ClosedFormConflict>
class EVCLUSExtender {
 public:
  /// Keeps the model.
  explicit EVCLUSExtender(EVCLUSModel model)
      : shared_(std::make_shared<Shared>(std::move(model))) {}

  /// As it was given.
  const EVCLUSModel& model() const { return shared_->model; }

  /// As EVCLUSModel::extend, and it throws the same.
  CredalPartition<Scalar> extend(const MatrixInput auto& X, Index n_threads = 0) const {
    return set_up(model().metric, n_threads).template extend<Scalar>(X, n_threads);
  }

  /// The same from the dissimilarities of each new object (rows) to each fitted one (columns).
  CredalPartition<Scalar> extend_dissimilarities(const MatrixInput auto& D,
                                                 Index n_threads = 0) const {
    return set_up(Metric::precomputed, n_threads).template extend<Scalar>(D, n_threads);
  }

 private:
  struct Shared {
    explicit Shared(EVCLUSModel given) : model(std::move(given)) {}

    const EVCLUSModel model;
    std::mutex mutex;
    std::unique_ptr<detail::Extender> for_features, for_dissimilarities;
  };

  const detail::Extender& set_up(Metric input, Index n_threads) const {
    auto& kept =
        input == Metric::precomputed ? shared_->for_dissimilarities : shared_->for_features;
    const std::lock_guard lock(shared_->mutex);
    if (!kept) kept = detail::set_up<Conflict>(model(), input, n_threads);
    return *kept;
  }

  std::shared_ptr<Shared> shared_;
};

}  // namespace soft_clustering
