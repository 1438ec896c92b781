// How the time and the memory of a default fit grow from 100 to 1,000 clusters.
#include <malloc.h>

#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string>

#include "timing.hpp"

namespace benchmarks {
namespace {

/// A figure of Linux's on this process, such as "VmRSS:".
double status_megabytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == key && status >> kibibytes) return kibibytes * 1024 / 1e6;
  }
  throw std::runtime_error("/proc/self/status has no " + key);
}

/// Lowers the peak to what is in use now, so that an earlier fit does not hide the next.
void forget_peak() {
  malloc_trim(0);
  if (!(std::ofstream("/proc/self/clear_refs") << 5 << std::flush))
    throw std::runtime_error("the peak of memory cannot be reset");
}

struct FitCost {
  double seconds, megabytes, ari;
};

template <class Estimator>
FitCost cost_of_fit(Index n, Index d, Index k) {
  const Dataset data = embeddings(n, d, k);
  Estimator estimator({.n_clusters = k, .random_state = 0});
  forget_peak();
  const double before = status_megabytes("VmRSS:");
  const double first_time = seconds([&] { estimator.fit(data.x); }, 1, 0);
  const double memory = status_megabytes("VmHWM:") - before;
  const double best_of_more = seconds([&] { estimator.fit(data.x); }, 0, first_time < 2 ? 2 : 0);
  return {std::min(first_time, best_of_more), memory,
          sc::adjusted_rand_index(estimator.labels(), data.labels)};
}

template <class Estimator>
void compare_cluster_counts(const char* name, Index n, Index d) {
  const FitCost few = cost_of_fit<Estimator>(n, d, 100), many = cost_of_fit<Estimator>(n, d, 1000);
  std::printf("%-8s %6td x %-4td %7.2f %7.2f %6.1f %8.0f %7.0f %6.1f %8.3f %7.3f\n", name, n, d,
              few.seconds, many.seconds, many.seconds / few.seconds, few.megabytes, many.megabytes,
              many.megabytes / few.megabytes, few.ari, many.ari);
}

}  // namespace

void many_clusters() {
  std::puts(
      "A default fit on embeddings    seconds                  peak MB                ARI\n"
      "                       K = 100   1,000  ratio      100   1,000  ratio      100   1,000");
  compare_cluster_counts<sc::CMWFFuzzyCMeans<>>("c-means", 20000, 128);
  compare_cluster_counts<sc::CMWFFuzzyCMeans<>>("c-means", 100000, 64);
  compare_cluster_counts<sc::EVCLUS<>>("EVCLUS", 10000, 128);
}

}  // namespace benchmarks
