// A seeded generator of clustering problems that no default was written for.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "support/datasets.hpp"

namespace benchmarks {

struct Case {
  datasets::Dataset data;  // the outliers come last, and have no label
  Eigen::Index n_clusters, n_features;
  double size_ratio, outlier_share;
};

/// K from 2 to 30, sizes up to 20:1, spreads up to 3:1, 2 to 200 features, up to 5% outliers, and
/// in a third of the cases a noisy power of the Manhattan distance, which is not a metric.
inline Case generate_case(std::uint64_t seed) {
  using namespace datasets;
  Random random(seed);
  const auto log_uniform = [&](double low, double high) {
    return low * std::pow(high / low, random.uniform());
  };
  const auto k = static_cast<Index>(log_uniform(2, 31));
  const auto d = static_cast<Index>(log_uniform(2, 201));
  const double size_ratio = log_uniform(1, 20);
  const double spread_ratio = log_uniform(1, 3);
  const double outlier_share = random.uniform() < 0.5 ? 0 : 0.05 * random.uniform();
  const double gap = log_uniform(3.5, 8) * std::pow(static_cast<double>(d) / 2, 0.15);
  const double mean_size = log_uniform(30, 120);

  std::vector<Index> sizes(k);
  for (Index c = 0; c < k; ++c) {
    const double share =
        std::pow(size_ratio, static_cast<double>(c) / static_cast<double>(k - 1) - 0.5);
    sizes[c] = static_cast<Index>(mean_size * share);
  }
  const MatrixXd centers = spaced_centers(k, d, gap, random);
  Dataset data = blobs(MatrixXd::Zero(k, d), sizes, 1, random);
  std::vector<double> spreads(k);
  for (double& spread : spreads)
    spread = log_uniform(1 / spread_ratio, 1) * std::pow(spread_ratio, 0.25);
  const Index n = data.x.rows();
  for (Index i = 0; i < n; ++i)
    data.x.row(i) = spreads[data.labels[i]] * data.x.row(i) + centers.row(data.labels[i]);

  const auto outliers = static_cast<Index>(outlier_share * static_cast<double>(n));
  const double reach = log_uniform(2, 20) * std::sqrt(data.x.array().square().mean());
  data.x.conservativeResize(n + outliers, d);
  data.x.bottomRows(outliers) = reach * normal(outliers, d, random);

  if (random.uniform() < 1.0 / 3) {
    const double power = log_uniform(0.5, 2);
    MatrixXd square = MatrixXd::Zero(n + outliers, n + outliers);
    for (Index j = 0; j < square.cols(); ++j) {
      for (Index i = 0; i < j; ++i) {
        const double manhattan = (data.x.row(i) - data.x.row(j)).lpNorm<1>();
        square(i, j) = square(j, i) = std::pow(manhattan * (0.9 + 0.2 * random.uniform()), power);
      }
    }
    data = {square, data.labels, true};
  }
  return {data, k, d, size_ratio, outlier_share};
}

}  // namespace benchmarks
