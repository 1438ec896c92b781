// What this machine can do at best, on all threads and at its widest vectors.
#pragma once

#include "timing.hpp"

namespace benchmarks {

struct ReadAll {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static double run(const double* values, Index size) {
    using V = sc::detail::simd::Pack<double, Bytes>;
    V even = 0, odd = 0;
    for (Index i = 0; i < size; i += 2 * V::size) {
      even = even + V::load(values + i);
      odd = odd + V::load(values + i + V::size);
    }
    return (even + odd).sum();
  }
};

/// Returns the number of multiply-adds, as the rounds times a sum of ones.
struct MultiplyAdd {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static double run(double half, Index rounds) {
    using V = sc::detail::simd::Pack<double, Bytes>;
    constexpr int chains = 6;
    V sums[chains];
    SOFT_CLUSTERING_UNROLL
    for (int c = 0; c < chains; ++c) sums[c] = {V(c * half).lo, V(-1 - c * half).lo};  // all differ
    for (Index round = 0; round < rounds; ++round) {
      SOFT_CLUSTERING_UNROLL
      for (V& sum : sums) sum = mul_add(sum, half, half);  // tends to 1
    }
    V total = 0;
    SOFT_CLUSTERING_UNROLL
    for (const V& sum : sums) total = total + sum;
    return total.sum() * static_cast<double>(rounds);
  }
};

inline double seconds_to_read(double bytes) {
  constexpr Index chunk = 1 << 12;
  const auto chunks = static_cast<Index>(bytes / (8 * chunk));
  const sc::detail::Panels<double> values(chunks * chunk, 1);
  values.fill(1);
  Eigen::VectorXd sums(chunks);
  return seconds(
      [&] {
        sc::detail::Threads().for_each(chunks, chunk, [&](Index c) {
          sums[c] = sc::detail::simd::dispatch<ReadAll>(values.span().data + c * chunk, chunk);
        });
      },
      10);
}

/// In double. 0 threads are all.
inline double multiply_adds_per_second(Index n_threads = 0, double budget = 0.2) {
  Eigen::VectorXd counts(64);
  const auto work = [&] {
    sc::detail::Threads(n_threads).for_each(counts.size(), 1e6, [&](Index c) {
      counts[c] = sc::detail::simd::dispatch<MultiplyAdd>(0.5, Index(20000));
    });
  };
  const double time = seconds(work, 1, budget);
  return counts.sum() / time;
}

}  // namespace benchmarks
