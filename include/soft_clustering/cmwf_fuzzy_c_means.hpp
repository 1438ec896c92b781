#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

// The concepts come first, so that a compiler's error about one has no long chain of includes.
#include "soft_clustering/core/source.hpp"

#include "soft_clustering/cmwf/weights/policy.hpp"

#include "soft_clustering/cmwf/engine.hpp"
#include "soft_clustering/cmwf/model.hpp"
#include "soft_clustering/cmwf/options.hpp"
#include "soft_clustering/cmwf/weights.hpp"
#include "soft_clustering/core/base.hpp"

namespace soft_clustering {

/// Fuzzy c-means: minimises Σ_i Σ_j g(u_ij) d_ij for a weighting function g and the distances of a
/// geometry, by default ‖x_i - z_j‖².
///
///     CMWFFuzzyCMeans fcm({.n_clusters = 4}, weights::G6{0.5});
///     fcm.fit(X).centers();      // K x d
///     fcm.predict_proba(X_new);  // rows sum to 1
///
/// The constructors throw std::invalid_argument for an option out of range, or a weight that breaks
/// the axioms. The results throw std::logic_error before a fit.
template <WeightFunction WeightFn = weights::G1, class Scalar = double,
          GeometryPolicy<Scalar> Geometry = geometry::Euclidean>
class CMWFFuzzyCMeans : public BaseSoftClusterer<Scalar> {
  using Base = BaseSoftClusterer<Scalar>;

 public:
  /// What `model()` returns.
  using Model = CMWFModel<WeightFn, Scalar, Geometry>;

  /// Each fit starts from the default weight, makes it crisper only if clusters would be lost, and
  /// sets outliers aside. With `init_centers` it does neither.
  explicit CMWFFuzzyCMeans(const CMWFOptions& options = {}, const Geometry& geometry = {})
      : CMWFFuzzyCMeans(options, Adaptive<WeightFn>(WeightFn{}), geometry) {}

  /// The same, starting from the given weight.
  CMWFFuzzyCMeans(const CMWFOptions& options, const Adaptive<WeightFn>& first,
                  const Geometry& geometry = {})
      : CMWFFuzzyCMeans(options,
                        geometry.traits().learns_shapes && !options.init_centers
                            ? detail::crisp_enough_for_shapes(first.weight)
                            : first.weight,
                        geometry) {
    adapts_weight_ = !options_.init_centers;
  }

  /// The textbook method: the weight is used as given, and every row counts.
  CMWFFuzzyCMeans(CMWFOptions options, WeightFn weight, Geometry geometry = {})
      : Base(options.n_clusters),
        options_(std::move(options)),
        weight_(std::move(weight)),
        geometry_(std::move(geometry)),
        step_(detail::make_step<Scalar>(weight_)) {
    detail::check_options(options_);
  }

  /// Fits the n x d table X. A row of weight 3 counts as three rows; with no weights, each counts
  /// once.
  /// @throws std::invalid_argument for a bad cell, row or weight, for fewer rows than clusters, for
  /// dissimilarities in place of features, and for a weight too steep for Scalar.
  CMWFFuzzyCMeans& fit(const MatrixInput auto& X, const Eigen::VectorXd& sample_weights = {}) & {
    detail::with_source<Scalar>(X, [&](const auto& source) { run(source, sample_weights, true); });
    return *this;
  }

  /// The same for a temporary, which is returned by value.
  CMWFFuzzyCMeans fit(const MatrixInput auto& X, const Eigen::VectorXd& sample_weights = {}) && {
    return std::move(fit(X, sample_weights));
  }

  /// The same fit for data larger than memory: X is read anew in each iteration, and nothing of
  /// size n is kept. predict_in_blocks gives the memberships.
  CMWFFuzzyCMeans& fit_in_blocks(const MatrixInput auto& X,
                                 const Eigen::VectorXd& sample_weights = {}) & {
    detail::with_source<Scalar>(X, [&](const auto& source) { run(source, sample_weights, false); });
    return *this;
  }

