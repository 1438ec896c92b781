#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/evclus/scaling.hpp"
#include "soft_clustering/evclus/strip_product.hpp"

namespace soft_clustering::detail {

/// The symmetric matrix Δ, in either precision.
class ScaledMatrix {
 public:
  virtual ~ScaledMatrix() = default;

  /// Over the pairs i < j.
  virtual double sum_of_squares() const = 0;

  /// Δ X.
  virtual Eigen::MatrixXd times(const Eigen::MatrixXd& x) const = 0;
};

/// Δ as the square tiles of its upper triangle, strip after strip.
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
    Eigen::VectorXd squares = Eigen::VectorXd::Zero(strip_count(objects));
    scan_triangle(objects, threads, [&](const TriangleTile& tile) {
      for (Index c = 0; c < tile.values.cols(); c += side) {
        const PanelSpan<T> into = strip((tile.col + c) / side);
        if (tile.row >= into.count * side) continue;
        T* corner = &into(tile.row, 0);
        scale.apply(&tile.values(0, c), into.cols, corner, side);
        using Column = Eigen::Map<const Eigen::Array<T, Objects::height, 1>>;
        Eigen::Array<T, Objects::height, 1> sums = Column(corner).square();
        for (Index j = 1; j < into.cols; ++j) sums += Column(corner + j * side).square();
        squares[tile.strip] += sums.template cast<double>().sum();
      }
    });
    sum_of_squares_ = squares.sum();
  }

  double sum_of_squares() const override { return sum_of_squares_; }

  Eigen::MatrixXd times(const Eigen::MatrixXd& x) const override {
    const Index k = x.cols();
    const Panels<T> panels(x);
    const PanelSpan<const T> factors = panels.span();
    Eigen::MatrixXd product = Eigen::MatrixXd::Zero(n_, k);

    // Strips are dealt to groups forwards and back, which evens out their lengths.
    const Index groups =
        std::min<Index>(task_count(strips_ / 2, 0.1 * n_ * n_ * k), 4 + n_ / 2048 * 2);
    std::vector<Panels<T>> partial(groups);
    threads_.run(groups, groups, [&](const Task& task) {
      partial[task.index] = Panels<T>(n_, k);
      partial[task.index].fill(0);
      const Panels<T> lanes(side * side / 4, k);
      for (Index s = 0; s < strips_; ++s) {
        const Index turn = (strips_ - 1 - s) % (2 * groups);
        if (std::min(turn, 2 * groups - 1 - turn) != task.index) continue;
        simd::dispatch<StripProduct<T>>(
            typename StripProduct<T>::Operands{strip(s), factors, partial[task.index].span(),
                                               &product(s * side, 0), n_, lanes.span().data});
      }
    });
    threads_.for_each(strips_, 0.5 * side * k * groups, [&](Index s) {
      const Index rows = std::min(side, n_ - s * side);
      for (const Panels<T>& part : partial) {
        for (Index c = 0; c < k; ++c) {
          Eigen::Map<Eigen::VectorXd>(&product(s * side, c), rows) +=
              Eigen::Map<const Vector<T>>(part.span().column(s, c), rows).template cast<double>();
        }
      }
    });
    return product;
  }

 private:
  PanelSpan<T> strip(Index s) const {
    return tiles_.span().panels(s * (s + 1) / 2, s + 1).columns(0, std::min(side, n_ - s * side));
  }

  Index n_, strips_;
  Threads threads_;
  Panels<T> tiles_;
  double sum_of_squares_ = 0;
};

}  // namespace soft_clustering::detail
