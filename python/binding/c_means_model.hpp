#pragma once

#include <memory>
#include <soft_clustering/cmwf/any_model.hpp>

namespace binding {

/// A model that keeps its predictor, because making one tabulates some weights.
template <class Scalar>
struct CMeansModel {
  using Predictor = soft_clustering::CMWFPredictor<Scalar>;

  /// Needs the GIL, which guards the cache.
  std::shared_ptr<const Predictor> predictor() {
    if (!cache) cache = std::make_shared<const Predictor>(model);
    return cache;
  }

  soft_clustering::AnyCMWFModel<Scalar> model;
  std::shared_ptr<const Predictor> cache{};
};

}  // namespace binding
