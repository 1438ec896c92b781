#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "soft_clustering/core/base.hpp"
#include "soft_clustering/evclus/clusters.hpp"
#include "soft_clustering/evclus/extender.hpp"
#include "soft_clustering/evclus/result.hpp"
#include "soft_clustering/evclus/shepard.hpp"

#ifndef SOFT_CLUSTERING_COMPILED
#include "soft_clustering/evclus/engine.hpp"
#endif

namespace soft_clustering {

/// Evidential clustering: gives each object a mass function over sets of clusters, such that the
/// conflict between two objects matches their scaled dissimilarity δ. The stress and its optimiser
/// are those of Denœux and Masson (2004). The default δ, the consensus of an ensemble, is ours;
/// their method is `EVCLUS({.n_clusters = 3, .scaling = Scaling::max()})`.
///
///     EVCLUS ev({.n_clusters = 3});
///     ev.fit(X).masses();  // n x (K + 1): the singletons, then Ω
///     ev.ignorance();      // how much each object says "I do not know"
///
/// Before a fit the accessors throw std::logic_error.
/// @tparam Scalar float or double: the type of the results. The work is the same for both.
/// @tparam Conflict how focal sets contradict each other.
/// @tparam Gradient the objective and its gradient.
template <class Scalar = double, ConflictPolicy Conflict = ClosedFormConflict,
          GradientPolicy<Conflict> Gradient = AnalyticGradient>
class EVCLUS : public BaseSoftClusterer<Scalar> {
  using Base = BaseSoftClusterer<Scalar>;

 public:
  /// Keeps the options and the gradient policy.
  /// @throws std::invalid_argument for an option that is out of its range.
  explicit EVCLUS(EVCLUSOptions options = {}, Gradient gradient = {})
      : Base(options.n_clusters), options_(std::move(options)), gradient_(std::move(gradient)) {
    detail::check_options(options_);
  }

  /// Clusters n objects. X is n x d features, the n x n dissimilarities under Metric::precomputed,
  /// or what pairwise() or condensed() return. No reference to it is kept. Sparse features cost
  /// time and memory by their entries. Sparse dissimilarities are a graph of near neighbours, which
  /// need not be symmetric: an absent pair is far, and a stored 0 is a copy.
  /// @throws std::invalid_argument if such a graph is a random sample of the pairs, if X is empty,
  /// has fewer rows than clusters or a bad value, or if a link names no object of it or contradicts
  /// the others (ContradictoryLinks).
  /// @throws std::length_error if Coverage::dense would need more memory than there is.
  EVCLUS& fit(const MatrixInput auto& X) & {
    detail::with_source<double>(X, [&](const MatrixSource<double>& source) { fit_input(source); });
    return *this;
  }

  /// The same for a list of the known pairs. One that has only near neighbours is refused.
  EVCLUS& fit(const PairList& pairs) & {
    fit_input(pairs);
    return *this;
  }

  /// The consensus of the caller's own clusterings; see partitions(). Such a fit cannot `extend`.
  EVCLUS& fit(const Partitions& list) & {
    fit_input(list);
    return *this;
  }

  /// The same by value, from a temporary estimator.
  EVCLUS fit(const Partitions& list) && { return std::move(fit(list)); }

  /// The same by value, from a temporary estimator.
  EVCLUS fit(const MatrixInput auto& X) && { return std::move(fit(X)); }
  /// The same by value, from a temporary estimator.
  EVCLUS fit(const PairList& pairs) && { return std::move(fit(pairs)); }

  /// For the library: fits any input that the engine takes, such as the one that a scan shares.
  void fit_input(auto& input) {
    const Index k = options_.n_clusters;
    const auto make_optimiser = [&](const FocalSets& sets) {
      return std::make_unique<detail::PolicyOptimiser<Conflict, Gradient>>(k, sets, gradient_);
    };
    auto [run, model, estimated, typicality, typical, seed, ranks, first_row] =
        detail::fit_evclus(input, options_, make_optimiser);
    const detail::Links links{options_.must_link, options_.cannot_link};
    CredalPartition<Scalar> credal(detail::converted<Scalar>(std::move(run.masses)),
                                   detail::FocalFamily::make<Conflict>(k, model.focal_sets),
                                   typicality);
    SoftPartition<Scalar> soft{credal.pignistic()};
    soft.labels = detail::row_argmax(soft.memberships);
    Vector<Scalar> ignorance = credal.ignorance();
    result_ = Result{std::move(credal),
                     std::move(ignorance),
                     EVCLUSExtender<Scalar, Conflict>(std::move(model)),
                     std::move(typical),
                     run.objective,
                     estimated,
                     detail::has_empty_cluster(soft.labels, k, *ranks),
                     detail::count_broken(links, soft.labels, first_row, *ranks)};
    this->store({std::move(soft), run.n_iter, run.stop_reason, seed});
  }

  /// The masses, and all that follows from them.
  const CredalPartition<Scalar>& partition() const& { return result().partition; }
  /// The same by value, from a temporary estimator.
  CredalPartition<Scalar> partition() const&& { return result().partition; }

