#pragma once

#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

/// The symmetric n x n matrix Δ, with 0 on its diagonal, however it is stored.
class ScaledMatrix {
 public:
  virtual ~ScaledMatrix() = default;

  virtual Index size() const = 0;

  /// Over the pairs i < j.
  virtual double sum_of_squares() const = 0;

  /// out += Δ X.
  virtual void add_product(PanelSpan<const double> x, PanelSpan<double> out) = 0;
};

}  // namespace soft_clustering::detail
