#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <utility>

#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/core/source.hpp"

namespace soft_clustering {

/// How much each of n objects belongs to each of K clusters.
template <class Scalar>
struct SoftPartition {
  Matrix<Scalar> memberships{};  ///< n x K; each row sums to 1
  Labels labels{};               ///< the arg-max of each row, the lowest on a tie
};

/// What both estimators offer. A fit that throws leaves the previous fit as it was. Called on a
/// temporary estimator, the accessors return values, so nothing dangles. Before a fit they throw
/// std::logic_error.
/// @tparam Scalar float or double: the type of the results.
template <class Scalar>
class BaseSoftClusterer {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                "Scalar must be float or double");

 public:
  virtual ~BaseSoftClusterer() = default;

  /// Clusters the n rows of X, and keeps no reference to it.
  /// @throws std::invalid_argument if X is empty, has fewer rows than clusters, or has a bad value.
  BaseSoftClusterer& fit(const MatrixInput auto& X) {
    detail::with_source<double>(X,
                                [&](const MatrixSource<double>& source) { fit_doubles(source); });
    return *this;
  }

  /// n x K; each row sums to 1.
  const Matrix<Scalar>& memberships() const& { return partition().memberships; }
  /// The same by value, from a temporary estimator.
  Matrix<Scalar> memberships() const&& { return partition().memberships; }

  /// n: the cluster of each row's largest membership, the lowest on a tie.
  const Labels& labels() const& { return partition().labels; }
  /// The same by value, from a temporary estimator.
  Labels labels() const&& { return partition().labels; }

  /// A copy of labels().
  Labels predict() const { return labels(); }

  /// A copy of memberships().
  Matrix<Scalar> predict_proba() const { return memberships(); }

  /// The labels of new rows. It throws as predict_proba(X) does.
  Labels predict(const MatrixInput auto& X) const { return assign(X).labels; }

  /// The memberships of new rows, m x K.
  /// @throws std::invalid_argument if X has other columns than the fit had, or a bad value.
  /// @throws std::logic_error for EVCLUS, which places new objects with `extend`.
  Matrix<Scalar> predict_proba(const MatrixInput auto& X) const { return assign(X).memberships; }

  /// K.
  Index n_clusters() const { return n_clusters_; }

  /// The iterations of the run that was kept.
  Index n_iter() const { return outcome().n_iter; }

  /// Why that run ended.
  StopReason stop_reason() const { return outcome().stop_reason; }

  /// Whether it ended because the objective had stopped falling.
  bool converged() const { return stop_reason() == StopReason::converged; }

  /// Passing it as `random_state` repeats the fit.
  std::uint64_t seed() const { return outcome().seed; }

 protected:
  struct Outcome {
    std::optional<SoftPartition<Scalar>> partition;  // none after a fit in blocks
    Index n_iter;
    StopReason stop_reason;
    std::uint64_t seed;
  };

  explicit BaseSoftClusterer(Index n_clusters) : n_clusters_(n_clusters) {}
  BaseSoftClusterer(const BaseSoftClusterer&) = default;
  BaseSoftClusterer(BaseSoftClusterer&&) noexcept = default;
  BaseSoftClusterer& operator=(const BaseSoftClusterer&) = default;
  BaseSoftClusterer& operator=(BaseSoftClusterer&&) noexcept = default;

  virtual void fit_source(const MatrixSource<Scalar>& X) = 0;

  /// Every input can be read as double without loss. An estimator that works in double takes it so.
  virtual void fit_doubles(const MatrixSource<double>& X) {
    detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) { fit_source(source); });
  }

  virtual SoftPartition<Scalar> predict_source(const MatrixSource<Scalar>& X) const = 0;

  void store(Outcome&& outcome) noexcept { outcome_ = std::move(outcome); }

  template <class Result>
  static const Result& fitted(const std::optional<Result>& result) {
    if (!result) throw std::logic_error("the estimator is not fitted: call fit first");
    return *result;
  }

 private:
  const Outcome& outcome() const { return fitted(outcome_); }

  const SoftPartition<Scalar>& partition() const {
    if (!outcome().partition) {
      throw std::logic_error("fit_in_blocks keeps no memberships: call predict_in_blocks");
    }
    return *outcome().partition;
  }

  SoftPartition<Scalar> assign(const MatrixInput auto& X) const {
    return detail::with_source<Scalar>(
        X, [&](const MatrixSource<Scalar>& source) { return predict_source(source); });
  }

  Index n_clusters_;
  std::optional<Outcome> outcome_;
};

}  // namespace soft_clustering
