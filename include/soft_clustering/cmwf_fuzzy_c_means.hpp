#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "soft_clustering/cmwf/model.hpp"
#include "soft_clustering/cmwf/options.hpp"
#include "soft_clustering/cmwf/solver.hpp"
#include "soft_clustering/cmwf/weights.hpp"
#include "soft_clustering/core/base.hpp"

namespace soft_clustering {

/// Fuzzy c-means: minimises Σ_i Σ_j g(u_ij) ‖x_i - z_j‖² for a weighting function g.
///
///     CMWFFuzzyCMeans fcm({.n_clusters = 4}, weights::G6{0.5});
///     fcm.fit(X).centers();      // K x d
///     fcm.predict_proba(X_new);  // rows sum to 1
template <WeightFunction WeightFn = weights::G1, class Scalar = double>
class CMWFFuzzyCMeans : public BaseSoftClusterer<Scalar> {
  using Base = BaseSoftClusterer<Scalar>;

 public:
  using Model = CMWFModel<WeightFn, Scalar>;

  /// Each fit starts from the default weight, and makes it crisper only if centres would merge.
  explicit CMWFFuzzyCMeans(CMWFOptions options = {})
      : CMWFFuzzyCMeans(std::move(options), WeightFn{}) {
    adapts_weight_ = !options_.init_centers;
  }

  /// The weight is used as given.
  CMWFFuzzyCMeans(CMWFOptions options, WeightFn weight)
      : Base(options.n_clusters),
        options_(std::move(options)),
        weight_(std::move(weight)),
        step_(detail::make_step<Scalar>(weight_)) {
    detail::check_options(options_);
  }

  /// A row of weight 3 counts as three rows. With no weights, each counts once.
  CMWFFuzzyCMeans& fit(const MatrixInput auto& X, const Eigen::VectorXd& sample_weights = {}) & {
    detail::with_source<Scalar>(X, [&](const auto& source) { run(source, sample_weights, true); });
    return *this;
  }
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
    detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
      const Index size = detail::ceil_div(1 << 20, this->n_clusters());
      for (Index first = 0; first < source.rows(); first += size) {
        use(first, assign(detail::RowWindow(source, first, std::min(size, source.rows() - first))));
      }
    });
  }

  const Matrix<Scalar>& centers() const& { return model().centers; }
  Matrix<Scalar> centers() const&& { return result().model.centers; }

  /// n: the membership in the noise cluster, or empty without one. memberships() is what is left,
  /// scaled to sum to 1.
  const Vector<Scalar>& noise() const& { return result().noise; }
  Vector<Scalar> noise() const&& { return result().noise; }

  const Model& model() const& { return result().model; }
  Model model() const&& { return result().model; }

  double objective() const { return result().objective; }

  /// The weight of the last fit, or before any, the one that a fit starts from.
  WeightFn weight() const { return result_ ? result_->model.weight : weight_; }

  /// Whether two centres have merged, or a cluster has no points.
  bool collapsed() const { return result().collapsed; }

  const CMWFOptions& options() const { return options_; }

  /// Whether a fit may make the weight crisper.
  bool adapts_weight() const { return adapts_weight_; }

 protected:
  void fit_source(const MatrixSource<Scalar>& X) override { run(X, {}, true); }

  SoftPartition<Scalar> predict_source(const MatrixSource<Scalar>& X) const override {
    return assign(X);
  }

 private:
  struct Result {
    Model model;
    detail::MembershipStep<Scalar> step;
    Vector<Scalar> noise;
    double objective;
    bool collapsed;
  };

  const Result& result() const { return Base::fitted(result_); }

  CMWFPrediction<Scalar> assign(const MatrixSource<Scalar>& X) const {
    return model().predict_with(result().step, X, options_.n_threads);
  }

  void run(const MatrixSource<Scalar>& X, const Eigen::VectorXd& sample_weights, bool resident) {
    detail::check_input(X, sample_weights, options_);
    const std::uint64_t seed = X.collective().agree_on_seed(options_.random_state);
    const detail::Points<Scalar> points(
        X, sample_weights, {options_.allow_missing, resident, detail::Threads(options_.n_threads)});
    detail::BlockScanner<Scalar> scanner(points, options_.noise_distance);

    std::optional<WeightFn> weight = weight_;
    detail::MembershipStep<Scalar> step = step_;
    const auto make_crisper = [&] {
      if constexpr (HasCrispLimit<WeightFn>) {
        if (const auto next = adapts_weight_ ? weight->crisper() : std::nullopt) {
          step = detail::make_step<Scalar>(weight.emplace(*next));
          return true;
        }
      }
      return false;
    };
    const auto [descent, collapsed] =
        detail::CenterSolver<Scalar>(scanner, options_, seed, step, make_crisper).solve();

    // The last step is a prediction from the centres as reported, so that the two agree exactly.
    Model model{*weight, points.frame().leave(descent.centers), points.frame(),
                options_.noise_distance, options_.allow_missing};
    const Matrix<Scalar> centers = points.frame().enter(model.centers);
    CMWFPrediction<Scalar> last;
    std::optional<SoftPartition<Scalar>> partition;
    if (resident) {
      last = detail::assign_points(scanner, step, centers);
      partition = {std::move(last.memberships), std::move(last.labels)};
    } else {
      last.objective =
          points.to_objective(detail::update_centers(scanner, step, centers).objective);
    }
    result_.emplace(Result{std::move(model), std::move(step), std::move(last.noise), last.objective,
                           collapsed});
    this->store({std::move(partition), descent.n_iter, descent.stop_reason, seed});
  }

  CMWFOptions options_;
  WeightFn weight_;
  detail::MembershipStep<Scalar> step_;
  bool adapts_weight_ = false;
  std::optional<Result> result_;
};

}  // namespace soft_clustering
