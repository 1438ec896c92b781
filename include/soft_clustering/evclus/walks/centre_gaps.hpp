// The squared distances between centres, from those between the centres and their objects. With
// m(a, b) the mean D² to centre a of the objects of b,
//
//     D²(a, b) = (m(a, b) + m(b, a) - m(a, a) - m(b, b)) / 2
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/simd/pack.hpp"

namespace soft_clustering::detail {

/// Column b of `means` is the mean of the columns of `strip` under shares[b]. Both are one panel.
struct MeanColumns {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const double* strip, const Shares& shares, double* means) {
    using V = simd::Pack<double, Bytes>;
    constexpr int packs = Objects::height / V::size;
    for (const std::vector<Share>& own : shares) {
      V sums[packs];
      SOFT_CLUSTERING_UNROLL
      for (V& sum : sums) sum = 0;
      for (const auto& [object, weight] : own) {
        SOFT_CLUSTERING_UNROLL
        for (int p = 0; p < packs; ++p)
          sums[p] =
              mul_add(V::load(strip + object * Objects::height + p * V::size), weight, sums[p]);
      }
      SOFT_CLUSTERING_UNROLL
      for (int p = 0; p < packs; ++p) sums[p].store(means + p * V::size);
      means += Objects::height;
    }
  }
};

/// From m to the gaps, in place, in tiles that stay in cache.
inline Eigen::MatrixXd gaps_from_means(Eigen::MatrixXd m) {
  constexpr Index tile = 32;
  const Index k = m.rows();
  std::vector<double> own(k);
  for (Index a = 0; a < k; ++a) own[a] = m(a, a);
  for (Index first = 0; first < k; first += tile) {
    for (Index b = first; b < k; ++b) {
      for (Index a = first; a < std::min(first + tile, b + 1); ++a)
        m(a, b) = m(b, a) = std::max((m(a, b) + m(b, a)) - (own[a] + own[b]), 0.0) / 2;
    }
  }
  return m;
}

/// K x K, from the K x n `squares`. A panel of centres at a time, so that their entries stay in
/// cache for all the centres that share an object.
inline Eigen::MatrixXd centre_gaps(const Shares& shares, const Eigen::MatrixXd& squares,
                                   const Threads& threads) {
  constexpr Index height = Objects::height;
  const Index k = squares.rows(), n = squares.cols(), panels = ceil_div(k, height);
  Eigen::MatrixXd means = large_matrix<double>(k, k);
  std::vector<Panels<double>> strips(threads.size());
  threads.run(panels, task_count(panels, 1.0 * k * n), [&](const Task& task) {
    Panels<double>& strip = strips[task.worker];
    if (strip.size() == 0) (strip = Panels<double>(height, n + k)).fill(0);
    for (Index p = task.begin; p < task.end; ++p) {
      const Index count = std::min(height, k - p * height);
      for (Index i = 0; i < n; ++i)
        std::copy_n(&squares(p * height, i), count, strip.span().column(0, i));
      const PanelSpan<double> found = strip.span().columns(n, k);
      simd::dispatch<MeanColumns>(strip.data(), shares, found.data);
      found.copy_to(&means(p * height, 0), count, k);
    }
  });
  return gaps_from_means(std::move(means));
}

}  // namespace soft_clustering::detail