  /// Calls use(first_row, prediction) for consecutive blocks of the rows of X, in order.
  void predict_in_blocks(
      const MatrixInput auto& X,
      const std::function<void(Index, const CMWFPrediction<Scalar>&)>& use) const {
    constexpr Index memberships_in_block = 1 << 20;  // a few megabytes
    detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
      detail::require_features(source);
      const Index size = detail::ceil_div(memberships_in_block, this->n_clusters());
      for (Index first = 0; first < source.rows(); first += size) {
        use(first, assign(detail::RowWindow(source, first, std::min(size, source.rows() - first))));
      }
    });
  }

  /// K x d.
  const Matrix<Scalar>& centers() const& { return model().centers; }
  /// K x d, by value.
  Matrix<Scalar> centers() const&& { return result().model.centers; }

  /// K matrices of d x d under geometry::Elliptic, with its ridge. None under the other geometries.
  std::vector<Matrix<Scalar>> covariances() const { return result().model.covariances(); }

  /// n: the membership in the noise cluster, or empty without one. memberships() is what is left,
  /// scaled to sum to 1.
  const Vector<Scalar>& noise() const& { return result().noise; }
  /// The same, by value.
  Vector<Scalar> noise() const&& { return result().noise; }

  /// n: from 1 in the dense half of a cluster towards 0 far from all. Empty after fit_in_blocks.
  const Vector<Scalar>& typicality() const& { return result().typicality; }
  /// The same, by value.
  Vector<Scalar> typicality() const&& { return result().typicality; }

  /// The rows, ascending, whose typicality is below 1/2, unless their weight is 0. They have
  /// memberships too. Under MPI, these are among this rank's rows.
  const std::vector<Index>& outliers() const& { return result().outliers; }
  /// The same, by value.
  std::vector<Index> outliers() const&& { return result().outliers; }

  /// The rows, ascending, that lay so far from the start's centres that they moved none.
  const std::vector<Index>& set_aside() const& { return result().set_aside; }
  /// The same, by value.
  std::vector<Index> set_aside() const&& { return result().set_aside; }

  /// What prediction needs, and what can be saved.
  const Model& model() const& { return result().model; }
  /// The same, by value.
  Model model() const&& { return result().model; }

  /// Σ_i w_i Σ_j g(u_ij) d_ij, over the rows that were not set aside.
  double objective() const { return result().objective; }

  /// The weight of the last fit, or before any, the one that a fit starts from.
  WeightFn weight() const { return result_ ? result_->model.weight : weight_; }

  /// As given to the constructor.
  const Geometry& geometry() const { return geometry_; }

  /// Whether two centres have merged, or a cluster has no points.
  bool collapsed() const { return result().collapsed; }

  /// As given to the constructor.
  const CMWFOptions& options() const { return options_; }

  /// Whether a fit may make the weight crisper.
  bool adapts_weight() const { return adapts_weight_; }

  /// Whether a fit sets outliers aside.
  bool sets_aside_outliers() const {
    return options_.set_aside_outliers.value_or(adapts_weight_ && !options_.noise_distance);
  }

  /// An estimator that is not fitted, with this one's weight and geometry and other options.
  CMWFFuzzyCMeans with_options(CMWFOptions options) const {
    CMWFFuzzyCMeans other(std::move(options), weight_, geometry_);
    other.adapts_weight_ = adapts_weight_ && !other.options_.init_centers;
    return other;
  }

  /// An estimator that is not fitted, and differs only in that it uses `weight` as given.
  CMWFFuzzyCMeans with_weight(WeightFn weight) const {
    CMWFOptions options = options_;
    options.set_aside_outliers = sets_aside_outliers();
    return {std::move(options), std::move(weight), geometry_};
  }

 protected:
  void fit_source(const MatrixSource<Scalar>& X) override { run(X, {}, true); }

  SoftPartition<Scalar> predict_source(const MatrixSource<Scalar>& X) const override {
    return assign(X);
  }

 private:
  struct Result {
    Model model;
    detail::Predictor<Scalar> predictor;
    Vector<Scalar> noise, typicality;
    std::vector<Index> outliers, set_aside;
    double objective;
    bool collapsed;
  };

  const Result& result() const { return Base::fitted(result_); }

  CMWFPrediction<Scalar> assign(const MatrixSource<Scalar>& X) const {
    return result().predictor.assign(X, options_.n_threads);
  }

  void run(const MatrixSource<Scalar>& X, const Eigen::VectorXd& sample_weights, bool resident) {
    const detail::RowRange range(X);
    detail::check_input(X, range, sample_weights, options_);
    const Index k = options_.n_clusters;
    detail::require_weight_in_range<Scalar>(weight_, options_.noise_distance ? k + 1 : k);
    const std::vector<WeightFn> ladder =
        adapts_weight_ ? detail::crisper_weights(weight_) : std::vector<WeightFn>(1, weight_);
    const double n = detail::count_rows(range, sample_weights);
    const double safe_gain =
        detail::gain_safe_for_noise(n, static_cast<double>(range.cols), static_cast<double>(k),
                                    geometry_.traits().own_coordinates);
    const Index n_safe = detail::count_safe_rungs(ladder, k, safe_gain);
    const auto step = [&](Index rung) {
      return rung == 0 ? step_ : detail::make_step<Scalar>(ladder[rung]);
    };
    const detail::CMWFPlan<Scalar> plan{options_,
                                        {static_cast<Index>(ladder.size()), n_safe, n, step},
                                        detail::share_geometry<Scalar>(geometry_),
                                        range.ranks.agree_on_seed(options_.random_state),
                                        sets_aside_outliers(),
                                        resident};
    detail::CMWFOutcome<Scalar> found = detail::fit_c_means(X, sample_weights, plan);

    auto& [centers, shapes] = found.run.prototypes;
    Model model{ladder[found.rung],
                std::move(centers),
                found.predictor.frame(),
                options_.noise_distance,
                options_.allow_missing,
                std::move(shapes),
                geometry_,
                found.predictor.spread()};
    std::optional<SoftPartition<Scalar>> partition;
    CMWFPrediction<Scalar>& assigned = found.assigned;
    if (resident) partition = {std::move(assigned.memberships), std::move(assigned.labels)};
    result_.emplace(Result{std::move(model), std::move(found.predictor), std::move(assigned.noise),
                           std::move(assigned.typicality), std::move(assigned.outliers),
                           std::move(found.set_aside), assigned.objective, found.collapsed});
    this->store({std::move(partition), found.run.n_iter, found.run.stop_reason, plan.seed});
  }

  CMWFOptions options_;
  WeightFn weight_;
  Geometry geometry_;
  detail::MembershipStep<Scalar> step_;
  bool adapts_weight_ = false;
  std::optional<Result> result_;
};

}  // namespace soft_clustering
