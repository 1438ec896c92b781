// Ways to give dissimilarities other than as features or a square matrix.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/source.hpp"

namespace soft_clustering {

/// How the input gives the dissimilarity of two objects.
enum class Metric {
  euclidean,    ///< the straight distance between two rows
  precomputed,  ///< the input is the n x n matrix of dissimilarities
  manhattan,    ///< the sum of the absolute differences between two rows
  cosine,       ///< 1 - cos of the angle between two rows
};

/// The name of each Metric, in their order, as saved models, the tool and Python spell it.
inline constexpr std::array<std::string_view, 4> metric_names{"euclidean", "precomputed",
                                                              "manhattan", "cosine"};

/// The metric's entry in metric_names.
constexpr std::string_view name_of(Metric metric) {
  return metric_names.at(static_cast<std::size_t>(metric));
}

/// The metric with this name. Throws std::invalid_argument, with the names, if there is none.
inline Metric metric_named(std::string_view name) {
  std::string choices;
  for (std::size_t m = 0; m < metric_names.size(); ++m) {
    if (metric_names[m] == name) return static_cast<Metric>(m);
    choices.append(m == 0 ? "" : ", ").append(metric_names[m]);
  }
  detail::refuse("the metric '", name, "' is not one of ", choices);
}

/// The dissimilarities d(i, j) of n objects. It is called only with i < j, more than once for a
/// pair, and from several threads at once unless n_threads is 1.
template <std::invocable<Index, Index> Function>
class Pairwise : public MatrixSource<double> {
 public:
  /// Keeps `d`. A fit may store the values of one that `is_costly`, which is any but a look-up.
  /// Throws std::invalid_argument if n is negative.
  Pairwise(Index n, Function d, bool is_costly = true)
      : n_(n), d_(std::move(d)), is_costly_(is_costly) {
    detail::require_at_least("the number of objects", n, 0);
  }

  Index rows() const override { return n_; }
  Index cols() const override { return n_; }
  bool is_pairwise() const override { return true; }
  bool is_costly() const override { return is_costly_; }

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
  bool is_costly_;
};

/// An input of n objects whose dissimilarities are d(i, j); see Pairwise.
template <std::invocable<Index, Index> Function>
Pairwise<Function> pairwise(Index n, Function d) {
  return {n, std::move(d)};
}

/// The n for which a condensed triangle has `size` entries. Throws std::invalid_argument if none.
inline Index condensed_objects(Index size) {
  const auto n = static_cast<Index>(std::llround((1 + std::sqrt(1 + 8.0 * size)) / 2));
  if (n * (n - 1) / 2 != size) {
    detail::refuse("a condensed triangle has n (n - 1) / 2 entries, and ", size, " fits no n");
  }
  return n;
}

/// The place of the pair i < j in the condensed triangle of n objects.
constexpr Index condensed_index(Index n, Index i, Index j) {
  return i * (2 * n - i - 3) / 2 + j - 1;
}

namespace detail {

/// Whether Values only points to its entries, so that a copy is cheap and sees the same ones.
template <class Values>
inline constexpr bool is_view = false;
template <class T, std::size_t Size>
inline constexpr bool is_view<std::span<T, Size>> = true;
template <class Plain, int Options, class Stride>
inline constexpr bool is_view<Eigen::Map<Plain, Options, Stride>> = true;
template <class Whole, int Size>
inline constexpr bool is_view<Eigen::VectorBlock<Whole, Size>> = true;
template <class Whole, int Rows, int Cols, bool Inner>
inline constexpr bool is_view<Eigen::Block<Whole, Rows, Cols, Inner>> = true;

}  // namespace detail

/// A view of the triangle d(0, 1), d(0, 2), ..., d(1, 2), ..., as SciPy's pdist and R's dist store
/// it. `values` is an Eigen vector, a std::vector or a std::span, whose entries must outlive the
/// view. Throws std::invalid_argument unless there are n (n - 1) / 2 of them.
template <class Values>
auto condensed(const Values& values) {
  using Held = std::conditional_t<detail::is_view<Values>, Values, const Values&>;
  const Index n = condensed_objects(static_cast<Index>(values.size()));
  const auto look_up = [held = std::tuple<Held>(values), n](Index i, Index j) {
    return std::get<0>(held)[condensed_index(n, i, j)];
  };
  return Pairwise(n, look_up, false);
}

/// A temporary that owns its entries would be gone before they are read: give it a name first.
template <class Values>
  requires(!detail::is_view<Values>)
void condensed(const Values&& values) = delete;

/// Two objects and their dissimilarity.
struct Pair {
  Index i;               ///< one object, from 0
  Index j;               ///< the other
  double dissimilarity;  ///< finite and not negative
};

/// The known pairs; all others are unknown. A pair that is listed twice has the mean of its values.
struct PairList {
  Index n_objects = 0;        ///< n, which counts objects without a pair too
  std::vector<Pair> pairs{};  ///< in any order
};

/// k random partners for each object, as k-EVCLUS uses, with their dissimilarities d(i, j).
/// Throws std::invalid_argument unless k is from 1 to n - 1.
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
