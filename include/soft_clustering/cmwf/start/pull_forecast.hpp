#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/start/shuffled.hpp"

namespace soft_clustering::detail {

/// Foretells whether hard centres would stay apart under a weight. Among many clusters, a trial run
/// under each weight would take longer than the fit.
template <class T>
class PullForecast {
 public:
  /// Centres that are pulled this much attract yet more foreign rows, and merge.
  static constexpr double collapsing = 0.25;

  /// Centres that are pulled only this much stay where they are, and settle in a few iterations.
  /// One with few rows is held less firmly, and the forecast flatters it, since each row has drawn
  /// it nearer.
  static double harmless(double rows_for_each_cluster) {
    constexpr double with_ample_rows = 0.05;
    return with_ample_rows * std::sqrt(std::min(rows_for_each_cluster / ample_rows, 1.0));
  }

  PullForecast(const BlockScanner<T>& sample, Matrix<T> centers, Random& random)
      : rows_(sample.points(), draw_rows(sample.points(), enough_rows, random), {}),
        scanner_(rows_.points(), sample.geometry(), sample.noise_distance()),
        prototypes_{std::move(centers)} {}

  /// The share of all weights g(u) that rows give to clusters other than their nearest. With many
  /// features, that is how far towards the mean one iteration pulls the centres.
  double pull(const MembershipStep<T>& step) {
    const Index tasks = scanner_.tasks(prototypes_.centers.rows());
    std::vector<double> own(tasks), all(tasks);
    scanner_.scan(prototypes_, [&](const auto& block) {
      const PanelSpan<T> weights = block.view.values;
      step(block.step);
      const T* largest = RowExtremes<T>(block, 1).values;
      own[block.task] += std::reduce(largest, largest + block.rows, 0.0);
      for (Index p = 0; p < weights.count; ++p) {
        all[block.task] += std::reduce(weights.column(p, 0), weights.column(p, weights.cols), 0.0);
      }
    });
    return sum(all) > 0 ? 1 - sum(own) / sum(all) : 0;
  }

  /// The share of the rows that are confident of their cluster.
  double confident(const MembershipStep<T>& step) {
    return confident_share(scanner_, step, prototypes_);
  }

 private:
  static constexpr Index enough_rows = 256;  // for a mean to within a tenth

  Sample<T> rows_;
  BlockScanner<T> scanner_;
  Prototypes<T> prototypes_;
};

}  // namespace soft_clustering::detail
