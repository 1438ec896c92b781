#pragma once

#include <cstdint>
#include <optional>

#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/evclus/focal_sets.hpp"
#include "soft_clustering/evclus/scaling.hpp"

namespace soft_clustering {

/// Which pairs a fit uses.
enum class Coverage {
  automatic,  ///< dense up to `dense_limit` objects, and landmarks above
  dense,      ///< all pairs, in 2 n² bytes
  landmarks,  ///< fits a sample, and places each other object against it
};

inline constexpr Index dense_limit = 5000;

struct EVCLUSOptions {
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

  Scaling scaling = Scaling::automatic();

  FocalSets focal_sets = FocalSets::simple();

  /// n x focal sets. If set, there is one run, from there, and the clusters keep this order.
  std::optional<Eigen::MatrixXd> init_masses = std::nullopt;

  /// Whether NaN marks an unknown dissimilarity or a missing cell. Otherwise it is an error.
  bool allow_missing = false;

  Coverage coverage = Coverage::automatic;

  /// Raised to 50 for each cluster. Placing the other objects takes time in proportion.
  Index n_landmarks = 1000;

  /// 0 is OpenMP's default. The result does not depend on it.
  Index n_threads = 0;

  Observer observer = {};
};

namespace detail {

inline void check_options(const EVCLUSOptions& options) {
  check_common_options(options);
  require_at_least("n_landmarks", options.n_landmarks, 1);
  const auto n_sets = std::ssize(options.focal_sets.list(options.n_clusters));
  if (options.init_masses) check_masses("init_masses", *options.init_masses, n_sets);
}

}  // namespace detail
}  // namespace soft_clustering
