#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "soft_clustering/core/memory.hpp"
#include "soft_clustering/core/source.hpp"

namespace soft_clustering::detail {

/// Costly dissimilarities, each computed when it is first asked for, and then remembered.
class Memo : public MatrixSource<double> {
 public:
  static bool suits(const MatrixSource<double>& source) {
    constexpr double share_of_memory = 0.25;  // the fit and the caller need room too
    return source.is_pairwise() && source.is_costly() &&
           sizeof(Bits) * static_cast<double>(entries_for(source.rows())) <=
               share_of_memory * usable_memory();
  }

  /// calloc, because the system then gives pages only as they are written.
  explicit Memo(const MatrixSource<double>& source)
      : source_(source),
        known_(static_cast<Bits*>(std::calloc(entries_for(source.rows()), sizeof(Bits)))) {
    if (!known_) throw std::bad_alloc();
  }

  Index rows() const override { return source_.rows(); }
  Index cols() const override { return source_.cols(); }
  bool is_pairwise() const override { return true; }

  void copy_block(Index row, Index col, Block out) const override {
    for (Index c = 0; c < out.cols(); ++c) {
      for (Index r = 0; r < out.rows(); ++r)
        out(r, c) = at(std::min(row + r, col + c), std::max(row + r, col + c));
    }
  }

 private:
  using Bits = std::uint64_t;  // inverted, so that 0 can stand for a pair not yet asked for
  static constexpr std::size_t side = 32;  // of a tile, so that rows and columns both stay in cache

  struct Free {
    void operator()(Bits* data) const { std::free(data); }
  };

  static std::size_t entries_for(std::size_t n) {
    const std::size_t strips = n / side + 1;
    return strips * (strips + 1) / 2 * side * side;
  }

  double at(std::size_t i, std::size_t j) const {
    const std::size_t tile = j / side * (j / side + 1) / 2 + i / side;
    Bits* place = known_.get() + (tile * side + j % side) * side + i % side;
    if (const Bits bits = __atomic_load_n(place, __ATOMIC_RELAXED); bits != 0)
      return std::bit_cast<double>(~bits);
    double d = 0;
    source_.copy_block(static_cast<Index>(i), static_cast<Index>(j), as_block(&d, 1, 1, 1));
    __atomic_store_n(place, ~std::bit_cast<Bits>(d), __ATOMIC_RELAXED);
    return d;
  }

  const MatrixSource<double>& source_;
  std::unique_ptr<Bits, Free> known_;
};

}  // namespace soft_clustering::detail
