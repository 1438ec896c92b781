// Every kind of estimator, for the tests that they share.
#pragma once

#include "soft_clustering/soft_clustering.hpp"
#include "support/helpers.hpp"

template <class Estimator>
using OptionsOf = std::remove_cvref_t<decltype(std::declval<Estimator>().options())>;

template <class Estimator>
Estimator make(Index k, Index n_threads = 0, const sc::Observer& observer = {}) {
  OptionsOf<Estimator> options{.n_clusters = k, .random_state = 1};
  options.n_threads = n_threads;
  options.observer = observer;
  return Estimator(options);
}

template <class Scalar>
MatrixXd memberships_of(const sc::BaseSoftClusterer<Scalar>& fitted) {
  return fitted.memberships().template cast<double>();
}

using Estimators =
    std::tuple<sc::EVCLUS<double>, sc::EVCLUS<float>, sc::CMWFFuzzyCMeans<>,
               sc::CMWFFuzzyCMeans<sc::weights::G1, float>, sc::CMWFFuzzyCMeans<sc::weights::G4>,
               sc::CMWFFuzzyCMeans<sc::weights::G6, float>>;
