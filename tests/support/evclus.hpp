// What the tests of EVCLUS share.
#pragma once

#include "soft_clustering/evclus.hpp"
#include "soft_clustering/evclus/fit.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "support/helpers.hpp"

inline Dataset triangle_of(const std::vector<Index>& sizes, double sd, std::uint64_t seed) {
  Random random(seed);
  return datasets::blobs(MatrixXd{{0, 0}, {6, 0}, {3, 5}}, sizes, sd, random);
}

inline MatrixXd with_point(const MatrixXd& x, double a, double b) {
  return (MatrixXd(x.rows() + 1, 2) << x, a, b).finished();
}

inline sc::EVCLUSOptions precomputed(Index k = 3) {
  return {.n_clusters = k, .metric = sc::Metric::precomputed, .random_state = 0};
}

/// Objects past the last true label do not count.
inline double ari_of(const sc::Labels& found, const Dataset& data) {
  return sc::adjusted_rand_index(found.head(data.labels.size()), data.labels);
}

/// The δ that a fit of all objects had.
template <class Fitted>
MatrixXd delta_of(const Fitted& ev, const MatrixXd& d) {
  if (ev.scaling().is_formula()) return oracle::scaled(d, ev.scaling());
  const MatrixXd z = dense(ev.model().delta.factors);
  return (z * column(ev.model().delta.weights).col(0).asDiagonal())
      .eval()
      .lazyProduct(z.transpose());
}

template <class Fitted>
double true_stress(const Fitted& ev, const MatrixXd& d) {
  return oracle::stress(ev.masses(), ev.partition().focal_sets(), delta_of(ev, d));
}
