#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include "sections.hpp"
#include "soft_clustering/dissimilarity/census.hpp"
#include "soft_clustering/evclus/objective/dense_stress.hpp"

namespace benchmarks {

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The best time in seconds of at least `runs` runs, and of as many as fit in `budget` seconds.
inline double seconds(const std::function<void()>& work, int runs = 3, double budget = 0.2) {
  double best = 1e300;
  const double begin = now();
  for (int run = 0; run < runs || now() - begin < budget; ++run) {
    const double start = now();
    work();
    best = std::min(best, now() - start);
  }
  return best;
}

/// The mean over the best five iterations in a row of a c-means fit from `start`.
/// `fit` takes the options.
inline double seconds_per_iteration(const MatrixXd& start, Index iterations,
                                    const std::function<void(const sc::CMWFOptions&)>& fit) {
  std::vector<double> times;
  const auto record = [&](const sc::Progress&) {
    times.push_back(now());
    return true;
  };
  fit({.n_clusters = start.rows(),
       .max_iter = iterations,
       .tol = 0,
       .init_centers = start,
       .observer = record});
  double best = 1e300;
  for (std::size_t t = 5; t < times.size(); ++t)
    best = std::min(best, (times[t] - times[t - 5]) / 5);
  return best;
}

/// K rows, moved a little so that no centre lies on a point.
inline MatrixXd start_for(const MatrixXd& x, Index k) {
  return sc::detail::take_rows(x, Random(1).spread_sample(x.rows(), k)).array() + 0.01;
}

/// The most that this process has had in memory. Linux counts it in KiB.
inline double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

/// One evaluation of the EVCLUS stress and its gradient, at masses that all differ from the last.
inline double seconds_per_evaluation(const MatrixXd& x, Index k) {
  using namespace sc::detail;
  const Threads threads;
  const FeatureObjects objects(x, {sc::Metric::euclidean, false, threads});
  DenseStress stress(objects, Scale(sc::Scaling::max(), take_census(objects, threads).largest),
                     threads);
  const sc::ClosedFormConflict conflict(sc::FocalSets::simple().list(k));
  Random random(0);
  std::vector<MatrixXd> masses(2);
  for (MatrixXd& m : masses) m = datasets::random_masses(x.rows(), k + 1, random);
  MatrixXd gradient;
  int turn = 0;
  return seconds([&] { sc::AnalyticGradient()(stress, conflict, masses[turn ^= 1], gradient); },
                 10);
}

}  // namespace benchmarks
