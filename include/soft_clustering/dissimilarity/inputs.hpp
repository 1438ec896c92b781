// Ways to give dissimilarities other than as features or a square matrix.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/source.hpp"

namespace soft_clustering {

enum class Metric {
  euclidean,
  precomputed,  ///< the input is the n x n matrix of dissimilarities
  manhattan,
  cosine,  ///< 1 - cos of the angle between two rows
};

/// The dissimilarities d(i, j) of n objects. It is called only with i < j, more than once for a
/// pair, and from several threads at once unless n_threads is 1.
template <std::invocable<Index, Index> Function>
class Pairwise : public MatrixSource<double> {
 public:
  Pairwise(Index n, Function d) : n_(n), d_(std::move(d)) {
    detail::require_at_least("the number of objects", n, 0);
  }

  Index rows() const override { return n_; }
  Index cols() const override { return n_; }
  bool is_pairwise() const override { return true; }

  void copy_block(Index row, Index col, Block out) const override {
    for (Index j = col; j < col + out.cols(); ++j) {
      for (Index i = row; i < row + out.rows(); ++i) {
        out(i - row, j - col) =
            i == j ? 0 : static_cast<double>(d_(std::min(i, j), std::max(i, j)));
      }
    }
  }

 private:
  Index n_;
  Function d_;
};

template <std::invocable<Index, Index> Function>
Pairwise<Function> pairwise(Index n, Function d) {
  return {n, std::move(d)};
}

/// A view of the triangle d(0, 1), d(0, 2), ..., d(1, 2), ..., as SciPy's pdist and R's dist store
/// it. `values` is an Eigen vector, a std::vector or a std::span, and must outlive the view.
template <class Values>
auto condensed(const Values& values) {
  const auto size = static_cast<Index>(values.size());
  const auto n = static_cast<Index>(std::llround((1 + std::sqrt(1 + 8.0 * size)) / 2));
  if (n * (n - 1) / 2 != size) {
    detail::refuse("a condensed triangle has n (n - 1) / 2 entries, and ", size, " fits no n");
  }
  return pairwise(
      n, [&values, n](Index i, Index j) { return values[i * (2 * n - i - 3) / 2 + j - 1]; });
}

struct Pair {
  Index i, j;
  double dissimilarity;
};

/// The known pairs; all others are unknown. A pair that is listed twice counts twice.
struct PairList {
  Index n_objects = 0;
  std::vector<Pair> pairs{};
};

/// k random partners for each object, as k-EVCLUS uses.
template <std::invocable<Index, Index> Function>
PairList random_partners(Index n, Index k, const Function& d, std::uint64_t seed = 0) {
  if (k < 1 || k >= n) detail::refuse("k is ", k, ", but must be between 1 and n - 1 = ", n - 1);
  detail::Random random(seed);
  PairList list{n};
  list.pairs.reserve(n * k);
  for (Index i = 0; i < n; ++i) {
    for (const Index other : random.spread_sample(n - 1, k)) {
      const Index j = other < i ? other : other + 1;
      list.pairs.push_back({i, j, static_cast<double>(d(std::min(i, j), std::max(i, j)))});
    }
  }
  return list;
}

}  // namespace soft_clustering
