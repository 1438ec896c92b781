#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/credal/focal_sets.hpp"
#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"
#include "soft_clustering/partition/links.hpp"

namespace soft_clustering {

/// Which pairs a fit uses.
enum class Coverage {
  automatic,  ///< dense up to `dense_limit` or `walks_limit` objects, and landmarks above
  dense,      ///< all pairs; under a formula, in 2 n² bytes
  landmarks,  ///< fits a sample, and places each other object against it
};

/// Up to this many objects, Coverage::automatic fits all pairs under every scaling.
inline constexpr Index dense_limit = 5000;

/// Under an ensemble it does so up to this many, and takes this many landmarks of more.
inline constexpr Index walks_limit = 10000;

/// The settings of EVCLUS. A release only appends to them.
struct EVCLUSOptions {
  /// K, from 1 to the number of objects.
  Index n_clusters = 3;

  /// For each run: the iterations of L-BFGS and the finishing sweeps together.
  Index max_iter = 200;

  /// Runs from different starts. The lowest stress is kept.
  Index n_init = 1;

  /// A run ends when the stress falls by less than this fraction. 0 runs all of max_iter.
  double tol = 1e-6;

  /// Not used for pairwise(), condensed() or a PairList, which are always dissimilarities.
  Metric metric = Metric::euclidean;

  /// If unset, each fit draws a seed and reports it as seed().
  std::optional<std::uint64_t> random_state = std::nullopt;

  /// How dissimilarities become the conflicts to fit.
  Scaling scaling = Scaling::automatic();

  /// Which sets of clusters may carry mass.
  FocalSets focal_sets = FocalSets::simple();

  /// n x focal sets. If set, there is one run, from there, and the clusters keep this order.
  std::optional<Eigen::MatrixXd> init_masses = std::nullopt;

  /// Whether NaN marks an unknown dissimilarity or a missing cell. Otherwise it is an error.
  bool allow_missing = false;

  /// Whether all objects are fitted together.
  Coverage coverage = Coverage::automatic;

  /// Raised to 50 for each cluster. Placing the other objects takes time in proportion.
  Index n_landmarks = 1000;

  /// 0 is OpenMP's default. The result does not depend on it.
  Index n_threads = 0;

  /// Called after each iteration; it may cancel the fit.
  Observer observer = {};

  /// Pairs of objects that belong in one cluster. Under MPI they count the rows of all ranks.
  std::vector<Link> must_link = {};

  /// Pairs of objects that belong in different clusters.
  std::vector<Link> cannot_link = {};

  /// The class of each object, or -1 where it is unknown. Class c is then cluster c, and clusters
  /// without a labelled object are still found. Under MPI these are the rows of all ranks.
  Labels known_labels = {};
};

namespace detail {

inline Index landmarks_asked(const EVCLUSOptions& options) {
  constexpr Index per_cluster = 50;  // so that one of a tenth of the mean size still has five
  return std::max(options.n_landmarks, per_cluster * options.n_clusters);
}

inline void check_options(const EVCLUSOptions& options) {
  check_common_options(options);
  require_at_least("n_landmarks", options.n_landmarks, 1);
  options.focal_sets.check(options.n_clusters);
  for (Index i = 0; i < options.known_labels.size(); ++i) {
    if (const int label = options.known_labels[i]; label < -1 || label >= options.n_clusters)
      refuse("the known label of row ", i, " is ", label,
             ", but must be from 0 to n_clusters - 1 = ", options.n_clusters - 1,
             ", or -1 if it is unknown");
  }
  if (!options.init_masses) return;
  if (options.focal_sets.awaits_neighbours())
    refuse("init_masses needs focal sets that are known before the fit, not neighbouring_pairs()");
  if (options.init_masses->cols() <= options.n_clusters)
    refuse("init_masses has ", options.init_masses->cols(), " columns for ", options.n_clusters,
           " clusters and Ω");
  check_masses("init_masses", *options.init_masses,
               std::ssize(options.focal_sets.list(options.n_clusters)));
}

}  // namespace detail
}  // namespace soft_clustering
