// The two kernels of products.hpp for sparse rows. The lanes run across a strip of centres, so an
// entry costs one cache line for each strip.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail::simd {

/// A dense kernel does about so many cells in the time of one entry.
inline constexpr double cells_per_entry = 8;

template <class T>
inline constexpr Index strip_size = 64 / sizeof(T);

/// A Pack that is no wider than a strip.
template <class T, int Bytes>
using StripPack = Pack<T, std::min(Bytes, 32)>;

/// Some consecutive sparse rows.
struct SparseSpan {
  const SparseRows* all = nullptr;
  Index first = 0, count = 0;

  std::span<const SparseRows::Entry> row(Index i) const { return all->row(first + i); }
};

/// Dense centres, ready to be measured from sparse rows: ‖x - z‖² = ‖z‖² + Σ x (x - 2 z), where
/// the sum runs over the entries of x.
template <class T>
class SparseDistances {
 public:
  /// Takes K centres of d cells, into the same memory if it can.
  void assign(Factors<T> z, Index k, Index d) {
    d_ = d;
    const Index n_strips = ceil_div(k, strip);
    if (cells_.size() < n_strips * d * strip) cells_ = Panels<T>(n_strips * d * strip, 1);
    norms_.resize(n_strips * strip);
    for (Index first = 0; first < k; first += strip) {
      const T* from[strip];
      for (Index j = 0; j < strip; ++j) from[j] = z.data + std::min(first + j, k - 1) * z.k_step;
      double sums[strip] = {};
      T* to = cell(first, 0);
      for (Index f = 0; f < d; ++f, to += strip) {
        for (Index j = 0; j < strip; ++j) to[j] = from[j][f * z.f_step];
        for (Index j = 0; j < strip; ++j) sums[j] += double{to[j]} * to[j];
      }
      std::copy_n(sums, strip, &norms_[first]);
    }
  }

  /// out(i, j) = factor ‖x_i - z_j‖². The rows past the last are taken as empty.
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const SparseDistances& z, SparseSpan x, T factor,
                                         PanelSpan<T> out) {
    using V = StripPack<T, Bytes>;
    for (Index first = 0; first < out.cols; first += V::size) {
      const T* cells = z.cell(first, 0);
      for (Index i = 0; i < out.count * panel_rows<T>; ++i) {
        const auto row = i < x.count ? x.row(i) : Row();
        V sum = 0;
        for (const auto& [f, value] : row) {
          const V entry = static_cast<T>(value);
          sum = mul_add(entry, mul_add(V::load(cells + f * strip), T(-2), entry), sum);
        }
        T squares[V::size];
        (sum + V::load(&z.norms_[first])).store(squares);
        for (Index j = first; j < std::min<Index>(first + V::size, out.cols); ++j) {
          const bool has_digits = squares[j - first] >= close * z.norms_[j];
          out(i, j) = factor * (has_digits ? squares[j - first] : z.sum_differences(row, j));
        }
      }
    }
  }

 private:
  using Row = std::span<const SparseRows::Entry>;
  static constexpr Index strip = strip_size<T>;

  /// A distance below this share of ‖z‖² has lost half of its digits in the formula.
  static constexpr T close = sizeof(T) == 8 ? 0x1p-26 : 0x1p-12;

  T* cell(Index j, Index f) const {
    return cells_.data() + (j / strip * d_ + f) * strip + j % strip;
  }

  /// The slow way, over all d columns.
  [[gnu::noinline]] T sum_differences(Row row, Index j) const {
    double total = 0;
    auto entry = row.begin();
    for (Index f = 0; f < d_; ++f) {
      const double x = entry != row.end() && entry->column == f ? (entry++)->value : 0;
      total += (x - *cell(j, f)) * (x - *cell(j, f));
    }
    return static_cast<T>(total);
  }

  Index d_ = 0;
  Panels<T> cells_;  // for each strip, d x strip by rows; the last centre pads the last
  std::vector<T> norms_;
};

/// sums[f K + j] += Σ_i weights(i, j) x(i, f), and sums[d K + j] += Σ_i weights(i, j). It adds 0
/// to the next seven sums, which must exist.
template <class T>
struct AddSparseProducts {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const T> weights, SparseSpan x, double* sums) {
    using V = StripPack<double, Bytes>;
    const Index k = weights.cols;
    for (Index i = 0; i < x.count; ++i) {
      for (Index first = 0; first < k; first += V::size) {
        double own[V::size] = {};
        for (Index j = first; j < std::min<Index>(first + V::size, k); ++j) {
          sums[x.all->cols() * k + j] += own[j - first] = weights(i, j);
        }
        const V weight = V::load(own);
        for (const auto& [f, value] : x.row(i)) {
          double* to = sums + f * k + first;
          mul_add(weight, value, V::load(to)).store(to);
        }
      }
    }
  }
};

}  // namespace soft_clustering::detail::simd
