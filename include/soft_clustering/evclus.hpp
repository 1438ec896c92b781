#pragma once

#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "soft_clustering/core/base.hpp"
#include "soft_clustering/evclus/fitter.hpp"
#include "soft_clustering/evclus/shepard.hpp"

namespace soft_clustering {

/// Evidential clustering (Denœux and Masson 2004): gives each object a mass function over sets of
/// clusters, such that the conflict between two objects matches their dissimilarity.
///
///     EVCLUS ev({.n_clusters = 3});
///     ev.fit(X).masses();  // n x (K + 1): the singletons, then Ω
///     ev.ignorance();      // how much each object says "I do not know"
template <class Scalar = double, ConflictPolicy Conflict = ClosedFormConflict,
          GradientPolicy<Conflict> Gradient = AnalyticGradient>
class EVCLUS : public BaseSoftClusterer<Scalar> {
  using Base = BaseSoftClusterer<Scalar>;
  using Fitter = detail::Fitter<Conflict, Gradient>;

 public:
  explicit EVCLUS(EVCLUSOptions options = {})
      : Base(options.n_clusters), options_(std::move(options)) {
    detail::check_options(options_);
  }

  EVCLUS& fit(const MatrixInput auto& X) & {
    detail::with_source<double>(
        X, [&](const MatrixSource<double>& source) { run(source, source.collective()); });
    return *this;
  }
  EVCLUS& fit(const PairList& pairs) & {
    run(pairs, Collective::alone());
    return *this;
  }
  EVCLUS fit(const MatrixInput auto& X) && { return std::move(fit(X)); }
  EVCLUS fit(const PairList& pairs) && { return std::move(fit(pairs)); }

  const CredalPartition<Scalar>& partition() const& { return result().partition; }
  CredalPartition<Scalar> partition() const&& { return result().partition; }

  /// n x focal sets: the K singletons, Ω, and then any others.
  const Matrix<Scalar>& masses() const& { return partition().masses(); }
  Matrix<Scalar> masses() const&& { return partition().masses(); }

  /// The pignistic probabilities, which are the memberships.
  const Matrix<Scalar>& betp() const& { return this->memberships(); }
  Matrix<Scalar> betp() const&& { return this->memberships(); }

  /// n: the mass on Ω.
  const Vector<Scalar>& ignorance() const& { return result().ignorance; }
  Vector<Scalar> ignorance() const&& { return result().ignorance; }

  const EVCLUSModel& model() const& { return result().model; }
  EVCLUSModel model() const&& { return result().model; }

  double stress() const { return result().stress; }

  /// True after a fit on landmarks, whose stress is over the pairs with a landmark.
  bool stress_is_estimate() const { return result().estimated; }

  /// What the fit used; never automatic.
  Scaling scaling() const { return model().scaling; }

  const EVCLUSOptions& options() const { return options_; }

  /// Masses for new objects, with the fitted ones held fixed. X is features after a fit on
  /// features, and otherwise as for extend_dissimilarities.
  CredalPartition<Scalar> extend(const MatrixInput auto& X) const {
    return model().template extend<Scalar, Conflict>(X, options_.n_threads);
  }

  /// D holds the dissimilarities from each new object (rows) to each fitted one (columns).
  CredalPartition<Scalar> extend_dissimilarities(const MatrixInput auto& D) const {
    return model().template extend_as<Scalar, Conflict>(D, Metric::precomputed, options_.n_threads);
  }

  /// The points of a Shepard diagram: about `most` known pairs of the input that was fitted.
  std::vector<ShepardPoint> shepard(const MatrixInput auto& X, Index most = 5000) const {
    return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
      return shepard(detail::sample_pairs(source, options_, most), most);
    });
  }
  std::vector<ShepardPoint> shepard(const PairList& pairs, Index most = 5000) const {
    return detail::shepard_points(pairs, partition(), {scaling(), model().max_dissimilarity}, most);
  }

 protected:
  void fit_source(const MatrixSource<Scalar>& X) override { fit(X); }

  SoftPartition<Scalar> predict_source(const MatrixSource<Scalar>& /*X*/) const override {
    throw std::logic_error("EVCLUS is transductive and cannot predict; use extend for new objects");
  }

 private:
  struct Result {
    CredalPartition<Scalar> partition;
    Vector<Scalar> ignorance;
    EVCLUSModel model;
    double stress;
    bool estimated;
  };

  const Result& result() const { return Base::fitted(result_); }

  template <class Input>
  void run(const Input& input, const Collective& ranks) {
    const std::uint64_t seed = ranks.agree_on_seed(options_.random_state);
    auto [found, model, estimated] = Fitter(options_, seed).fit(input);
    CredalPartition<Scalar> credal(detail::converted<Scalar>(std::move(found.masses)),
                                   options_.n_clusters, options_.focal_sets);
    SoftPartition<Scalar> soft{credal.pignistic()};
    soft.labels = detail::row_argmax(soft.memberships);
    Vector<Scalar> ignorance = credal.ignorance();
    result_ =
        Result{std::move(credal), std::move(ignorance), std::move(model), found.stress, estimated};
    this->store({std::move(soft), found.n_iter, found.stop_reason, seed});
  }

  EVCLUSOptions options_;
  std::optional<Result> result_;
};

}  // namespace soft_clustering
