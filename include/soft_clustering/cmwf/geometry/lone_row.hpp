// The squared distances of a panel's first row, with the lanes across the centres. Each is summed
// in the same order as in a full panel.
#pragma once

#include "soft_clustering/cmwf/geometry/wide_distances.hpp"
#include "soft_clustering/simd/row_products.hpp"

namespace soft_clustering::detail {

/// As WideDistances<T, true>.
template <class T>
struct LoneRowByProducts {
  struct CenterSquare : simd::Product {
    template <class V>
    SOFT_CLUSTERING_INLINE static V add(const V& sum, const V& /*x*/, const V& z,
                                        const V& /*present*/) {
      return mul_add(z, z, sum);
    }
  };

  /// `sums` is 2K zeros, of which the first K become the distances.
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const T* x, Index step, Index d, const T* z, Index k,
                                         T* sums) {
    simd::CombineRow<T, simd::Product, CenterSquare>::template run<Bytes>(x, step, d, z, k, sums);
    T norm = 0;
    for (Index f = 0; f < d; ++f) norm += x[f * step] * x[f * step];
    for (Index j = 0; j < k; ++j) {
      const T both = norm + sums[k + j];
      sums[j] = sums[j] * T(-2) + both;
      if (sums[j] >= both * WideDistances<T, true>::doubtful) continue;
      sums[j] = 0;
      for (Index f = 0; f < d; ++f) {
        sums[j] += (x[f * step] - z[f * k + j]) * (x[f * step] - z[f * k + j]);
      }
    }
  }
};

template <class T>
struct FillFirstPack {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const T* row, PanelSpan<T> out) {
    for (Index j = 0; j < out.cols; ++j) simd::Pack<T, Bytes>(row[j]).store(out.column(0, j));
  }
};

/// The first pack of rows of `out` gets the distances of the first row of x.
template <class T>
void lone_row_distances(PanelSpan<const std::type_identity_t<T>> x, const Matrix<T>& centers,
                        bool masked, bool by_products, PanelSpan<T> out) {
  std::vector<T> sums(2 * out.cols);
  const auto run = [&]<class Kernel>(Kernel /*tag*/) {
    simd::dispatch<Kernel>(x.data, panel_rows<T>, x.cols, centers.data(), out.cols, sums.data());
  };
  if (by_products) {
    run(LoneRowByProducts<T>());
  } else if (masked) {
    run(simd::CombineRow<T, simd::SquaredDifference<true>>());
  } else {
    run(simd::CombineRow<T, simd::SquaredDifference<>>());
  }
  simd::dispatch<FillFirstPack<T>>(std::as_const(sums).data(), out);
}

}  // namespace soft_clustering::detail
