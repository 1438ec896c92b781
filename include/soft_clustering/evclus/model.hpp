#pragma once

#include <optional>
#include <vector>

#include "soft_clustering/credal/credal_partition.hpp"
#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/evclus/extend/by_formula.hpp"
#include "soft_clustering/evclus/extend/by_walks.hpp"

namespace soft_clustering {

/// All that `extend` needs, and so all that has to be saved. New objects are placed against the
/// references: every fitted object, or after a fit on landmarks, those.
struct EVCLUSModel {
  Index n_clusters = 0;                     ///< K
  FocalSets focal_sets{};                   ///< those of the columns of `masses`
  Metric metric = Metric::precomputed;      ///< precomputed for every fit on dissimilarities
  Scaling scaling = Scaling::max();         ///< never automatic
  double max_dissimilarity = 0;             ///< what Scaling::max() divides by
  bool allow_missing = false;               ///< whether new objects may have NaN
  Index n_objects = 0;                      ///< the number that were fitted
  std::vector<Index> references{};          ///< their rows in the fit, ascending
  Eigen::MatrixXd masses{};                 ///< references x focal sets
  Eigen::MatrixXd features{};               ///< references x d; empty if precomputed
  std::optional<detail::Evidence> walks{};  ///< what Scaling::walks() found; not to be read

  /// The masses of new objects. X is what the fit took: features, or for a fit on dissimilarities,
  /// those from each new object (rows) to each fitted one (columns).
  /// @throws std::invalid_argument if X has other columns or a bad value, or as check() does.
  template <class Scalar = double, ConflictPolicy Conflict = ClosedFormConflict>
  CredalPartition<Scalar> extend(const MatrixInput auto& X, Index n_threads = 0) const {
    return extend_as<Scalar, Conflict>(X, metric, n_threads);
  }

  /// The same, with X read as `input` says: Metric::precomputed also serves a fit on features.
  template <class Scalar = double, ConflictPolicy Conflict = ClosedFormConflict>
  CredalPartition<Scalar> extend_as(const MatrixInput auto& X, Metric input,
                                    Index n_threads = 0) const {
    check();
    const Eigen::MatrixXd conflicts = Conflict(focal_sets.list(n_clusters))(masses);
    return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
      return CredalPartition<Scalar>(detail::converted<Scalar>(place_rows(
                                         source, input, conflicts, detail::Threads(n_threads))),
                                     n_clusters, focal_sets, std::type_identity<Conflict>());
    });
  }

  /// @throws std::invalid_argument if the parts of the model do not agree.
  void check() const {
    using detail::refuse;
    if (n_clusters < 1 || n_clusters >= masses.cols())
      refuse("the model's masses do not fit ", n_clusters, " clusters");
    detail::check_masses("masses", masses, std::ssize(focal_sets.list(n_clusters)));
    detail::require_at_least("max_dissimilarity", max_dissimilarity, 0);
    if (scaling == Scaling::automatic() || (scaling == Scaling::walks()) != walks.has_value())
      refuse("a model's scaling must be max, gaussian, or walks with what they found");
    if (references.empty() || masses.rows() != std::ssize(references) ||
        (metric != Metric::precomputed && features.rows() != masses.rows())) {
      refuse("the model must have a row of masses and of features for each reference");
    }
    for (const Index row : references) {
      if (row < 0 || row >= n_objects)
        refuse("reference ", row, " is not one of the ", n_objects, " objects");
    }
    if (walks) walks->check(masses.rows(), n_clusters);
  }

 private:
  Eigen::MatrixXd place_rows(const MatrixSource<double>& X, Metric input,
                             const Eigen::MatrixXd& conflicts,
                             const detail::Threads& threads) const;
};

namespace detail {

/// `known` are the model's references, and `conflicts` their W.
inline Placement place(const Objects& fresh, const Objects& known, const EVCLUSModel& model,
                       const Eigen::MatrixXd& conflicts, const Threads& threads) {
  if (!model.walks) {
    return place(fresh, known, Scale(model.scaling, model.max_dissimilarity), conflicts,
                 model.n_clusters, threads);
  }
  const WalkScale scale(model.walks->profiles, model.focal_sets.list(model.n_clusters),
                        model.masses);
  return place(fresh, known, *model.walks, scale, conflicts, threads);
}

}  // namespace detail

inline Eigen::MatrixXd EVCLUSModel::place_rows(const MatrixSource<double>& X, Metric input,
                                               const Eigen::MatrixXd& conflicts,
                                               const detail::Threads& threads) const {
  const auto against = [&](const detail::Objects& known, const detail::Objects& fresh) {
    Eigen::MatrixXd placed;
    X.collective().together(
        [&] { placed = detail::place(fresh, known, *this, conflicts, threads).masses; });
    return placed;
  };
  if (input == Metric::precomputed) {
    if (const Index cols = detail::RowRange(X).cols; cols != n_objects) {
      detail::refuse("the input has ", cols, " columns, but needs one for each of the ", n_objects,
                     " fitted objects");
    }
    return against(detail::MatrixObjects(X, allow_missing, references, false),
                   detail::MatrixObjects(X, allow_missing));
  }
  if (input != metric)
    detail::refuse("new objects must be dissimilarities, or features under the fitted metric");
  const detail::FeatureObjects::Settings settings{metric, allow_missing, threads};
  const detail::FeatureObjects known(features, settings);
  return against(known, detail::FeatureObjects(X, settings, known.frame()));
}

}  // namespace soft_clustering
