#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "soft_clustering/core/vectors.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/evclus/objective/scaled_matrix.hpp"
#include "soft_clustering/evclus/objective/triangle_kernels.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"

namespace soft_clustering::detail {

/// Δ as the square tiles of its upper triangle, strip after strip. An unknown pair is 0.
template <class T>
class Triangle : public ScaledMatrix {
 public:
  static constexpr Index side = panel_rows<T>;

  static double bytes(Index n) {
    const auto strips = static_cast<double>(ceil_div(n, side));
    return strips * (strips + 1) / 2 * side * side * sizeof(T);
  }

  Triangle(const Objects& objects, const Scale& scale, const Threads& threads)
      : n_(objects.size()),
        strips_(ceil_div(n_, side)),
        threads_(threads),
        tiles_(strips_ * (strips_ + 1) / 2 * side, side) {
    std::fill_n(strip(strips_ - 1).column(strips_ - 1, 0), side * side, T(0));
    std::vector<double> squares(strip_count(objects));
    scan_triangle(objects, threads, [&](const TriangleTile& tile) {
      if (objects.allows_unknown()) clear_unknown(tile.entries());
      for (Index c = 0; c < tile.values.cols; c += side) {
        const PanelSpan<T> into = strip((tile.col + c) / side);
        if (tile.row >= into.count * side) continue;
        T* corner = &into(tile.row, 0);
        scale.apply(tile.values.column(0, c), into.cols, corner, side);
        squares[tile.strip] += simd::dispatch<SumOfSquares<T>>(corner, into.cols);
      }
    });
    sum_of_squares_ = sum(squares);
  }

  Index size() const override { return n_; }
  double sum_of_squares() const override { return sum_of_squares_; }

  /// A column of zeros in X costs nothing.
  void add_product(PanelSpan<const double> x, PanelSpan<double> out) override {
    const std::vector<Index> used = used_columns(x);
    const Index k = std::ssize(used);
    if (k == 0) return;
    if (factors_.span().cols != k) make_room(k);
    const PanelSpan<T> factors = factors_.span();
    for (Index c = 0; c < k; ++c)
      simd::dispatch<Narrow<T>>(x.columns(used[c], 1), factors.columns(c, 1));

    // Strips are dealt to groups forwards and back, which evens out their lengths.
    const Index groups = std::ssize(partial_);
    threads_.run(groups, groups, [&](const Task& task) {
      partial_[task.index].fill(0);
      const Panels<T> lanes(side * side / 4, k);
      for (Index s = 0; s < strips_; ++s) {
        const Index turn = (strips_ - 1 - s) % (2 * groups);
        if (std::min(turn, 2 * groups - 1 - turn) != task.index) continue;
        simd::dispatch<StripProduct<T>>(typename StripProduct<T>::Operands{
            strip(s), factors, partial_[task.index].span(), lanes.data()});
      }
    });
    threads_.run(x.count, task_count(x.count, cycles_per_entry * n_ * k * groups),
                 [&](const Task& task) {
                   simd::dispatch<AddPartials<T>>(partial_, used, task.begin, task.end, out);
                 });
  }

 private:
  static constexpr double cycles_per_entry = 0.1;

  static std::vector<Index> used_columns(PanelSpan<const double> x) {
    std::vector<Index> used;
    for (Index c = 0; c < x.cols; ++c) {
      Index p = 0;
      while (p < x.count && std::count(x.column(p, c), x.column(p, c + 1), 0.0) == Objects::height)
        ++p;
      if (p < x.count) used.push_back(c);
    }
    return used;
  }

  void make_room(Index k) {
    factors_ = Panels<T>(n_, k);
    factors_.fill(0);
    const Index most_groups = 4 + n_ / 2048 * 2;  // so that their sums stay small beside the tiles
    partial_.resize(std::min(task_count(strips_ / 2, cycles_per_entry * n_ * n_ * k), most_groups));
    for (Panels<T>& part : partial_) part = Panels<T>(n_, k);
  }

  PanelSpan<T> strip(Index s) const {
    return tiles_.span().panels(s * (s + 1) / 2, s + 1).columns(0, std::min(side, n_ - s * side));
  }

  Index n_, strips_;
  Threads threads_;
  Panels<T> tiles_, factors_;
  std::vector<Panels<T>> partial_;  // of the product, one for each group of strips
  double sum_of_squares_ = 0;
};

inline std::unique_ptr<ScaledMatrix> make_triangle(const Objects& objects, const Scale& scale,
                                                   const Threads& threads, bool in_double = false) {
  if (in_double) return std::make_unique<Triangle<double>>(objects, scale, threads);
  return std::make_unique<Triangle<float>>(objects, scale, threads);
}

}  // namespace soft_clustering::detail
