// What the metrics need beyond simd/products.hpp.
#pragma once

#include <limits>

#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/simd/math.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

struct ScaledRoot {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(double* values, Index size, double factor) {
    using V = simd::Pack<double, Bytes>;
    for (Index i = 0; i < size; i += V::size)
      (sqrt(V::load(values + i)) * factor).store(values + i);
  }
};

/// Turns whole panels of a metric's sums, in `unit`, into dissimilarities. Between unit rows,
/// 1 - cos is half the squared distance.
inline void finish_sums(Metric metric, double unit, std::span<double> sums) {
  if (metric == Metric::euclidean) {
    simd::dispatch_with_subnormals<ScaledRoot>(sums.data(), std::ssize(sums), unit);
  } else {
    multiply(sums, metric == Metric::cosine ? 0.5 : unit);
  }
}

/// For one panel x and some rows y of another, both followed by their columns of presence: the
/// metric's sum over the columns that a pair shares, scaled up to all. NaN if it shares none.
struct SumOverShared {
  static constexpr Index height = panel_rows<double>;

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(Metric metric, PanelSpan<const double> x, const double* y,
                                         PanelSpan<double> out) {
    using V = simd::Pack<double, Bytes>;
    const Index mask = x.cols * height;  // from a value to its presence
    for (Index j = 0; j < out.cols; ++j) {
      for (Index row = 0; row < height; row += V::size) {
        V sum = 0, shared = 0, ours = 0, theirs = 0;
        for (Index e = 0; e < mask; e += height) {
          const V both = V::load(x.data + row + e + mask) * y[j + e + mask];
          const V a = V::load(x.data + row + e) * both;
          const V b = both * y[j + e];
          shared = shared + both;
          if (metric == Metric::cosine) {
            sum = mul_add(a, b, sum);
            ours = mul_add(a, a, ours);
            theirs = mul_add(b, b, theirs);
          } else {
            sum = metric == Metric::euclidean ? mul_add(a - b, a - b, sum) : sum + abs(a - b);
          }
        }
        if (metric == Metric::cosine) shared = sqrt(ours * theirs);
        sum = metric == Metric::cosine ? max(shared - sum, 0) * 2.0
                                       : sum * static_cast<double>(x.cols);
        if_less(0, shared, sum / shared, std::numeric_limits<double>::quiet_NaN())
            .store(out.column(0, j) + row);
      }
    }
  }
};

}  // namespace soft_clustering::detail
