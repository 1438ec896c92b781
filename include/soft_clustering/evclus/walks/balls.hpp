#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "soft_clustering/evclus/walks/chances.hpp"
#include "soft_clustering/evclus/walks/mean_squares.hpp"
#include "soft_clustering/simd/math.hpp"

namespace soft_clustering::detail {

/// Round clusters. With D² the squared distance to a centre, the logarithm of an object's chance to
/// belong there is level - steepness D², but for a constant.
struct Balls {
  /// `squares` is K x n. With `hard`, each object gets its likeliest cluster alone.
  SparseChances chances(const Eigen::MatrixXd& squares, const Threads& threads,
                        bool hard = false) const {
    constexpr double cycles_per_object = 40;
    const Index k = squares.rows(), n = squares.cols();
    return SparseChances::in_parts(n, (cycles_per_object + k) * n, threads, [&](const Task& task) {
      SparseChances part;
      std::vector<double> logs(k);
      std::vector<Index> likely(k);
      for (Index i = task.begin; i < task.end; ++i) {
        const Index count = simd::dispatch<Likely>(
            *this, &squares(0, i), hard ? 0 : log_of_negligible, logs.data(), likely.data());
        const std::span<double> odds(logs.data(), hard ? std::min<Index>(count, 1) : count);
        double total = 0;
        for (double& x : odds) total += x = x == 0 ? 1 : std::exp(x);
        for (Index s = 0; s < std::ssize(odds); ++s) part.add(likely[s], odds[s] / total);
        part.end_object();
      }
      return part;
    });
  }

  /// Lists the clusters whose logarithm of odds against the likeliest is at least `least`, with
  /// those logarithms, and returns their number.
  struct Likely {
    /// Clusters are tested so many at a time, each as one bit of a sum.
    static constexpr Index run_length = 32;
    static constexpr auto bits = [] {
      std::array<double, run_length> powers{1};
      for (Index c = 1; c < run_length; ++c) powers[c] = 2 * powers[c - 1];
      return powers;
    }();

    template <int Bytes>
    SOFT_CLUSTERING_INLINE static Index run(const Balls& balls, const double* squares, double least,
                                            double* logs, Index* clusters) {
      using V = simd::Pack<double, Bytes>;
      const double *levels = balls.levels.data(), *steepness = balls.steepness.data();
      const Index k = std::ssize(balls.levels), in_packs = k - k % V::size;
      V tops = std::numeric_limits<double>::lowest();
      for (Index c = 0; c < in_packs; c += V::size) {
        const V some = V::load(levels + c) - V::load(steepness + c) * V::load(squares + c);
        some.store(logs + c);
        tops = max(some, tops);
      }
      double lanes[V::size];
      tops.store(lanes);
      double top = *std::max_element(lanes, lanes + V::size);
      for (Index c = in_packs; c < k; ++c)
        top = std::max(top, logs[c] = levels[c] - steepness[c] * squares[c]);
      Index count = 0;
      const auto offer = [&](Index c) {
        const double log_odds = logs[c] - top;
        logs[count] = log_odds;
        clusters[count] = c;
        count += log_odds >= least ? 1 : 0;
      };
      Index first = 0;
      for (; first + run_length <= k; first += run_length) {
        V passed = 0;
        SOFT_CLUSTERING_UNROLL
        for (Index c = 0; c < run_length; c += V::size) {
          __builtin_prefetch(squares + k + first + c);  // the next object's
          passed = passed + if_less(V::load(logs + first + c) - top, least, 0, V::load(&bits[c]));
        }
        for (auto set = static_cast<std::int64_t>(passed.sum()); set != 0; set &= set - 1)
          offer(first + std::countr_zero(static_cast<std::uint64_t>(set)));
      }
      for (; first < k; ++first) offer(first);
      return count;
    }
  };

  Centres centres;
  std::vector<double> levels, steepness;
};

}  // namespace soft_clustering::detail
