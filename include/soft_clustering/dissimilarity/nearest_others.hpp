// The nearest neighbours of all objects among themselves, exactly.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/dissimilarity/neighbours.hpp"
#include "soft_clustering/points/points.hpp"
#include "soft_clustering/simd/listed_rows.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// Ranks the others by |y|² - 2 x·y in float, which is four times as fast as differences in double.
/// The few that rounding could put among the k nearest are then measured exactly.
class ProductSearch {
 public:
  ProductSearch(const Objects& objects, const Threads& threads)
      : objects_(objects),
        n_(objects.size()),
        d_(objects.features().dims()),
        exact_(n_, d_),
        x_(n_, d_ + 1),
        y_(d_ + 1, n_),
        squares_(n_) {
    const PanelSpan<const double> all = objects.features().upcoming(0, objects.n_panels());
    threads.for_each(n_, 2.0 * d_, [&](Index i) {
      for (Index f = 0; f < d_; ++f) exact_.row(i)[f] = (&all(i, 0))[f * Objects::height];
      squares_[i] = squared_norm({exact_.row(i), exact_.row(i) + d_});
    });
    const double per_length = 1 / std::sqrt(largest_of(squares_) + tiny);
    multiply(squares_, per_length * per_length);
    x_.fill(0);
    threads.for_each(n_, 2.0 * d_, [&](Index i) {
      float* x = &x_.span()(i, 0);
      for (Index f = 0; f < d_; ++f) {
        x[f * height] = static_cast<float>(exact_.row(i)[f] * per_length);
        y_(f, i) = -2 * x[f * height];
      }
      x[d_ * height] = 1;
      y_(d_, i) = static_cast<float>(squares_[i]);
    });
  }

  Neighbours nearest_others(Index k, const Threads& threads) const {
    Neighbours found(n_, k);
    const double inner = std::sqrt(quantile(squares_, std::min((k + 2.0) / n_, 1.0)));
    const Index panels = x_.span().count;
    std::vector<Panels<float>> strips(threads.size());
    threads.run(panels, task_count(panels, (0.5 + d_ / 16.0) * n_ * n_), [&](const Task& task) {
      Panels<float>& strip = strips[task.worker];
      if (strip.size() == 0) strip = Panels<float>(height, n_);
      ShortList<float> list(k);
      for (Index p = task.begin; p < task.end; ++p)
        search_panel(p, inner, strip.span(), list, found);
    });
    return found;
  }

 private:
  static constexpr Index height = panel_rows<float>;
  static constexpr double tiny = std::numeric_limits<double>::min();
  static constexpr float largest = std::numeric_limits<float>::max();

  struct SquaredDistances {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const simd::PaddedRows& rows, Index i,
                                           std::span<Neighbour> others) {
      using Register = simd::Register<double, Bytes>;
      const auto* x = reinterpret_cast<const typename Register::InMemory*>(rows.row(i));
      for (Neighbour& other : others) {
        const auto* y = reinterpret_cast<const typename Register::InMemory*>(rows.row(other.who));
        typename Register::Type sum{};
        for (Index a = 0; a < rows.width() / (Bytes / 8); ++a) sum += (x[a] - y[a]) * (x[a] - y[a]);
        other.d = simd::sum_lanes<double, Bytes>(sum);
      }
    }
  };

  /// Twice the rounding error of an entry, which is at most (d + 3) ε (|y|² + 2 |x| |y|). A
  /// neighbour y is no farther from x than the k + 1 innermost rows are, so |y| is at most 2 |x| +
  /// `inner`.
  float slack(Index i, double inner) const {
    constexpr double epsilon = std::numeric_limits<float>::epsilon() / 2, underflow = 1e-30;
    const double x = std::sqrt(squares_[i]), y = std::min(2 * x + inner, 1.0);
    return static_cast<float>(2 * (d_ + 3) * epsilon * y * (y + 2 * x) + underflow);
  }

  void search_panel(Index p, double inner, PanelSpan<float> strip, ShortList<float>& list,
                    Neighbours& found) const {
    const Index first = p * height, rows = std::min(height, n_ - first);
    const Index k = std::ssize(found.slots(0));
    simd::combine<simd::FreshProduct>(x_.span().panels(p, 1), {y_.data(), 1, d_ + 1}, strip);
    float slacks[height];
    for (Index r = 0; r < height; ++r) {
      if (r < rows) strip(r, first + r) = largest;
      slacks[r] = r < rows ? slack(first + r, inner) : -largest;
    }
    list.find(strip, slacks);
    std::vector<double> squares(ceil_div(k, Objects::height) * Objects::height);
    for (Index r = 0; r < rows; ++r) {
      const std::span<Neighbour> close = list.least(r, slacks[r]);
      simd::dispatch_with_subnormals<SquaredDistances>(exact_, first + r, close);
      std::sort(close.begin(), close.end());
      const Index count = std::min<Index>(k, std::ssize(close));
      for (Index s = 0; s < count; ++s) squares[s] = close[s].d;
      objects_.from_squares(squares);
      for (Index s = 0; s < count; ++s) found.slots(first + r)[s] = {squares[s], close[s].who};
    }
  }

  const Objects& objects_;
  Index n_, d_;
  simd::PaddedRows exact_;
  Panels<float> x_;              // the rows, scaled into the unit ball, and then a 1
  Matrix<float> y_;              // for each of those rows y, a column of -2 y and then |y|²
  std::vector<double> squares_;  // |y|²
};

/// The k nearest others of each. The objects must keep their rows.
inline Neighbours nearest_others(const Objects& objects, Index k, const Threads& threads) {
  if (objects.is_euclidean()) return ProductSearch(objects, threads).nearest_others(k, threads);
  if (objects.edges()) return nearest_in_graph(objects, objects, k);
  const Neighbours with_self = nearest(objects, objects, k + 1, threads);
  Neighbours found(objects.size(), k);
  for (Index i = 0; i < objects.size(); ++i) {
    Index count = 0;
    for (const Neighbour& other : with_self.of(i)) {
      if (other.who != i && count < k) found.slots(i)[count++] = other;
    }
  }
  return found;
}

}  // namespace soft_clustering::detail
