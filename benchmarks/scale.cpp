// Large inputs: time, quality and memory. Each section is a process, so that its peak is its own.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <system_error>

#include "soft_clustering/evclus/objective/dense_stress.hpp"
#include "timing.hpp"

namespace benchmarks {
namespace {

/// Ten unit blobs at least 10 apart, of which the last has 0.2% of the objects.
Dataset with_rare_cluster(Index n, std::uint64_t seed) {
  Random random(seed);
  std::vector<Index> sizes(10, (n - n / 500) / 9);
  sizes[0] += (n - n / 500) % 9;
  sizes[9] = n / 500;
  return datasets::blobs(datasets::spaced_centers(10, 8, 10, random), sizes, 1, random);
}

void compare_with_dense(Index n) {
  const Dataset data = datasets::blobs(n, 2, 4, 100, 6);
  sc::EVCLUS sampled({.n_clusters = 4, .random_state = 0, .scaling = sc::Scaling::gaussian(7)});
  const double time = seconds([&] { sampled.fit(data.x); });
  const auto dense = sc::EVCLUS({.n_clusters = 4,
                                 .random_state = 0,
                                 .scaling = sampled.scaling(),
                                 .coverage = sc::Coverage::dense})
                         .fit(data.x);
  const sc::detail::Threads threads;
  const double stress = sc::detail::exact_stress(
      sc::detail::FeatureObjects(data.x, {sc::Metric::euclidean, false, threads}),
      {sampled.scaling(), dense.model().max_dissimilarity}, sampled.masses(),
      sc::ClosedFormConflict(sc::FocalSets().list(4))(sampled.masses()), threads);
  std::printf(
      "n = %td, four blobs: %.0f ms; true stress %.6f, %+.2f%% on the dense fit's; estimate %.6f\n",
      n, 1e3 * time, stress, 100 * (stress / dense.stress() - 1), sampled.stress());
}

void require(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

}  // namespace

void landmarks() {
  std::puts(
      "EVCLUS, d = 8, K = 10, one cluster of 0.2%\n"
      "seed  10^5 ms  10^6 ms  ratio     ARI  rare objects in their own cluster");
  for (int seed = 100; seed < 105; ++seed) {
    sc::EVCLUS ev({.n_clusters = 10, .random_state = 0});
    const Dataset small = with_rare_cluster(100000, seed);
    const double small_time = seconds([&] { ev.fit(small.x); });
    const Dataset large = with_rare_cluster(1000000, seed);
    const double large_time = seconds([&] { ev.fit(large.x); }, 2);
    const auto in_last = ev.labels().array() == ev.labels()[999999];
    std::printf("%4d %8.0f %8.0f %6.1f %7.4f  %td of 2000, with %td others\n", seed,
                1e3 * small_time, 1e3 * large_time, large_time / small_time,
                sc::adjusted_rand_index(ev.labels(), large.labels), in_last.tail(2000).count(),
                in_last.head(998000).count());
  }
  std::printf("Peak memory, with the input and the previous fit: %.0f MB\n", peak_bytes() / 1e6);
  compare_with_dense(10000);
}

void blocks() {
  constexpr Index n = 1 << 23, d = 8, k = 10, bytes = 8 * n * d, cap = bytes / 4;
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  require(file != nullptr, "tmpfile");
  Random random(100);
  const MatrixXd centers = datasets::spaced_centers(k, d, 6, random);
  for (Index done = 0; done < n; done += 1024) {
    std::vector<Index> sizes(k, 1024 / k);
    sizes[0] += 1024 % k;
    const Rows part = datasets::blobs(centers, sizes, 1, random).x;
    require(std::fwrite(part.data(), 8 * part.size(), 1, file.get()) == 1, "fwrite");
  }
  require(std::fflush(file.get()) == 0, "fflush");
  void* mapped = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(file.get()), 0);
  require(mapped != MAP_FAILED, "mmap");  // NOLINT(performance-no-int-to-ptr)
  const Eigen::Map<const Rows> x(static_cast<const double*>(mapped), n, d);

  const MatrixXd start = centers.array() + 1;
  MatrixXd whole, streamed;
  const auto in_memory = [&](const sc::CMWFOptions& options) {
    whole = sc::CMWFFuzzyCMeans(options).fit(x).centers();
  };
  const double memory_time = seconds_per_iteration(start, 11, in_memory);

  const rlimit limit{cap, cap};
  require(setrlimit(RLIMIT_DATA, &limit) == 0, "setrlimit");
  const double block_time = seconds_per_iteration(start, 11, [&](const sc::CMWFOptions& options) {
    sc::CMWFFuzzyCMeans fcm(options);
    streamed = fcm.fit_in_blocks(x).centers();
  });
  std::printf(
      "C-means on a mapped file of %td MiB, K = %td, with %td MiB of memory to allocate\n"
      "  iteration in blocks %.1f ms, in memory without the cap %.1f ms: %.2f of its speed\n"
      "  largest difference between the centres: %g\n",
      bytes >> 20, k, cap >> 20, 1e3 * block_time, 1e3 * memory_time, memory_time / block_time,
      (whole - streamed).cwiseAbs().maxCoeff());
  try {
    in_memory({.n_clusters = k, .max_iter = 1});
    std::puts("  THIS SYSTEM IGNORES THE CAP: a fit in memory also runs under it");
  } catch (const std::bad_alloc&) {
    std::puts("  under the cap, a fit in memory runs out of memory");
  }
}

void dense_memory() {
  for (const Index n : {5000, 10000, 20000}) {
    static const double before = peak_bytes();
    sc::EVCLUS({.n_clusters = 4,
                .random_state = 0,
                .scaling = sc::Scaling::max(),
                .coverage = sc::Coverage::dense})
        .fit(datasets::blobs(n, 2, 4, 100).x);
    std::printf("Dense EVCLUS, n = %td: %.2f n^2 bytes\n", n,
                (peak_bytes() - before) / static_cast<double>(n * n));
  }
}

void c_means_memory() {
  constexpr Index n = 1000000, d = 8, k = 16;
  const MatrixXd x = datasets::blobs(n / 100, d, k, 100).x.replicate(100, 1);
  const double before = peak_bytes();
  sc::CMWFFuzzyCMeans({.n_clusters = k, .random_state = 0}).fit(x);
  std::printf(
      "C-means, %td x %td, K = %td: %.1f MB, of which the result is %.1f and a copy of the input "
      "%.1f\n",
      n, d, k, (peak_bytes() - before) / 1e6, n * (8.0 * k + 4) / 1e6, 8.0 * n * d / 1e6);
}

}  // namespace benchmarks
