#pragma once

#include <cstddef>
#include <cstdint>

#include "soft_clustering/core/types.hpp"

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

namespace soft_clustering::detail {

/// Asks for huge pages under a large, fresh allocation. Touching it in small pages for the first
/// time costs as much as several iterations.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(data) % page;
  if (bytes >= 2 * page)
    madvise(static_cast<char*>(data) + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
#endif
}

/// The entries start undefined.
template <class Scalar>
Matrix<Scalar> large_matrix(Index rows, Index cols) {
  Matrix<Scalar> matrix(rows, cols);
  prefer_huge_pages(matrix.data(), matrix.size() * sizeof(Scalar));
  return matrix;
}

}  // namespace soft_clustering::detail
