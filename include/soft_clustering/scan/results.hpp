// What a scan over the number of clusters takes and gives.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering {

/// The numbers of clusters to try. If k_limit is no more than k_max, the range is fixed, and every
/// K in it is fitted. Otherwise only the best is.
struct ScanRange {
  Index k_min = 2;     ///< the first; at least 2
  Index k_max = 8;     ///< all up to this get a row, as far as the number of objects allows
  Index k_limit = 50;  ///< and up to this, if the objects have structure and are enough to tell
};

/// How good one K is. All but the score and its two parts describe a fit, and are NaN, empty or
/// false without one. The silhouettes are those of one sample for all K, without far outliers.
struct ScanRow {
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();  ///< without a fit

  Index n_clusters = 0;  ///< K
  /// For EVCLUS this is the stress, which does not compare across K: each K has its own δ.
  double objective = unknown;
  double partition_coefficient = unknown;         ///< see partition_coefficient()
  double partition_entropy = unknown;             ///< see partition_entropy()
  std::optional<double> xie_beni = std::nullopt;  ///< c-means only; see xie_beni()
  double silhouette = unknown;                    ///< see silhouette()
  double fuzzy_silhouette = unknown;              ///< see fuzzy_silhouette()
  bool collapsed = false;                         ///< centres merged, or a cluster is empty
  /// What ranks the rows: (1 - 1/2K) agreement + 3 H ln separation, where H is the entropy of the
  /// clusters' sizes.
  double score = 0;
  /// How many times worse the objects part into one more cluster. It is near 1 where K means
  /// nothing, and empty if there are too few distinct objects to tell. Such a row ranks last.
  std::optional<double> separation = std::nullopt;
  /// Some cluster has no object in the sample, as when it holds only a few far outliers. The
  /// silhouettes are then those of the other clusters.
  bool has_stray_cluster = false;
  double agreement = 0;    ///< the adjusted Rand index of k-means and a clustering of the graph
  bool is_fitted = false;  ///< whether the estimator was fitted with this K
};

/// What scan_clusters() found.
template <class Estimator>
struct ClusterScan {
  std::vector<ScanRow> rows;  ///< in order of K; cut short if the observer cancelled
  Index recommended;          ///< the highest score, unless its fit collapsed or served outliers
  Estimator best;             ///< fitted with that K
  /// False if the objects are no more clumped than evenly spread ones. Then no K means much.
  bool has_structure = false;
  /// Whether `recommended` is the last K tried, or a first one above 2. A wider range may do
  /// better.
  bool at_edge = false;
  std::vector<Index> runners_up{};  ///< up to three other K that score nearly as high, best first
};

}  // namespace soft_clustering
