// The two matrix kernels that both methods are built from.
#pragma once

#include "soft_clustering/simd/outer_products.hpp"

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

struct FreshProduct : Product {
  static constexpr bool accumulates = false;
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

/// How many columns a tile keeps in registers. AVX-512 has 32 of those, and the others 16.
template <int Bytes>
inline constexpr int tile_width = Bytes == 64 ? 4 : 2;

/// out(i, k) = Σ_f term(x(i, f), y(f, k)), added to `out` if the term accumulates. For a masked
/// term, the x.cols columns after those of x say which of its entries are present.
template <class Term, class T>
struct Combine {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const T> x, Factors<T> y, PanelSpan<T> out) {
    using V = Pack<T, Bytes>;
    constexpr int width = tile_width<Bytes>;
    for (Index p = 0; p < out.count; ++p) {
      for (Index lane = 0; lane < panel_rows<T>; lane += 2 * V::size) {
        const T* from = x.data + p * x.stride + lane;
        T* to = out.data + p * out.stride + lane;
        Index k = 0;
        for (; k + width <= out.cols; k += width) tile<V, width>(from, x.cols, y, k, to);
        for (; k < out.cols; ++k) tile<V, 1>(from, x.cols, y, k, to);
      }
    }
  }

  /// Four registers of rows by Width columns.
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
      for (int half = 0; half < 2; ++half) {
        V rows = V::load(x + half * V::size);
        hold(rows.lo);
        hold(rows.hi);
        const V present = Term::masked ? V::load(x + half * V::size + n_terms * height) : V(1);
        SOFT_CLUSTERING_UNROLL
        for (int c = 0; c < Width; ++c) {
          sums[2 * c + half] =
              Term::add(sums[2 * c + half], rows, V(factor[c * y.k_step]), present);
        }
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
  SOFT_CLUSTERING_INLINE static void run(Span x, Span y, double* totals, Index step,
                                         Prefetch ahead) {
    constexpr int width = Bytes == 64 ? 4 : 3;
    Corner done;
    if constexpr (Bytes == 64) {  // with narrower vectors, the tiles below keep up with the cache
      done = OuterProducts<T>::template run<Bytes>(x, y, totals, step, ahead);
      if (done.x_cols > 0) ahead = {};
    }
    ahead.pace(ceil_div(x.cols, 4) * ceil_div(y.cols, width) * x.count);
    constexpr Index cached = 96;  // columns of y that stay in cache while all of x passes
    for (Index b = 0; b < y.cols;) {
      const Index a = b < done.y_cols ? done.x_cols : 0;
      const Index count = std::min(cached, (b < done.y_cols ? done.y_cols : y.cols) - b);
      strip<Bytes, width>(x.columns(a, x.cols - a), y.columns(b, count), totals + a + b * step,
                          step, ahead);
      b += count;
    }
  }

  template <int Bytes, int Width>
  SOFT_CLUSTERING_INLINE static void strip(const Span& x, const Span& y, double* totals, Index step,
                                           Prefetch& ahead) {
    for (Index a = 0; a < x.cols; a += 4) {
      for (Index b = 0; b < y.cols; b += Width) {
        const Span left = x.columns(a, std::min<Index>(4, x.cols - a));
        const Span right = y.columns(b, y.cols - b);
        double* corner = totals + a + b * step;
        if (right.cols == 1) {
          tile<Bytes, 1>(left, right, corner, step, ahead);
        } else if (right.cols == 2) {
          tile<Bytes, 2>(left, right, corner, step, ahead);
        } else if (right.cols == 3 || Width == 3) {
          tile<Bytes, 3>(left, right, corner, step, ahead);
        } else if constexpr (Width == 4) {
          tile<Bytes, 4>(left, right, corner, step, ahead);
        }
      }
    }
  }

  /// Up to four columns of x by Width of y. With fewer, the last is summed again and dropped.
  template <int Bytes, int Width>
  SOFT_CLUSTERING_INLINE static void tile(const Span& x, const Span& y, double* totals, Index step,
                                          Prefetch& ahead) {
    using Native = typename Register<T, Bytes>::Type;
    using InMemory = typename Register<T, Bytes>::InMemory;
    constexpr Index lanes = Bytes / sizeof(T);
    Native sums[4 * Width];
    SOFT_CLUSTERING_UNROLL
    for (Native& sum : sums) sum = Native{};
    for (Index p = 0; p < x.count; ++p) {
      ahead.step();
      const T* xs = x.data + p * x.stride;
      const T* ys = y.data + p * y.stride;
      for (const T* end = xs + panel_rows<T>; xs != end; xs += lanes, ys += lanes) {
        Native right[Width];
        SOFT_CLUSTERING_UNROLL
        for (int b = 0; b < Width; ++b) {
          right[b] = *reinterpret_cast<const InMemory*>(ys + b * panel_rows<T>);
          hold(right[b]);
        }
        SOFT_CLUSTERING_UNROLL
        for (int a = 0; a < 4; ++a) {
          Native left = *reinterpret_cast<const InMemory*>(xs + std::min<Index>(a, x.cols - 1) *
                                                                    panel_rows<T>);
          hold(left);
          SOFT_CLUSTERING_UNROLL
          for (int b = 0; b < Width; ++b) sums[4 * b + a] += left * right[b];
        }
      }
    }
    SOFT_CLUSTERING_UNROLL
    for (int b = 0; b < Width; ++b) {
      T four[4];
      sum_four<T, Bytes>(sums + 4 * b, four);
      for (Index a = 0; a < x.cols; ++a) totals[a + b * step] += four[a];
    }
  }
};

template <class Term, class T>
void combine(PanelSpan<const std::type_identity_t<T>> x, Factors<T> y, PanelSpan<T> out) {
  dispatch<Combine<Term, T>>(x, y, out);
}

template <class T>
void add_inner_products(PanelSpan<const T> x, PanelSpan<const T> y, double* totals, Index step,
                        Prefetch ahead = {}) {
  dispatch<InnerProducts<T>>(x, y, totals, step, ahead);
}

}  // namespace soft_clustering::detail::simd
