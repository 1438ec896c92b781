// What a scan over the number of clusters takes and gives.
#pragma once

#include <optional>
#include <vector>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering {

/// The numbers of clusters to try, when the largest that is worth trying is not known.
struct ScanRange {
  Index k_min = 2;     ///< the first; at least 2
  Index k_max = 8;     ///< all up to this are tried, as far as the number of objects allows
  Index k_limit = 50;  ///< and more up to this, until the best is well inside the range
};

/// How good the fit with one K is. The silhouettes are those of one sample for all K, of 1,000
/// to 5,000 objects, without its strays.
struct ScanRow {
  Index n_clusters = 0;  ///< K
  /// For EVCLUS this is the stress, which does not compare across K: each K has its own δ.
  double objective = 0;
  double partition_coefficient = 0;               ///< see partition_coefficient()
  double partition_entropy = 0;                   ///< see partition_entropy()
  std::optional<double> xie_beni = std::nullopt;  ///< c-means only; see xie_beni()
  double silhouette = 0;                          ///< see silhouette()
  double fuzzy_silhouette = 0;                    ///< see fuzzy_silhouette()
  bool collapsed = false;                         ///< centres merged, or a cluster is empty
  /// What ranks the rows: the silhouette, plus ln(separation / 1.8) where that is above 0.
  double score = 0;
  /// EVCLUS only, and only if half of the pairs are known: how many times as often walks among near
  /// neighbours leave the best K + 1 groups as the best K. It is near 1 where K means nothing.
  std::optional<double> separation = std::nullopt;
  /// Some cluster has no object in the sample, as when it holds only a few far outliers. The
  /// silhouettes are then those of the other clusters.
  bool has_stray_cluster = false;
};

/// What scan_clusters() found.
template <class Estimator>
struct ClusterScan {
  std::vector<ScanRow> rows;  ///< in order of K; cut short if the observer cancelled
  Index recommended;  ///< the highest score, among the fits that did not collapse if there are any
  Estimator best;     ///< fitted with that K
  /// False if the objects are no more clumped than evenly spread ones. Then no K means much.
  bool has_structure = false;
  /// Whether `recommended` is the last K tried, or a first one above 2. A wider range may do
  /// better.
  bool at_edge = false;
};

}  // namespace soft_clustering
