// Sums over a list of the rows of a narrow matrix. Here the lanes run along a row.
#pragma once

#include <algorithm>
#include <cstdint>

#include "soft_clustering/core/types.hpp"
#include "soft_clustering/simd/pack.hpp"

namespace soft_clustering::detail::simd {

/// The transpose of `matrix`, with zeros below it up to whole registers.
inline Eigen::MatrixXd padded_rows(const Eigen::MatrixXd& matrix) {
  const Index lanes = vector_bytes() / 8;
  Eigen::MatrixXd rows =
      Eigen::MatrixXd::Zero(ceil_div(matrix.cols(), lanes) * lanes, matrix.rows());
  rows.topRows(matrix.cols()) = matrix.transpose();
  return rows;
}

/// Row e of the list is column indices[e] of the result of padded_rows.
struct ListedRows {
  const double* data;
  Index width;
  const std::int32_t* indices;
  Index count;

  SOFT_CLUSTERING_INLINE const double* row(Index e) const { return data + indices[e] * width; }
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
          sums[s] +=
              *reinterpret_cast<const InMemory*>(x + a) *
              *reinterpret_cast<const InMemory*>(rows.row(std::min(e + s, rows.count - 1)) + a);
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
