#pragma once

#include <cstdint>
#include <optional>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/core/source.hpp"

namespace soft_clustering {

struct CMWFOptions {
  Index n_clusters = 3;

  /// For each run.
  Index max_iter = 300;

  /// Independent starts. Each is also improved by moving single centres, and on large inputs all
  /// of that happens on a sample.
  Index n_init = 2;

  /// A run ends when the objective falls by less than this fraction. 0 runs all of max_iter.
  double tol = 1e-8;

  /// If unset, each fit draws a seed and reports it as seed().
  std::optional<std::uint64_t> random_state = std::nullopt;

  /// K x d. If set, there is one run, from exactly there, and the clusters keep this order.
  std::optional<Eigen::MatrixXd> init_centers = std::nullopt;

  /// If set, a noise cluster lies at this distance from every point, and takes the outliers.
  std::optional<double> noise_distance = std::nullopt;

  /// Whether NaN marks a missing cell. Otherwise it is an error.
  bool allow_missing = false;

  /// 0 is OpenMP's default. The result does not depend on it.
  Index n_threads = 0;

  Observer observer = {};
};

namespace detail {

inline void check_options(const CMWFOptions& options) {
  check_common_options(options);
  if (options.noise_distance) require_above("noise_distance", *options.noise_distance, 0);
  if (!options.init_centers) return;
  const Eigen::MatrixXd& centers = *options.init_centers;
  if (centers.rows() != options.n_clusters) {
    refuse("init_centers has ", centers.rows(), " rows, but n_clusters is ", options.n_clusters);
  }
  require_finite("init_centers", centers);
}

template <class Scalar>
void check_input(const MatrixSource<Scalar>& X, const Eigen::VectorXd& weights,
                 const CMWFOptions& options) {
  const RowRange range(X);
  const Collective& ranks = X.collective();
  const bool weighted = ranks.total(static_cast<double>(weights.size())) > 0;
  ranks.together([&] {
    require_enough_objects(range.total, options.n_clusters);
    if (options.init_centers && options.init_centers->cols() != range.cols) {
      refuse("init_centers has ", options.init_centers->cols(), " columns, but the input has ",
             range.cols);
    }
    if (weighted && weights.size() != X.rows()) {
      refuse("there are ", weights.size(), " sample weights for ", X.rows(), " rows");
    }
    for (Index i = 0; i < weights.size(); ++i) {
      if (!is_finite(weights[i]) || weights[i] < 0) {
        refuse("the sample weight of row ", i, " is ", weights[i],
               ", but must be at least 0 and finite");
      }
    }
  });
  if (weighted && ranks.total(weights.sum()) == 0) refuse("all sample weights are 0");
}

}  // namespace detail
}  // namespace soft_clustering
