#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/core/engine.hpp"
#include "soft_clustering/credal/credal_partition.hpp"
#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/dissimilarity/typicality.hpp"
#include "soft_clustering/evclus/extend/discriminant.hpp"
#include "soft_clustering/evclus/scaling/low_rank.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"

namespace soft_clustering {

/// All that `extend` needs, and so all that has to be saved. New objects are placed against the
/// references: every fitted object, or after a fit on landmarks, those.
struct EVCLUSModel {
  Index n_clusters = 0;                 ///< K
  FocalSets focal_sets{};               ///< those of the columns of `masses`
  Metric metric = Metric::precomputed;  ///< precomputed for every fit on dissimilarities
  Scaling scaling = Scaling::max();     ///< never automatic
  double max_dissimilarity = 0;         ///< what Scaling::max() divides by
  bool allow_missing = false;           ///< whether new objects may have NaN
  Index n_objects = 0;                  ///< the number that were fitted
  std::vector<Index> references{};      ///< their rows in the fit, ascending
  Eigen::MatrixXd masses{};             ///< references x focal sets
  Eigen::MatrixXd features{};           ///< references x d; empty if precomputed or sparse
  detail::LowRank delta{};  ///< δ among the references, unless a formula gives it; not to be read
  detail::Discriminant discriminant{};   ///< helps an ensemble to place new objects; not to be read
  detail::OutlierScores scores{};        ///< how typical the references are; not to be read
  detail::SparseRows sparse_features{};  ///< the features of a fit on sparse rows; not to be read

  /// The masses of new objects. X is what the fit took: features, or for a fit on dissimilarities,
  /// those from each new object (rows) to each fitted one (columns). Each call sets up
  /// anew; for many calls, make an EVCLUSExtender.
  /// @throws std::invalid_argument if X has other columns or a bad value, or as check() does.
  template <class Scalar = double, ConflictPolicy Conflict = ClosedFormConflict>
  CredalPartition<Scalar> extend(const MatrixInput auto& X, Index n_threads = 0) const {
    return extend_as<Scalar, Conflict>(X, metric, n_threads);
  }

  /// The same, with X read as `input` says: Metric::precomputed also serves a fit on features.
  template <class Scalar = double, ConflictPolicy Conflict = ClosedFormConflict>
  CredalPartition<Scalar> extend_as(const MatrixInput auto& X, Metric input,
                                    Index n_threads = 0) const;

  /// @throws std::invalid_argument if the parts of the model do not agree.
  SOFT_CLUSTERING_ENGINE void check() const;
};

namespace detail {

/// A model that is checked and set up once, for many calls. The model must outlive it.
class Extender {
 public:
  explicit Extender(std::shared_ptr<const FocalFamily> family) : family_(std::move(family)) {}
  virtual ~Extender() = default;

  template <class Scalar>
  CredalPartition<Scalar> extend(const MatrixInput auto& X, Index n_threads) const {
    return with_source<double>(X, [&](const MatrixSource<double>& source) {
      auto [masses, typicality] = place(source, n_threads);
      return CredalPartition<Scalar>(converted<Scalar>(std::move(masses)), family_, typicality);
    });
  }

 protected:
  using MassesAndTypicality = std::pair<Eigen::MatrixXd, std::vector<double>>;

 private:
  virtual MassesAndTypicality place(const MatrixSource<double>& X, Index n_threads) const = 0;

  std::shared_ptr<const FocalFamily> family_;
};

/// For a model that has been checked, and new objects that are read as `input` says.
SOFT_CLUSTERING_ENGINE std::unique_ptr<Extender> make_extender(
    const EVCLUSModel& model, const std::shared_ptr<const FocalFamily>& family, Metric input,
    Index n_threads);

template <class Conflict>
std::unique_ptr<Extender> set_up(const EVCLUSModel& model, Metric input, Index n_threads) {
  model.check();
  return make_extender(model, FocalFamily::make<Conflict>(model.n_clusters, model.focal_sets),
                       input, n_threads);
}

}  // namespace detail

template <class Scalar, ConflictPolicy Conflict>
CredalPartition<Scalar> EVCLUSModel::extend_as(const MatrixInput auto& X, Metric input,
                                               Index n_threads) const {
  return detail::set_up<Conflict>(*this, input, n_threads)->template extend<Scalar>(X, n_threads);
}

}  // namespace soft_clustering
