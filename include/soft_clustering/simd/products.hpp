// The two matrix kernels that carry nearly all the work of both methods.
#pragma once

#include "soft_clustering/simd/pack.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail::simd {

/// A small matrix whose entries are broadcast: entry (f, k) is data[f * f_step + k * k_step].
template <class T>
struct Factors {
  const T* data;
  Index f_step, k_step;
};

// The terms that Combine can sum. `present` is 1 where x is known, and is read only if `masked`.
struct Product {
  static constexpr bool accumulates = true, masked = false;
  template <class V>
  SOFT_CLUSTERING_INLINE static V add(const V& sum, const V& x, const V& y, const V& /*present*/) {
    return mul_add(x, y, sum);
  }
};

template <bool Masked = false>
struct SquaredDifference {
  static constexpr bool accumulates = false, masked = Masked;
  template <class V>
  SOFT_CLUSTERING_INLINE static V add(const V& sum, const V& x, const V& y, const V& present) {
    const V difference = x - y;
    return mul_add(Masked ? difference * present : difference, difference, sum);
  }
};

struct AbsoluteDifference {
  static constexpr bool accumulates = false, masked = false;
  template <class V>
  SOFT_CLUSTERING_INLINE static V add(const V& sum, const V& x, const V& y, const V& /*present*/) {
    return sum + abs(x - y);
  }
};

/// out(i, k) = Σ_f term(x(i, f), y(f, k)), added to `out` if the term accumulates. For a masked
/// term, the x.cols columns after those of x say which of its entries are present.
template <class Term, class T>
struct Combine {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const T> x, Factors<T> y, PanelSpan<T> out) {
    using V = Pack<T, Bytes>;
    for (Index p = 0; p < out.count; ++p) {
      for (Index lane = 0; lane < panel_rows<T>; lane += 2 * V::size) {
        const T* from = x.data + p * x.stride + lane;
        T* to = out.data + p * out.stride + lane;
        Index k = 0;
        for (; k + 2 <= out.cols; k += 2) tile<V, 2>(from, x.cols, y, k, to);
        if (k < out.cols) tile<V, 1>(from, x.cols, y, k, to);
      }
    }
  }

  /// Four registers of rows by Width columns: eight sums hide the latency of two FMA units.
  template <class V, int Width>
  SOFT_CLUSTERING_INLINE static void tile(const T* x, Index n_terms, const Factors<T>& y, Index k,
                                          T* out) {
    constexpr Index height = panel_rows<T>;
    V sums[2 * Width];
    out += k * height;
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < 2 * Width; ++s) {
      sums[s] = Term::accumulates ? V::load(out + s / 2 * height + s % 2 * V::size) : V(0);
    }
    const T* factor = y.data + k * y.k_step;
    for (const T* end = x + n_terms * height; x != end; x += height, factor += y.f_step) {
      SOFT_CLUSTERING_UNROLL
      for (int s = 0; s < 2 * Width; ++s) {
        const T* rows = x + s % 2 * V::size;
        const V present = Term::masked ? V::load(rows + n_terms * height) : V(1);
        sums[s] = Term::add(sums[s], V::load(rows), V(factor[s / 2 * y.k_step]), present);
      }
    }
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < 2 * Width; ++s) sums[s].store(out + s / 2 * height + s % 2 * V::size);
  }
};

/// totals[a + b * step] += Σ_i x(i, a) y(i, b).
template <class T>
struct InnerProducts {
  using Span = PanelSpan<const T>;

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(Span x, Span y, double* totals, Index step) {
    Index a = 0;
    for (; a + 4 <= x.cols; a += 4) strip<Bytes, 4>(x, a, y, totals, step);
    for (; a < x.cols; ++a) strip<Bytes, 1>(x, a, y, totals, step);
  }

  template <int Bytes, int Height>
  SOFT_CLUSTERING_INLINE static void strip(const Span& x, Index a, const Span& y, double* totals,
                                           Index step) {
    // Any number of columns above one is a sum of twos and at most one three.
    Index b = 0;
    for (; y.cols - b == 2 || y.cols - b > 3; b += 2) {
      tile<Bytes, Height, 2>(x, a, y, b, totals, step);
    }
    if (y.cols - b == 3) tile<Bytes, Height, 3>(x, a, y, b, totals, step);
    if (y.cols - b == 1) tile<Bytes, Height, 1>(x, a, y, b, totals, step);
  }

  template <int Bytes, int Height, int Width>
  SOFT_CLUSTERING_INLINE static void tile(const Span& x, Index a, const Span& y, Index b,
                                          double* totals, Index step) {
    using InMemory = typename Register<T, Bytes>::InMemory;
    constexpr Index per_column = panel_rows<T> * sizeof(T) / Bytes;
    typename Register<T, Bytes>::Type sums[Height * Width];
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < Height * Width; ++s) sums[s] = Pack<T, Bytes>(0).lo;
    for (Index p = 0; p < x.count; ++p) {
      const auto* xs = reinterpret_cast<const InMemory*>(x.data + p * x.stride + a * panel_rows<T>);
      const auto* ys = reinterpret_cast<const InMemory*>(y.data + p * y.stride + b * panel_rows<T>);
      for (Index r = 0; r < per_column; ++r) {
        SOFT_CLUSTERING_UNROLL
        for (int s = 0; s < Height * Width; ++s) {
          sums[s] += xs[s / Width * per_column + r] * ys[s % Width * per_column + r];
        }
      }
    }
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < Height * Width; ++s) {
      totals[a + s / Width + (b + s % Width) * step] += sum_lanes<T, Bytes>(sums[s]);
    }
  }
};

template <class Term, class T>
void combine(PanelSpan<const std::type_identity_t<T>> x, Factors<T> y, PanelSpan<T> out) {
  dispatch<Combine<Term, T>>(x, y, out);
}

template <class T>
void add_inner_products(PanelSpan<const T> x, PanelSpan<const T> y, double* totals, Index step) {
  dispatch<InnerProducts<T>>(x, y, totals, step);
}

}  // namespace soft_clustering::detail::simd
