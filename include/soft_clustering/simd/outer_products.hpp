// The sums of InnerProducts for many columns on both sides.
#pragma once

#include <algorithm>
#include <utility>

#include "soft_clustering/simd/pack.hpp"
#include "soft_clustering/simd/panels.hpp"
#include "soft_clustering/simd/prefetch.hpp"

namespace soft_clustering::detail::simd {

/// The first columns of x and of y.
struct Corner {
  Index x_cols = 0, y_cols = 0;
};

/// totals[a + b * step] += Σ_i x(i, a) y(i, b), for the corner that whole tiles cover, which it
/// returns. The lanes run across a, so x is transposed first. In return an entry of y is read once
/// for a tile's side of sums, and no sum crosses lanes.
template <class T>
class OuterProducts {
 public:
  using Span = PanelSpan<const T>;

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static Corner run(Span x, Span y, double* totals, Index step,
                                           Prefetch ahead) {
    if (x.cols < across || y.cols < worth_transposing) return {};
    const Corner corner{x.cols - x.cols % across, y.cols - y.cols % width};
    ahead.pace(x.cols / across * (y.cols / width) * x.count * (height / rows_for_step));
    alignas(Bytes) T turned[depth * height * across];
    for (Index p = 0; p < x.count; p += depth) {
      const Index count = std::min(depth, x.count - p);
      for (Index a = 0; a < corner.x_cols; a += across) {
        transpose<Bytes>(x.panels(p, count).columns(a, across), turned);
        for (Index b = 0; b < corner.y_cols; b += width) {
          tile<Pack<T, Bytes>>(turned, y.panels(p, count).columns(b, width), totals + a + b * step,
                               step, ahead);
        }
      }
    }
    return corner;
  }

 private:
  /// A tile's sums fill 24 of the 32 registers of AVX-512.
  static constexpr int across = 32, width = 48 / sizeof(T);
  static constexpr Index worth_transposing = 48;  // columns of y

  static constexpr Index height = panel_rows<T>;
  static constexpr Index depth = 256 / height;  // panels at a time, to bound a float's rounding
  static constexpr Index rows_for_step = 8;     // of the prefetch

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void transpose(const Span& x, T* turned) {
    using InMemory = typename Register<T, Bytes>::InMemory;
    constexpr int side = Bytes / sizeof(T);
    for (Index row = 0; row < x.count * height; row += side) {
      for (Index a = 0; a < across; a += side) {
        typename Register<T, Bytes>::Type square[side];
        const T* from = &x(row, a);
        SOFT_CLUSTERING_UNROLL
        for (int r = 0; r < side; ++r) {
          square[r] = *reinterpret_cast<const InMemory*>(from + r * height);
        }
        SOFT_CLUSTERING_UNROLL
        for (int done = 1; done < side; done *= 2) {
          unzip(square, std::make_integer_sequence<int, side>());
        }
        SOFT_CLUSTERING_UNROLL
        for (int r = 0; r < side; ++r) {
          *reinterpret_cast<InMemory*>(turned + (row + r) * across + a) = square[r];
        }
      }
    }
  }

  /// The even entries of a square, and then the odd ones. log2(side) of these transpose it.
  template <class Native, int... Lane>
  SOFT_CLUSTERING_INLINE static void unzip(Native* square,
                                           std::integer_sequence<int, Lane...> /*lanes*/) {
    constexpr int side = sizeof...(Lane);
    const Native old[] = {square[Lane]...};
    SOFT_CLUSTERING_UNROLL
    for (int r = 0; r < side; r += 2) {
      square[r / 2] = __builtin_shufflevector(old[r], old[r + 1], (2 * Lane)...);
      square[(side + r) / 2] = __builtin_shufflevector(old[r], old[r + 1], (2 * Lane + 1)...);
    }
  }

  template <class V>
  SOFT_CLUSTERING_INLINE static void tile(const T* turned, const Span& y, double* totals,
                                          Index step, Prefetch& ahead) {
    constexpr int packs = across / V::size;
    const auto total = [&](int s) { return totals + s / packs * step + s % packs * V::size; };
    V sums[width * packs];
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < width * packs; ++s) {
      sums[s] = 0;
      __builtin_prefetch(total(s));
      __builtin_prefetch(total(s) + V::half);
    }
    for (Index first = 0; first < y.count * height; first += rows_for_step) {
      ahead.step();
      const T* cell = &y(first, 0);
      for (const T* end = cell + rows_for_step; cell != end; ++cell, turned += across) {
        V row[packs];
        SOFT_CLUSTERING_UNROLL
        for (int a = 0; a < packs; ++a) {
          row[a] = V::load(turned + a * V::size);
          hold(row[a].lo);
          hold(row[a].hi);
        }
        SOFT_CLUSTERING_UNROLL
        for (int s = 0; s < width * packs; ++s) {
          sums[s] = mul_add(row[s % packs], V(cell[s / packs * height]), sums[s]);
        }
      }
    }
    using Totals = typename Register<double, V::half * sizeof(double)>::InMemory;
    SOFT_CLUSTERING_UNROLL
    for (int s = 0; s < width * packs; ++s) {
      *reinterpret_cast<Totals*>(total(s)) += __builtin_convertvector(sums[s].lo, Totals);
      *reinterpret_cast<Totals*>(total(s) + V::half) += __builtin_convertvector(sums[s].hi, Totals);
    }
  }
};

}  // namespace soft_clustering::detail::simd
