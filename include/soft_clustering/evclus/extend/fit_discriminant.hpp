#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/core/random.hpp"
#include "soft_clustering/credal/focal_sets.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/dissimilarity/typicality.hpp"
#include "soft_clustering/evclus/extend/discriminant.hpp"
#include "soft_clustering/partition/gaussian_mixture.hpp"
#include "soft_clustering/points/points.hpp"

namespace soft_clustering::detail {

/// anchors x n: the dissimilarities. An unknown one is the mean of the object's others.
inline Eigen::MatrixXd to_anchors(const Objects& objects, const Objects& anchors,
                                  const Threads& threads) {
  Eigen::MatrixXd all(anchors.size(), objects.size());
  const auto copy = [&](Index i, const double* d, Index step) {
    for (Index a = 0; a < all.rows(); ++a) all(a, i) = d[a * step];
    fill_with_mean(column(all, i));
  };
  scan_strips_or_rows(
      objects, anchors, threads,
      [&](Index /*task*/, Index row, PanelSpan<double> strip) {
        for (Index i = row; i < std::min(objects.size(), row + Objects::height); ++i)
          copy(i, strip.data + (i - row), Objects::height);
      },
      [&](Index i, PanelSpan<double> row) { copy(i, row.data, 1); });
  return all;
}

/// d becomes (d / unit)², up to a bound that keeps sums of its squares finite.
inline void square_in_units(std::span<double> dissimilarities, double unit) {
  constexpr double farthest = 1e50;
  for (double& d : dissimilarities) d = std::pow(std::min(d / unit, farthest), 2);
}

/// From the references' masses and their typicality. Outliers have no part in it.
inline Discriminant fit_discriminant(const Objects& references, const Eigen::MatrixXd& masses,
                                     Index k, std::vector<double> weights, const Threads& threads) {
  constexpr Index most_anchors = 128,
                  rows_per_anchor = 8;  // so that their covariance can be learnt
  constexpr double shrinkage = 1e-3;    // with few features, the squares depend on one another
  const Index n = references.size();
  for (double& weight : weights) weight = weight < outlier_threshold ? 0 : weight;
  std::vector<Index> usual = all_indices(n);
  std::erase_if(usual, [&](Index i) { return weights[i] == 0; });
  Index count = std::min<Index>(most_anchors, std::ssize(usual) / rows_per_anchor);
  if (references.is_euclidean()) count = std::min(count, 2 * references.features().dims() + 2);
  if (count < 2) return {};
  Discriminant found{taken(usual, Random(0).spread_sample(std::ssize(usual), count))};
  Eigen::MatrixXd points = to_anchors(references, *references.part(found.anchors), threads);
  Eigen::MatrixXd among = take_columns(points, found.anchors);
  found.unit = select_quantile(entries(among), 0.5);
  if (found.unit == 0) return {};
  square_in_units(entries(points), found.unit);
  // Without their mean, the squares hold no term in |x|².
  const auto centre = [](std::span<double> x) {
    const double mean = sum(x) / static_cast<double>(x.size());
    for (double& value : x) value -= mean;
  };
  for (Index i = 0; i < n; ++i) centre(column(points, i));
  const ClusterMoments moments(points, weights, chances_from(masses, k, trace_of_mass), false);
  if (sum(moments.sizes) == 0) return {};
  Eigen::MatrixXd covariance = moments.pooled;
  multiply(entries(covariance), 1 / sum(moments.sizes));
  const Eigen::MatrixXd w = whitening(shrunk(std::move(covariance), shrinkage));
  found.coefficients = Eigen::MatrixXd::Zero(count, k);
  for (Index c = 0; c < k; ++c) {
    const std::span<double> own = column(found.coefficients, c);  // Σ⁻¹ μ = W Wᵀ μ
    for (Index a = 0; a < count; ++a)
      add_scaled(own, dot(column(w, a), column(moments.means, c)), column(w, a));
    centre(own);
    found.offsets.push_back(std::log(moments.sizes[c] + least_variance) -
                            dot(own, column(moments.means, c)) / 2);
  }
  const Panels<double> logs =
      product(Panels<double>(transposed(points)).span(), found.coefficients, threads);
  found.chances = SparseRows(k);
  for (Index row = 0; row < n; row += Objects::height)
    add_softmax(logs.span().panels(row / Objects::height, 1), 1, found.offsets,
                std::min(Objects::height, n - row), found.chances);
  return found;
}

}  // namespace soft_clustering::detail
