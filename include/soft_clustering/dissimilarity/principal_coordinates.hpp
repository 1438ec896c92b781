// The directions in which some objects spread most, from their features or their dissimilarities.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/small_matrices.hpp"
#include "soft_clustering/dissimilarity/neighbours.hpp"
#include "soft_clustering/dissimilarity/sparse_components.hpp"
#include "soft_clustering/points/points.hpp"
#include "soft_clustering/simd/panel_products.hpp"

namespace soft_clustering::detail {

/// d x at most `most`: the leading right singular vectors of a table, by subspace iteration. Its
/// rows past the last must be 0.
inline Matrix<float> principal_axes(PanelSpan<const float> table, Index most,
                                    const Threads& threads) {
  const Index d = table.cols, count = std::min(d, most + AxesSearch::spare);
  Eigen::MatrixXd axes = Eigen::MatrixXd::Identity(d, count);
  for (Index e = 0; count < d && e < axes.size(); ++e) axes(e) = AxesSearch::start(e);
  const auto scores = [&] { return product(table, converted<float>(axes), threads); };
  for (int round = 0; count < d && round < AxesSearch::rounds; ++round) {
    axes = inner_products<float>(table, scores().span(), threads);
    orthonormalise(axes);
  }
  const Panels<float> within = scores();
  const Eigen::MatrixXd turn =
      eigenvectors(inner_products<float>(within.span(), within.span(), threads));
  const Eigen::MatrixXd first = take_columns(turn, all_indices(std::min(most, count)));
  return converted<float>(product(Panels<double>(axes).span(), first).matrix(d));
}

struct PrincipalCoordinates {
  Eigen::MatrixXd points;     // n x axes, the widest first; no axes if the objects do not spread
  double unit = 1;            // what a distance of 1 between points is as a dissimilarity
  double total_variance = 0;  // along all axes, also those that are left out
};

/// Takes from each column its weighted mean.
inline void centre_columns(PanelSpan<float> table, Values weights) {
  const Index n = std::ssize(weights);
  const double total = sum(weights);
  for (Index c = 0; c < table.cols; ++c) {
    double mean = 0;
    for (Index i = 0; i < n; ++i) mean += weights[i] * table(i, c);
    mean /= total;
    for (Index i = 0; i < n; ++i) table(i, c) -= static_cast<float>(mean);
  }
}

/// Sets the table to the features, in a unit that keeps them within float. Returns that unit.
inline double read_features(const Objects& objects, Panels<float>& table) {
  const Points<double>& points = objects.features();
  const PanelSpan<const double> x = points.upcoming(0, objects.n_panels());
  double largest = std::numeric_limits<double>::min();
  for (Index p = 0; p < x.count; ++p) {
    const auto extent = simd::dispatch<simd::MeasureExtent<double>>(
        x.column(p, 0), points.dims() * Objects::height);
    largest = std::max({largest, extent.highest, -extent.lowest});
  }
  table = Panels<float>(objects.size(), points.dims());
  table.fill(0);
  for (Index row = 0; row < objects.size(); row += Objects::height) {
    for (Index f = 0; f < points.dims(); ++f) {
      const double* from = &x(row, f);
      float* to = &table.span()(row, f);
      for (Index r = 0; r < Objects::height; ++r)
        to[r] = static_cast<float>(from[r] * (1 / largest));
    }
  }
  return largest * points.frame().unit;
}

/// Sets the table to -d² / 2 from each object to each landmark, less the row's mean, in units of
/// the largest d. An unknown d is that to a landmark close by, or else the row's mean. Returns the
/// unit.
inline double read_squares(const Objects& objects, const std::vector<Index>& landmarks,
                           const Threads& threads, Panels<float>& table) {
  constexpr Index n_stand_ins = 8;  // if half of the pairs are known, one of them nearly always is
  const auto others = objects.part(landmarks);
  const Index n = objects.size(), m = others->size();
  table = Panels<float>(n, m);
  table.fill(0);
  const Neighbours close =
      objects.allows_unknown() ? nearest(*others, *others, n_stand_ins, threads) : Neighbours(m, 1);
  std::vector<double> reach(n, std::numeric_limits<double>::min());
  const auto square = [&](Index /*task*/, Index row, PanelSpan<double> strip) {
    std::vector<double> d(m);
    for (Index i = row; i < std::min(n, row + Objects::height); ++i) {
      const auto given = [&](Index j) { return strip.column(0, j)[i - row]; };
      for (Index j = 0; j < m; ++j) {
        d[j] = given(j);
        for (const Neighbour& other : close.of(j)) d[j] = is_nan(d[j]) ? given(other.who) : d[j];
      }
      fill_with_mean(d);
      reach[i] = std::max(reach[i], largest_of(d));
      for (double& value : d) value = std::pow(value / reach[i], 2);
      const double mean = sum(d) / static_cast<double>(m);
      for (Index j = 0; j < m; ++j) table.span()(i, j) = static_cast<float>(mean - d[j]) / 2;
    }
  };
  scan_strips(objects, *others, strip_tasks(objects, *others), threads, square);
  const double unit = largest_of(reach);
  for (Index i = 0; i < n; ++i) {
    const auto factor = static_cast<float>(std::pow(reach[i] / unit, 2));
    for (Index j = 0; j < m; ++j) table.span()(i, j) *= factor;
  }
  return unit;
}

inline PrincipalCoordinates sparse_coordinates(const SparseObjects& objects, Values weights,
                                               Index most, const Threads& threads) {
  const Eigen::MatrixXd scores = sparse_components(objects, weights, most, threads);
  const auto spread = [&](Index c) { return std::sqrt(squared_norm(column(scores, c))); };
  std::vector<Index> kept = all_indices(scores.cols());
  std::erase_if(kept, [&](Index c) { return spread(c) <= AxesSearch::rounding * spread(0); });
  return {take_columns(scores, kept), objects.unit(), total_variance(objects, weights)};
}

/// Principal components of Euclidean features. Otherwise, classical scaling of some landmarks, with
/// each object placed by its dissimilarities to them (de Silva and Tenenbaum 2004). An object of
/// little weight hardly turns the axes. The objects must keep their rows.
inline PrincipalCoordinates principal_coordinates(const Objects& objects, Values weights,
                                                  Index most, const Threads& threads) {
  constexpr Index most_landmarks = 1000;  // twenty for each axis that a fit asks for
  const auto* sparse = dynamic_cast<const SparseObjects*>(&objects);
  if (sparse && sparse->metric() != Metric::manhattan)
    return sparse_coordinates(*sparse, weights, most, threads);
  const Index n = objects.size();
  const std::vector<Index> landmarks =
      objects.is_euclidean() ? std::vector<Index>() : Random(0).spread_sample(n, most_landmarks);
  Panels<float> table;
  PrincipalCoordinates found;
  found.unit = landmarks.empty() ? read_features(objects, table)
                                 : read_squares(objects, landmarks, threads, table);
  const PanelSpan<float> x = table.span();
  centre_columns(x, weights);
  std::vector<float> roots(x.count * panel_rows<float>);
  for (Index i = 0; i < n; ++i) roots[i] = static_cast<float>(std::sqrt(weights[i]));
  for (Index p = 0; p < x.count; ++p) {
    for (Index c = 0; c < x.cols; ++c) {
      for (Index r = 0; r < panel_rows<float>; ++r) {
        float& cell = x.column(p, c)[r];
        if (landmarks.empty()) found.total_variance += cell * cell / static_cast<double>(n);
        cell *= roots[p * panel_rows<float> + r];
      }
    }
  }
  const Matrix<float> axes = principal_axes(x, most, threads);
  found.points = product(x, axes, threads).matrix(n);
  std::vector<Index> kept;
  double widest = 0;
  for (Index c = 0; c < axes.cols(); ++c) {
    const std::span<double> scores = column(found.points, c);
    const double spread = std::sqrt(squared_norm(scores));
    widest = std::max(widest, spread);
    for (Index i = 0; i < n; ++i) scores[i] /= roots[i];
    double eigenvalue = landmarks.empty() ? 1 : 0;  // below 0 for an axis that no points can have
    for (Index j = 0; j < std::ssize(landmarks); ++j)
      eigenvalue += axes(j, c) * scores[landmarks[j]];
    if (spread <= AxesSearch::rounding * widest || eigenvalue <= 0) continue;
    multiply(scores, 1 / std::sqrt(eigenvalue));
    kept.push_back(c);
  }
  for (Index j = 0; j < std::ssize(landmarks); ++j)
    found.total_variance += x(landmarks[j], j) / roots[landmarks[j]] / static_cast<double>(x.cols);
  found.points = take_columns(found.points, kept);
  return found;
}

}  // namespace soft_clustering::detail
