#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/evclus/objective/pair_graph.hpp"

namespace soft_clustering::detail {

/// Scales to length 1, unless all are 0.
inline void normalise(std::span<double> x) {
  if (const double square = squared_norm(x); square > 0) multiply(x, 1 / std::sqrt(square));
}

/// dims x n, with unit columns: each object's place among the leading eigenvectors of
/// I / 2 + D^(-1/2) A D^(-1/2), by subspace iteration. The affinity A falls to 5% at d0.
inline Eigen::MatrixXd spectral_places(const PairGraph& graph, double d0, Index dims,
                                       const Threads& threads, Random& random) {
  std::vector<double> affinity = graph.scaled(Scale(Scaling::gaussian(d0), 0));
  for (double& value : affinity) value = 1 - value;
  std::vector<double> damping(graph.n);
  for (Index i = 0; i < graph.n; ++i)
    damping[i] = sum(Values(affinity).subspan(graph.first[i], graph.degree(i)));
  // Without the floor, a few isolated objects would take an eigenvector for themselves.
  constexpr double share_of_mean = 0.2;
  const double floor = share_of_mean * sum(damping) / static_cast<double>(graph.n) + 1e-300;
  for (double& degree : damping) degree = 1 / std::sqrt(degree + floor);

  Eigen::MatrixXd basis(graph.n, dims);
  for (double& entry : entries(basis)) entry = random.uniform() - 0.5;
  const simd::PaddedRows damped(graph.n, dims), sums(graph.n, dims);
  constexpr int rounds = 30;  // among random partners the gap is wide, and a start needs few digits
  for (int round = 0; round < rounds; ++round) {
    threads.for_each(graph.n, 2.0 * dims, [&](Index i) {
      for (Index k = 0; k < dims; ++k) damped.row(i)[k] = damping[i] * basis(i, k);
    });
    threads.for_each(graph.n, 1.0 * affinity.size() / graph.n * damped.width(), [&](Index i) {
      simd::dispatch_with_subnormals<simd::SumRows>(graph.partners(i, damped),
                                                    &affinity[graph.first[i]], sums.row(i));
      for (Index k = 0; k < dims; ++k) basis(i, k) = basis(i, k) / 2 + damping[i] * sums.row(i)[k];
    });
    for (Index k = 0; k < dims; ++k) {
      for (Index j = 0; j < k; ++j)
        add_scaled(column(basis, k), -dot(column(basis, j), column(basis, k)), column(basis, j));
      normalise(column(basis, k));
    }
  }
  Eigen::MatrixXd places = transposed(basis);
  for (Index i = 0; i < graph.n; ++i) normalise(column(places, i));
  return places;
}

}  // namespace soft_clustering::detail
