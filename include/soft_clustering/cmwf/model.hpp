#pragma once

#include <optional>
#include <vector>

#include "soft_clustering/cmwf/geometry/euclidean.hpp"
#include "soft_clustering/cmwf/predictor.hpp"
#include "soft_clustering/cmwf/weights.hpp"

namespace soft_clustering {

template <class Scalar>
class CMWFPredictor;

/// All that prediction needs, and so all that has to be saved.
template <class WeightFn = weights::G1, class Scalar = double, class Geometry = geometry::Euclidean>
struct CMWFModel {
  WeightFn weight{};                                    ///< g
  Matrix<Scalar> centers{};                             ///< K x d
  Frame<Scalar> frame{};                                ///< by default, the data's own coordinates
  std::optional<double> noise_distance = std::nullopt;  ///< as in CMWFOptions
  bool allow_missing = false;                           ///< as in CMWFOptions
  Matrix<Scalar> shapes{};  ///< geometry::Prototypes::shapes, in the frame
  Geometry geometry{};      ///< how distances are measured
  ClusterRadii spread{};    ///< what the typicality of a row is judged by

  /// The memberships of the rows of X, which is n x d. `n_threads` is as in CMWFOptions. Each call
  /// sets up anew; for many calls, make a CMWFPredictor.
  /// @throws std::invalid_argument for a bad cell or row, or if the parts do not fit together.
  CMWFPrediction<Scalar> predict(const MatrixInput auto& X, Index n_threads = 0) const {
    return CMWFPredictor<Scalar>(*this).predict(X, n_threads);
  }

  /// n x K: the d_ij of the objective, such as squared Euclidean distances. It throws as `predict`.
  Eigen::MatrixXd distances(const MatrixInput auto& X, Index n_threads = 0) const {
    return detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
      return predictor({}).distances(source, n_threads);
    });
  }

  /// K matrices of d x d under geometry::Elliptic, with its ridge. None under the other geometries.
  std::vector<Matrix<Scalar>> covariances() const {
    std::vector<Matrix<Scalar>> all;
    if constexpr (requires { geometry.covariance(shapes, 0, 0); }) {
      check_shapes();
      const auto unit = static_cast<Scalar>(frame.unit);
      for (Index j = 0; j < shapes.cols(); ++j) {
        all.push_back(geometry.covariance(shapes, j, centers.cols()) * unit * unit);
      }
    }
    return all;
  }

  /// @throws std::invalid_argument unless `shapes` is empty, or finite and of the geometry's size.
  void check_shapes() const {
    const Index size = geometry.shape_size(centers.cols());
    if (shapes.size() > 0 && (shapes.rows() != size || shapes.cols() != centers.rows())) {
      detail::refuse("the model has ", shapes.cols(), " shapes of ", shapes.rows(),
                     " numbers, but needs ", centers.rows(), " of ", size);
    }
    detail::require_finite("shapes", shapes);
  }

  /// For the library: the model made ready for new rows. Distances need no step.
  detail::Predictor<Scalar> predictor(detail::MembershipStep<Scalar> step) const {
    check_shapes();
    return {std::move(step),
            detail::share_geometry<Scalar>(geometry),
            {centers, shapes},
            {frame, noise_distance, allow_missing, spread}};
  }
};

/// A model that is checked and set up once, for many predictions. Many threads may use it at once.
///
///     const CMWFPredictor ready(model);
///     ready.predict(x).memberships;
template <class Scalar = double>
class CMWFPredictor {
 public:
  /// Keeps no reference to the model.
  /// @throws std::invalid_argument if its parts do not fit together.
  template <class WeightFn, class Geometry>
  explicit CMWFPredictor(const CMWFModel<WeightFn, Scalar, Geometry>& model)
      : predictor_(model.predictor(detail::make_step<Scalar>(model.weight))) {}

  /// As CMWFModel::predict.
  /// @throws std::invalid_argument for a bad cell or row.
  CMWFPrediction<Scalar> predict(const MatrixInput auto& X, Index n_threads = 0) const {
    return detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
      return predictor_.assign(source, n_threads);
    });
  }

  /// As CMWFModel::distances. It throws as `predict`.
  Eigen::MatrixXd distances(const MatrixInput auto& X, Index n_threads = 0) const {
    return detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
      return predictor_.distances(source, n_threads);
    });
  }

 private:
  detail::Predictor<Scalar> predictor_;
};

}  // namespace soft_clustering
