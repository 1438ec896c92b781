#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

#include "soft_clustering/core/memory.hpp"
#include "soft_clustering/core/pages.hpp"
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

  /// calloc, because the system's pages are zeros already.
  explicit Memo(const MatrixSource<double>& source)
      : source_(source),
        known_(static_cast<Bits*>(std::calloc(entries_for(source.rows()), sizeof(Bits)))) {
    if (!known_) throw std::bad_alloc();
    prefer_huge_pages(known_.get(), sizeof(Bits) * entries_for(source.rows()));
  }

  Index rows() const override { return source_.rows(); }
  Index cols() const override { return source_.cols(); }
  bool is_pairwise() const override { return true; }

  void copy_block(Index row, Index col, Block out) const override {
    for (Index j = col; j < col + out.cols(); ++j) {
      for (Index i = row, end = row; i < row + out.rows(); i = end) {
        end = std::min<Index>(row + out.rows(), (i / side + 1) * side);
        if (i < j) end = std::min(end, j);
        copy_run(i, j, {&out(i - row, j - col), static_cast<std::size_t>(end - i)});
      }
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

  /// Of the pair i <= j.
  Bits* place(std::size_t i, std::size_t j) const {
    const std::size_t tile = j / side * (j / side + 1) / 2 + i / side;
    return known_.get() + (tile * side + j % side) * side + i % side;
  }

  /// Column j from row i, within one tile and on one side of the diagonal.
  void copy_run(Index i, Index j, std::span<double> out) const {
    Bits* known = i < j ? place(i, j) : place(j, i);
    const std::size_t step = i < j ? 1 : side;
    const auto recall = [&](Index r) {
      return __atomic_load_n(known + r * step, __ATOMIC_RELAXED);
    };
    const auto size = std::ssize(out);
    for (Index r = 0; r < size;) {
      if (const Bits bits = recall(r); bits != 0) {
        out[r++] = std::bit_cast<double>(~bits);
        continue;
      }
      Index end = r + 1;
      while (end < size && recall(end) == 0) ++end;
      source_.copy_block(i + r, j, as_block(&out[r], end - r, 1, end - r));
      for (; r < end; ++r) {
        __atomic_store_n(known + r * step, ~std::bit_cast<Bits>(out[r]), __ATOMIC_RELAXED);
      }
    }
  }

  const MatrixSource<double>& source_;
  std::unique_ptr<Bits, Free> known_;
};

}  // namespace soft_clustering::detail
