// The squared distances of a panel's first row, with the lanes across the centres. Each is summed
// in the same order as in a full panel.
#pragma once

#include <utility>
#include <vector>

#include "soft_clustering/simd/row_products.hpp"

namespace soft_clustering::detail {

template <class T>
struct FillFirstPack {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const T* row, PanelSpan<T> out) {
    for (Index j = 0; j < out.cols; ++j) simd::Pack<T, Bytes>(row[j]).store(out.column(0, j));
  }
};

/// The first pack of rows of `out` gets the distances of the first row of x.
template <class Term, class T>
void lone_row_distances(PanelSpan<const std::type_identity_t<T>> x, const Matrix<T>& centers,
                        PanelSpan<T> out) {
  std::vector<T> sums(out.cols);
  simd::dispatch<simd::CombineRow<T, Term>>(x.data, panel_rows<T>, x.cols, centers.data(), out.cols,
                                            sums.data());
  simd::dispatch<FillFirstPack<T>>(std::as_const(sums).data(), out);
}

}  // namespace soft_clustering::detail
