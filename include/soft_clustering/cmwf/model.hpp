#pragma once

#include <optional>

#include "soft_clustering/cmwf/passes.hpp"
#include "soft_clustering/cmwf/weights.hpp"

namespace soft_clustering {

/// All that prediction needs, and so all that has to be saved.
template <class WeightFn = weights::G1, class Scalar = double>
struct CMWFModel {
  WeightFn weight{};
  Matrix<Scalar> centers{};  ///< K x d
  Frame<Scalar> frame{};     ///< if its origin is empty, the data's own coordinates
  std::optional<double> noise_distance = std::nullopt;
  bool allow_missing = false;

  CMWFPrediction<Scalar> predict(const MatrixInput auto& X, Index n_threads = 0) const {
    return detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
      return predict_with(detail::make_step<Scalar>(weight), source, n_threads);
    });
  }

  /// For the estimator, which keeps the step of its weight.
  CMWFPrediction<Scalar> predict_with(const detail::MembershipStep<Scalar>& step,
                                      const MatrixSource<Scalar>& X, Index n_threads) const {
    detail::require_not_empty(centers.rows(), centers.cols());
    detail::require_finite("centers", centers);
    detail::require_above("the frame's unit", frame.unit, 0);
    Frame<Scalar> used = frame;
    if (used.origin.size() == 0) used.origin.setZero(centers.cols());
    detail::require_fitted_columns(used.origin.size(), centers.cols());
    const detail::Points<Scalar> points(X, {}, {allow_missing, false, detail::Threads(n_threads)},
                                        used);
    detail::BlockScanner<Scalar> scanner(points, noise_distance);
    return detail::assign_points(scanner, step, used.enter(centers));
  }
};

}  // namespace soft_clustering
