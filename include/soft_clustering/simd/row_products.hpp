// The sums of products.hpp for one row, whose panel would be all padding.
#pragma once

#include "soft_clustering/simd/one_lane.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail::simd {

/// sums[t k + j] += Σ_f term_t(x[f step], z(j, f)), for a column-major k x d matrix z. The lanes
/// run across j, and each sum has the order that it has in Combine, and so the same bits.
/// For a masked term, the d cells after those of x say which of them are present.
template <class T, class... Terms>
struct CombineRow {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const T* x, Index step, Index d, const T* z, Index k,
                                         T* sums) {
    constexpr int depth = 6;  // with the sums, the cells of x then fit in 16 registers
    Index f = 0;
    for (; f + depth <= d; f += depth) add<Bytes, depth>(x + f * step, step, d, z + f * k, k, sums);
    for (; f < d; ++f) add<Bytes, 1>(x + f * step, step, d, z + f * k, k, sums);
  }

  template <int Depth>
  struct Cells {
    T values[Depth], present[Depth];
  };

  template <int Bytes, int Depth>
  SOFT_CLUSTERING_INLINE static void add(const T* x, Index step, Index d, const T* z, Index k,
                                         T* sums) {
    using V = Pack<T, Bytes>;
    Cells<Depth> cells;
    SOFT_CLUSTERING_UNROLL
    for (int f = 0; f < Depth; ++f) {
      cells.values[f] = x[f * step];
      cells.present[f] = (Terms::masked || ...) ? x[(d + f) * step] : 1;
    }
    Index j = 0;
    for (; j + V::size <= k; j += V::size) {
      Index t = 0;
      (add_term<V, Terms>(cells, z + j, k, sums + t++ * k + j), ...);
    }
    for (; j < k; ++j) {
      Index t = 0;
      (add_term<OneLane<T>, Terms>(cells, z + j, k, sums + t++ * k + j), ...);
    }
  }

  template <class V, class Term, int Depth>
  SOFT_CLUSTERING_INLINE static void add_term(const Cells<Depth>& x, const T* z, Index k, T* to) {
    V sum = V::load(to);
    SOFT_CLUSTERING_UNROLL
    for (int f = 0; f < Depth; ++f)
      sum = Term::add(sum, V(x.values[f]), V::load(z + f * k), V(x.present[f]));
    sum.store(to);
  }
};

}  // namespace soft_clustering::detail::simd
