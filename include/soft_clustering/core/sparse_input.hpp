// When a sparse table is worth keeping so, and what happens when it cannot be.
#pragma once

#include <cmath>
#include <stdexcept>

#include "soft_clustering/core/matrix_source.hpp"
#include "soft_clustering/core/memory.hpp"

namespace soft_clustering::detail {

struct EntryCounts {
  template <class Scalar>
  explicit EntryCounts(const MatrixSource<Scalar>& source) {
    source.visit_entries(0, source.rows(), [this](Index i, Index j, Scalar value) {
      all += 1;
      off_diagonal += i != j ? 1 : 0;
      missing += is_nan(value) ? 1 : 0;
    });
  }

  double all = 0, off_diagonal = 0, missing = 0;
};

/// A sparse table that is narrow or well filled is quicker in dense kernels, and its cells are no
/// more than a multiple of its entries or rows.
inline bool is_mostly_zeros(Index rows, Index cols, double n_entries) {
  constexpr Index narrow = 64;           // a fit keeps more numbers than this for each object
  constexpr double cells_per_entry = 8;  // about what a dense kernel does in the time of one entry
  return cols > narrow && cells_per_entry * n_entries < 1.0 * rows * cols;
}

template <class Scalar>
bool is_mostly_zeros(const MatrixSource<Scalar>& source) {
  return source.is_sparse() &&
         is_mostly_zeros(source.rows(), source.cols(), EntryCounts(source).all);
}

/// Throws std::length_error if `cause` needs more dense copies of some sparse rows than would fit.
inline void require_room_for_dense(Index rows, Index cols, int copies, const char* cause) {
  const double needs = 8.0 * copies * rows * cols, has = usable_memory();
  if (needs <= has) return;
  throw std::length_error(concat(cause, " makes sparse rows dense, and ", rows, " x ", cols,
                                 " cells then need ", std::ceil(needs / 1e8) / 10,
                                 " GB, but this process may use ", std::floor(has / 1e8) / 10,
                                 " GB"));
}

}  // namespace soft_clustering::detail
