// The two hot loops against the machine's limits, and each weight against the classical one.
#include <cstdio>

#include "machine.hpp"

namespace benchmarks {
namespace {

/// A user's weight, with only g and g′.
struct Circle {
  double value(double u) const { return 1 - std::sqrt(1 - u * u); }
  double derivative(double u) const { return u / std::sqrt(1 - u * u); }
};

struct Variant {
  const char* name;
  std::function<void(const MatrixXd&, sc::CMWFOptions)> fit;
  double best = 1e300;
};

template <class Scalar = double, class Weight, class Geometry = sc::geometry::Euclidean>
Variant variant(const char* name, const Weight& weight, Index n_threads = 0,
                Geometry geometry = {}) {
  return {name, [=](const MatrixXd& x, sc::CMWFOptions options) {
            options.n_threads = n_threads;
            sc::CMWFFuzzyCMeans<Weight, Scalar, Geometry>(options, weight, geometry).fit(x);
          }};
}

void c_means_kernel(Index n, Index d, Index k, double multiply_adds) {
  using namespace sc::weights;
  const MatrixXd x = datasets::blobs(n, d, k, 100, 6).x;
  std::vector<Variant> variants{variant("G1(2)", G1()),
                                variant<float>("in float", G1()),
                                variant("on one thread", G1(), 1),
                                variant("G1(1.3)", G1(1.3)),
                                variant("G2", G2()),
                                variant("G3", G3()),
                                variant("G3(1.5)", G3(1.5)),
                                variant("G4", G4()),
                                variant("G5", G5()),
                                variant("G6", G6()),
                                variant("G7", G7()),
                                variant("a user's", Circle()),
                                variant("cosine", G1(), 0, sc::geometry::Cosine())};
  if (d <= 32) variants.push_back(variant("elliptic", G1(1.2), 0, sc::geometry::Elliptic()));
  for (int round = 0; round < 4; ++round) {  // in turns, so that a slow spell hits all alike
    for (Variant& v : variants) {
      v.best =
          std::min(v.best, seconds_per_iteration(start_for(x, k), 10,
                                                 [&](const auto& options) { v.fit(x, options); }));
    }
  }
  // For each point and centre: d multiply-adds for the distance, and d + 1 for the sums.
  const double arithmetic = static_cast<double>(n * k * (2 * d + 1)) / multiply_adds;
  const double reading = seconds_to_read(8.0 * n * d);
  const double classical = variants[0].best;
  std::printf(
      "\nC-means, %td x %td, K = %td: %.0f%% of the limit (multiply-adds %.2f ms, reading %.2f "
      "ms)\n",
      n, d, k, 100 * std::max(arithmetic, reading) / classical, 1e3 * arithmetic, 1e3 * reading);
  for (const Variant& v : variants)
    std::printf("  %-14s %6.2f ms %5.2fx\n", v.name, 1e3 * v.best, v.best / classical);
}

void evclus_kernel(Index n, Index k, double multiply_adds) {
  const double time = seconds_per_evaluation(datasets::blobs(n, 2, k, 100).x, k);
  const double reading = seconds_to_read(sc::detail::Triangle<float>::bytes(n));
  const double arithmetic = static_cast<double>(n * n * k) / (2 * multiply_adds);  // in float
  std::printf(
      "  n = %5td, K = %2td  %6.2f ms, %.0f%% of the limit (multiply-adds %.2f ms, reading %.2f "
      "ms)\n",
      n, k, 1e3 * time, 100 * std::max(arithmetic, reading) / time, 1e3 * arithmetic,
      1e3 * reading);
}

}  // namespace

void kernels() {
  const double multiply_adds =
      multiply_adds_per_second(0, 10);  // long enough to outlast a slow spell
  std::printf(
      "Machine: %d threads, %d-bit vectors, %.1f GB/s from memory, %.1f G multiply-adds/s in "
      "double\n",
      sc::detail::Threads().size(), 8 * sc::detail::simd::vector_bytes(), 1 / seconds_to_read(1e9),
      multiply_adds / 1e9);
  c_means_kernel(1000000, 3, 4, multiply_adds);
  c_means_kernel(1000000, 8, 16, multiply_adds);
  c_means_kernel(100000, 64, 32, multiply_adds);
  std::puts("\nEVCLUS, one evaluation of stress and gradient");
  for (const Index n : {2000, 5000, 20000}) evclus_kernel(n, 4, multiply_adds);
  evclus_kernel(5000, 15, multiply_adds);
}

}  // namespace benchmarks