  /// n x focal sets: the K singletons, Ω, and then any others.
  const Matrix<Scalar>& masses() const& { return partition().masses(); }
  /// The same by value, from a temporary estimator.
  Matrix<Scalar> masses() const&& { return partition().masses(); }

  /// n x K: the pignistic probabilities, which are the memberships.
  const Matrix<Scalar>& betp() const& { return this->memberships(); }
  /// The same by value, from a temporary estimator.
  Matrix<Scalar> betp() const&& { return this->memberships(); }

  /// n: the mass on Ω.
  const Vector<Scalar>& ignorance() const& { return result().ignorance; }
  /// The same by value, from a temporary estimator.
  Vector<Scalar> ignorance() const&& { return result().ignorance; }

  /// All that `extend` needs.
  const EVCLUSModel& model() const& { return result().extender.model(); }
  /// The same by value, from a temporary estimator.
  EVCLUSModel model() const&& { return result().extender.model(); }

  /// The same model as `extend` uses it, set up once. It is shared, and may outlive the estimator.
  EVCLUSExtender<Scalar, Conflict> extender() const { return result().extender; }

  /// Σ (κ - δ)² / Σ δ², without the cost of any links. It compares only under the same δ.
  double stress() const { return result().stress; }

  /// True after a fit on landmarks, whose stress is over some of the pairs.
  bool stress_is_estimate() const { return result().estimated; }

  /// What the fit used; never automatic.
  Scaling scaling() const { return model().scaling; }

  /// Whether some cluster is the label of no object.
  bool collapsed() const { return result().collapsed; }

  /// n: from 1 amid a cluster to 0 far from all. New objects have it too, in what `extend` returns.
  Vector<Scalar> typicality() const { return partition().typicality(); }

  /// The rows, ascending, whose typicality is below 1/2. Under an ensemble most of their mass is on
  /// Ω, or on ∅ if that is a focal set. Each keeps its likeliest cluster as its label.
  std::vector<Index> outliers() const { return partition().outliers(); }

  /// How many of the must-links and cannot-links the labels break.
  Index n_broken_links() const { return result().n_broken_links; }

  /// For each cluster, the rows of up to `count` objects, the most typical first: those with the
  /// least mean dissimilarity to its other objects, over their mass on it. They are landmarks after
  /// a fit on those.
  /// @throws std::invalid_argument if `count` is negative.
  std::vector<std::vector<Index>> representatives(Index count = 1) const {
    detail::require_at_least("the number of representatives", count, 0);
    std::vector<std::vector<Index>> first;
    for (const std::vector<Index>& ranked : result().typical)
      first.emplace_back(ranked.begin(),
                         ranked.begin() + std::min<Index>(count, std::ssize(ranked)));
    return first;
  }

  /// As they were given.
  const EVCLUSOptions& options() const { return options_; }

  /// The gradient policy.
  const Gradient& gradient() const { return gradient_; }

  /// Masses for new objects, with the fitted ones held fixed. X is features after a fit on
  /// features, and otherwise as for extend_dissimilarities.
  /// @throws std::invalid_argument if X has other columns than the fit had, or a bad value.
  CredalPartition<Scalar> extend(const MatrixInput auto& X) const {
    return result().extender.extend(X, options_.n_threads);
  }

  /// D holds the dissimilarities from each new object (rows) to each fitted one (columns). After a
  /// fit on a graph it may be sparse, with only the neighbours.
  /// @throws std::invalid_argument if it has another number of columns, or a bad value.
  CredalPartition<Scalar> extend_dissimilarities(const MatrixInput auto& D) const {
    return result().extender.extend_dissimilarities(D, options_.n_threads);
  }

  /// The points of a Shepard diagram: about `most` known pairs of the input that was fitted.
  /// @throws std::invalid_argument if X has another number of objects.
  std::vector<ShepardPoint> shepard(const MatrixInput auto& X, Index most = 5000) const {
    return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
      return shepard(detail::sample_pairs(source, model(), most, options_.n_threads), most);
    });
  }

  /// The same for a list of pairs.
  std::vector<ShepardPoint> shepard(const PairList& pairs, Index most = 5000) const {
    return detail::shepard_points(pairs, partition(), model(), most);
  }

 protected:
  void fit_source(const MatrixSource<Scalar>& X) override { fit(X); }
  void fit_doubles(const MatrixSource<double>& X) override { fit(X); }

  SoftPartition<Scalar> predict_source(const MatrixSource<Scalar>& /*X*/) const override {
    throw std::logic_error("EVCLUS is transductive and cannot predict; use extend for new objects");
  }

 private:
  struct Result {
    CredalPartition<Scalar> partition;
    Vector<Scalar> ignorance;
    EVCLUSExtender<Scalar, Conflict> extender;
    std::vector<std::vector<Index>> typical;
    double stress;
    bool estimated, collapsed;
    Index n_broken_links;
  };

  const Result& result() const { return Base::fitted(result_); }

  EVCLUSOptions options_;
  Gradient gradient_;
  std::optional<Result> result_;
};

}  // namespace soft_clustering
