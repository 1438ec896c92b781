// Sums over a list of the rows of a narrow matrix. Here the lanes run along a row.
#pragma once

#include <algorithm>
#include <cstdint>

#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/simd/pack.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail::simd {

/// A matrix stored row by row, each padded with zeros to whole, aligned registers.
class PaddedRows {
 public:
  PaddedRows() = default;
  PaddedRows(Index rows, Index cols)
      : width_(ceil_div(cols, vector_bytes() / 8) * (vector_bytes() / 8)), storage_(rows, width_) {
    storage_.fill(0);
  }

  Index width() const { return width_; }
  double* row(Index i) const { return storage_.data() + i * width_; }

 private:
  Index width_ = 0;
  Panels<double> storage_;
};

/// Row e of the list is row indices[e] of some PaddedRows. Valid indices go on for `lookahead`
/// more: those of the next list, whose rows would otherwise each be a cache miss.
struct ListedRows {
  static constexpr Index lookahead = 32;

  const double* data;
  Index width;
  const std::int32_t* indices;
  Index count;

  SOFT_CLUSTERING_INLINE const double* row(Index e) const { return data + indices[e] * width; }
  SOFT_CLUSTERING_INLINE void prefetch(Index e, Index a) const {
    __builtin_prefetch(row(e + lookahead) + a);
  }
};

/// out_e = ⟨x, row e⟩. `out` has room for a whole last four.
struct DotRows {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(ListedRows rows, const double* x, double* out) {
    using InMemory = typename Register<double, Bytes>::InMemory;
    for (Index e = 0; e < rows.count; e += 4) {
      typename Register<double, Bytes>::Type sums[4] = {};
      for (Index a = 0; a < rows.width; a += Bytes / 8) {
        SOFT_CLUSTERING_UNROLL
        for (int s = 0; s < 4; ++s) {
          const Index entry = std::min(e + s, rows.count - 1);
          rows.prefetch(entry, a);
          sums[s] += *reinterpret_cast<const InMemory*>(x + a) *
                     *reinterpret_cast<const InMemory*>(rows.row(entry) + a);
        }
      }
      sum_four<double, Bytes>(sums, out + e);
    }
  }
};

/// out = Σ_e factors_e row e.
struct SumRows {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(ListedRows rows, const double* factors, double* out) {
    using InMemory = typename Register<double, Bytes>::InMemory;
    for (Index a = 0; a < rows.width; a += Bytes / 8) {
      typename Register<double, Bytes>::Type even{}, odd{};
      Index e = 0;
      for (; e + 1 < rows.count; e += 2) {
        even += factors[e] * *reinterpret_cast<const InMemory*>(rows.row(e) + a);
        odd += factors[e + 1] * *reinterpret_cast<const InMemory*>(rows.row(e + 1) + a);
      }
      if (e < rows.count) even += factors[e] * *reinterpret_cast<const InMemory*>(rows.row(e) + a);
      *reinterpret_cast<InMemory*>(out + a) = even + odd;
    }
  }
};

/// out = Σ value * row(column) over the entries of a sparse row.
struct SumSparseRow {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(std::span<const SparseRows::Entry> factors,
                                         const PaddedRows& rows, double* out) {
    using InMemory = typename Register<double, Bytes>::InMemory;
    constexpr std::size_t together = 4;  // sums, so that no addition waits for the one before
    const Index width = rows.width();
    for (Index a = 0; a < width; a += Bytes / 8) {
      const double* first = rows.row(0) + a;
      typename Register<double, Bytes>::Type sums[together] = {};
      std::size_t e = 0;
      for (; e + together <= factors.size(); e += together) {
        SOFT_CLUSTERING_UNROLL
        for (std::size_t s = 0; s < together; ++s)
          sums[s] += factors[e + s].value *
                     *reinterpret_cast<const InMemory*>(first + factors[e + s].column * width);
      }
      for (; e < factors.size(); ++e)
        sums[0] += factors[e].value *
                   *reinterpret_cast<const InMemory*>(first + factors[e].column * width);
      *reinterpret_cast<InMemory*>(out + a) = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
  }
};

/// out = Σ_e (row e)ᵀ (row e), width x width.
struct GramOfRows {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(ListedRows rows, double* out) {
    using InMemory = typename Register<double, Bytes>::InMemory;
    constexpr int lanes = Bytes / 8;
    for (Index a = 0; a < rows.width; a += lanes) {
      for (Index b = 0; b <= a; b += lanes) {
        typename Register<double, Bytes>::Type sums[lanes] = {};
        for (Index e = 0; e < rows.count; ++e) {
          const double* row = rows.row(e);
          rows.prefetch(e, a);
          typename Register<double, Bytes>::Type part = *reinterpret_cast<const InMemory*>(row + a);
          hold(part);
          SOFT_CLUSTERING_UNROLL
          for (int s = 0; s < lanes; ++s) sums[s] += part * row[b + s];
        }
        SOFT_CLUSTERING_UNROLL
        for (int s = 0; s < lanes; ++s)
          *reinterpret_cast<InMemory*>(out + (b + s) * rows.width + a) = sums[s];
        for (Index c = 0; b < a && c < lanes * lanes; ++c) {
          out[(a + c / lanes) * rows.width + b + c % lanes] =
              out[(b + c % lanes) * rows.width + a + c / lanes];
        }
      }
    }
  }
};

}  // namespace soft_clustering::detail::simd
