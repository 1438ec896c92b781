#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/core/progress.hpp"
#include "soft_clustering/core/source.hpp"

namespace soft_clustering {

/// How the clusters of a fit are numbered.
enum class ClusterOrder {
  first_row,  ///< as they first appear among the rows
  centers,    ///< by the first column of their centres, then the second, and so on; lowest first
};

/// The options of CMWFFuzzyCMeans. Its constructor refuses a value that is out of range.
struct CMWFOptions {
  /// K, from 1 to the number of rows.
  Index n_clusters = 3;

  /// The most iterations of the final run.
  Index max_iter = 300;

  /// How hard to search for the start: the first try, and then more until n_init - 1 in a row have
  /// gained little. On large inputs the search runs on a sample.
  Index n_init = 2;

  /// A run ends when the objective falls by less than this fraction. 0 runs all of max_iter.
  double tol = 1e-8;

  /// If unset, each fit draws a seed and reports it as seed().
  std::optional<std::uint64_t> random_state = std::nullopt;

  /// K x d. If set, there is one run, from exactly there, and the clusters keep this order
  /// unless `order` is ClusterOrder::centers.
  std::optional<Eigen::MatrixXd> init_centers = std::nullopt;

  /// If set, a noise cluster lies at this distance from every point, and takes the outliers.
  std::optional<double> noise_distance = std::nullopt;

  /// Whether NaN marks a missing cell. Otherwise it is an error.
  bool allow_missing = false;

  /// 0 is OpenMP's default. The result does not depend on it.
  Index n_threads = 0;

  /// Called after each iteration; it may cancel the fit.
  Observer observer = {};

  /// How the clusters are numbered.
  ClusterOrder order = ClusterOrder::first_row;

  /// Whether rows far from all others are kept from moving any centre; `set_aside()` lists them. If
  /// unset they are, unless there is a weight object or a noise cluster. It cannot be true together
  /// with `init_centers` or `noise_distance`.
  std::optional<bool> set_aside_outliers = std::nullopt;
};

namespace detail {

inline void check_options(const CMWFOptions& options) {
  check_common_options(options);
  if (options.noise_distance) require_above("noise_distance", *options.noise_distance, 0);
  if (options.set_aside_outliers.value_or(false) &&
      (options.init_centers || options.noise_distance)) {
    refuse("set_aside_outliers cannot be combined with init_centers or noise_distance");
  }
  if (!options.init_centers) return;
  const Eigen::MatrixXd& centers = *options.init_centers;
  if (centers.rows() != options.n_clusters) {
    refuse("init_centers has ", centers.rows(), " rows, but n_clusters is ", options.n_clusters);
  }
  require_finite("init_centers", centers);
}

template <class Scalar>
void check_input(const MatrixSource<Scalar>& X, const RowRange& range,
                 const Eigen::VectorXd& weights, const CMWFOptions& options) {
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
  if (weighted && ranks.total(weights.sum()) == 0) refuse("all sample weights are zero");
}

/// How many rows those of all ranks stand for: one of weight 3 for three, a lighter one for itself,
/// and one of weight 0 for none.
inline double count_rows(const RowRange& range, const Eigen::VectorXd& weights) {
  double count = 0;
  for (const double weight : weights) count += weight > 0 ? std::max(weight, 1.0) : 0;
  count = range.ranks.total(count);
  return count > 0 ? count : static_cast<double>(range.total);
}

}  // namespace detail
}  // namespace soft_clustering
