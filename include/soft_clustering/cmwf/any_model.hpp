#pragma once

#include "soft_clustering/cmwf/geometry/any_geometry.hpp"
#include "soft_clustering/cmwf/model.hpp"
#include "soft_clustering/cmwf/weights/any_weight.hpp"

namespace soft_clustering {

/// A model whose weight and geometry are known only at run time.
template <class Scalar = double>
using AnyCMWFModel = CMWFModel<AnyWeight, Scalar, AnyGeometry>;

}  // namespace soft_clustering
