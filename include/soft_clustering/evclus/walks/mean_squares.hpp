// Squared distances to the centres of groups, from dissimilarities alone. For shares w of a centre,
//
//     D²(x, centre) = Σ_j w_j d²(x, j) - offset,    offset = Σ_i Σ_j w_i w_j d²(i, j) / 2
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/points/points.hpp"
#include "soft_clustering/simd/pack.hpp"

namespace soft_clustering::detail {

struct Centres {
  Shares shares;
  std::vector<double> offsets;
};

/// All results are centres x objects, in units of `unit` squared.
class MeanSquares {
 public:
  /// The shares count the `anchors`.
  MeanSquares(const Objects& anchors, double unit, const Threads& threads)
      : anchors_(anchors), per_unit_(1 / unit), threads_(threads) {}

  /// From the anchors themselves. It sets the offsets.
  Eigen::MatrixXd from_anchors(Centres& centres) {
    const bool direct = anchors_.is_euclidean();
    Eigen::MatrixXd squares = direct ? from(anchors_, centres) : means_among(centres.shares);
    centres.offsets.assign(centres.shares.size(), 0);
    for (Index k = 0; k < squares.rows(); ++k) {
      for (const auto& [i, weight] : centres.shares[k])
        centres.offsets[k] += weight * squares(k, i) / (direct ? 1 : 2);
    }
    if (!direct) subtract(centres.offsets, squares);
    return squares;
  }

  /// `means` may be those of these centres, if the caller keeps them.
  Eigen::MatrixXd from(const Objects& objects, const Centres& centres,
                       const Objects* means = nullptr) const {
    Eigen::MatrixXd squares(std::ssize(centres.shares), objects.size());
    if (anchors_.is_euclidean()) {
      const auto own_means = means ? nullptr : anchors_.means(centres.shares);
      if (!means) means = own_means.get();
      const double factor = std::min(anchors_.features().frame().unit * per_unit_, farthest);
      const auto copy = [&](Index /*task*/, Index row, PanelSpan<double> strip) {
        if (objects.allows_unknown())
          std::replace_if(strip.data, strip.column(0, strip.cols), is_nan<double>, 0.0);
        for (Index r = 0; r < std::min(objects.size() - row, height); ++r) {
          double* own = &squares(0, row + r);
          for (Index k = 0; k < strip.cols; ++k)
            own[k] = std::min(strip.column(0, k)[r] * (factor * factor), farthest * farthest);
        }
      };
      scan_strips(objects, *means, strip_tasks(objects, *means), threads_, copy, true);
      return squares;
    }
    scan_strips(objects, anchors_, strip_tasks(objects, anchors_), threads_,
                [&](Index /*task*/, Index row, PanelSpan<double> strip) {
                  square(strip, objects.allows_unknown());
                  average(strip, centres.shares, row, squares);
                });
    subtract(centres.offsets, squares);
    return squares;
  }

 private:
  static constexpr Index height = Objects::height;
  static constexpr double farthest = 1e50;  // in units; sums of its fourth power are still finite

  struct Square {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(double* d, Index size, double per_unit) {
      using V = simd::Pack<double, Bytes>;
      for (Index e = 0; e < size; e += V::size) {
        const V x = min(V::load(d + e) * per_unit, farthest);
        (x * abs(x)).store(d + e);
      }
    }
  };

  /// Over the entries that are known. A row with none is as far as can be.
  struct Average {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const double* strip, const Share* shares, Index count,
                                           double* means) {
      using V = simd::Pack<double, Bytes>;
      for (Index r = 0; r < height; r += V::size) {
        V sum = 0, known = 0;
        for (const Share* share = shares; share != shares + count; ++share) {
          const V x = V::load(strip + share->object * height + r);
          const V weight = if_less(x, 0, 0, share->weight);
          sum = mul_add(weight, x, sum);
          known = known + weight;
        }
        if_less(0, known, sum / known, farthest * farthest).store(means + r);
      }
    }
  };

  /// An unknown entry becomes -1.
  void square(PanelSpan<double> strip, bool allows_unknown) const {
    if (allows_unknown)
      std::replace_if(strip.data, strip.column(0, strip.cols), is_nan<double>, -1 / per_unit_);
    simd::dispatch<Square>(strip.data, strip.cols * height, per_unit_);
  }

  static void average(PanelSpan<double> strip, const Shares& shares, Index row,
                      Eigen::MatrixXd& squares) {
    double means[height];
    for (Index k = 0; k < squares.rows(); ++k) {
      simd::dispatch<Average>(strip.data, shares[k].data(), std::ssize(shares[k]), &means[0]);
      for (Index i = row; i < std::min(squares.cols(), row + height); ++i)
        squares(k, i) = means[i - row];
    }
  }

  /// Dissimilarities that are not Euclidean can give less than 0.
  static void subtract(const std::vector<double>& offsets, Eigen::MatrixXd& squares) {
    for (Index i = 0; i < squares.cols(); ++i) {
      for (Index k = 0; k < squares.rows(); ++k)
        squares(k, i) = std::max(squares(k, i) - offsets[k], 0.0);
    }
  }

  Eigen::MatrixXd means_among(const Shares& shares) {
    const Index n = anchors_.size();
    if (among_.size() == 0) {
      among_ = Panels<double>(n, n);
      scan_strips(anchors_, anchors_, strip_tasks(anchors_, anchors_), threads_,
                  [&](Index /*task*/, Index row, PanelSpan<double> strip) {
                    square(strip, anchors_.allows_unknown());
                    std::copy_n(strip.data, n * height, among_.span().column(row / height, 0));
                  });
    }
    Eigen::MatrixXd means(std::ssize(shares), n);
    threads_.for_each(anchors_.n_panels(), static_cast<double>(n * height), [&](Index p) {
      average(among_.span().panels(p, 1), shares, p * height, means);
    });
    return means;
  }

  const Objects& anchors_;
  double per_unit_;
  Threads threads_;
  Panels<double> among_;  // the anchors' squared dissimilarities, once they are needed
};

}  // namespace soft_clustering::detail
