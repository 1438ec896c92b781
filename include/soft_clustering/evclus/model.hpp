#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/credal/credal_partition.hpp"
#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/evclus/extend/by_formula.hpp"
#include "soft_clustering/evclus/extend/by_walks.hpp"

namespace soft_clustering {

namespace detail {
template <class Conflict>
class Extender;
}  // namespace detail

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
                                    Index n_threads = 0) const {
    return detail::Extender<Conflict>(*this, input, n_threads)
        .template extend<Scalar>(X, n_threads);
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
};

namespace detail {

/// `known` are the model's references, and `conflicts` their W.
inline std::unique_ptr<Placer> make_placer(const Objects& known, const EVCLUSModel& model,
                                           const Eigen::MatrixXd& conflicts,
                                           const Threads& threads) {
  if (!model.walks) {
    return std::make_unique<FormulaPlacer>(known, Scale(model.scaling, model.max_dissimilarity),
                                           conflicts, model.n_clusters);
  }
  WalkScale scale(model.walks->profiles, model.focal_sets.list(model.n_clusters), model.masses);
  return std::make_unique<WalkPlacer>(known, *model.walks, std::move(scale), conflicts, threads);
}

/// A model that is checked and set up once, for many calls. The model must outlive it.
template <class Conflict>
class Extender {
 public:
  Extender(const EVCLUSModel& model, Metric input, Index n_threads) : model_(model), input_(input) {
    const Threads threads(n_threads);
    model.check();
    if (input == Metric::precomputed) {
      known_ =
          std::make_unique<MatrixObjects>(no_rows_, model.allow_missing, model.references, false);
    } else if (input == model.metric) {
      known_ = std::make_unique<FeatureObjects>(model.features, settings(threads));
    } else {
      refuse("new objects must be dissimilarities, or features under the fitted metric");
    }
    family_ = FocalFamily::make<Conflict>(model.n_clusters, model.focal_sets);
    placer_ = make_placer(*known_, model, family_->conflict(model.masses), threads);
  }

  template <class Scalar>
  CredalPartition<Scalar> extend(const MatrixInput auto& X, Index n_threads) const {
    return with_source<double>(X, [&](const MatrixSource<double>& source) {
      return CredalPartition<Scalar>(converted<Scalar>(masses_of(source, Threads(n_threads))),
                                     family_);
    });
  }

 private:
  FeatureObjects::Settings settings(const Threads& threads) const {
    return {input_, model_.allow_missing, threads};
  }

  Eigen::MatrixXd masses_of(const MatrixSource<double>& X, const Threads& threads) const {
    Eigen::MatrixXd masses;
    const auto place = [&](const Objects& fresh) {
      X.collective().together([&] { masses = placer_->place(fresh, threads).masses; });
    };
    if (input_ != Metric::precomputed) {
      place(FeatureObjects(X, settings(threads), known_->features().frame()));
      return masses;
    }
    if (const Index cols = RowRange(X).cols; cols != model_.n_objects) {
      refuse("the input has ", cols, " columns, but needs one for each of the ", model_.n_objects,
             " fitted objects");
    }
    place(MatrixObjects(X, model_.allow_missing));
    return masses;
  }

  const EVCLUSModel& model_;
  Metric input_;
  // Among dissimilarities the references are only column numbers, and new objects bring the rows.
  StridedSource<double> no_rows_{StridedLayout<double>{}};
  std::unique_ptr<Objects> known_;
  std::shared_ptr<const FocalFamily> family_;
  std::unique_ptr<Placer> placer_;
};

}  // namespace detail

}  // namespace soft_clustering
