// Squared distances to the centres of groups, from dissimilarities alone. For shares w of a centre,
//
//     D²(x, centre) = Σ_j w_j d²(x, j) - offset,    offset = Σ_i Σ_j w_i w_j d²(i, j) / 2
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/evclus/walks/centre_gaps.hpp"
#include "soft_clustering/points/points.hpp"
#include "soft_clustering/simd/one_lane.hpp"
#include "soft_clustering/simd/pack.hpp"

namespace soft_clustering::detail {

struct Centres {
  Shares shares;
  std::vector<double> offsets;
};

/// To read the entry of a K x n matrix that a share names, which is seldom in cache.
inline constexpr double cycles_per_share = 50;

/// All results are centres x objects, in units of `unit` squared.
class MeanSquares {
 public:
  /// The shares count the `anchors`.
  MeanSquares(const Objects& anchors, double unit, const Threads& threads)
      : anchors_(anchors), per_unit_(1 / unit), threads_(threads) {}

  /// The centres as objects, if the anchors are Euclidean.
  std::unique_ptr<Objects> means(const Shares& shares) const {
    return anchors_.is_euclidean() ? anchors_.means(shares, threads_) : nullptr;
  }

  /// From the anchors themselves. It sets the offsets.
  Eigen::MatrixXd from_anchors(Centres& centres) {
    Eigen::MatrixXd squares;
    update(centres, means(centres.shares).get(), all_indices(std::ssize(centres.shares)), squares);
    return squares;
  }

  /// The same for the rows of the `moved` centres alone. `means` is what means() gave.
  void update(Centres& centres, const Objects* means, const std::vector<Index>& moved,
              Eigen::MatrixXd& squares) {
    const Index k = std::ssize(centres.shares), n = anchors_.size();
    if (squares.size() == 0) squares = large_matrix<double>(k, n);
    centres.offsets.resize(k);
    if (moved.empty()) return;
    if (means) {
      measure_to_means(anchors_, *means->part(moved), moved, squares);
    } else {
      average_among(centres.shares, moved, squares);
    }
    threads_.for_each(std::ssize(moved), cycles_per_share * n / k, [&](Index s) {
      double offset = 0;
      for (const auto& [i, weight] : centres.shares[moved[s]])
        offset += weight * squares(moved[s], i) / (means ? 1 : 2);
      centres.offsets[moved[s]] = offset;
    });
    if (!means) subtract(centres.offsets, moved, squares);
  }

  /// K x K, between the centres themselves.
  Eigen::MatrixXd between(Centres centres) {
    if (const auto own = means(centres.shares)) return from(*own, centres, own.get());
    return centre_gaps(centres.shares, from_anchors(centres), threads_);
  }

  /// `means` may be those of these centres, if the caller keeps them.
  Eigen::MatrixXd from(const Objects& objects, const Centres& centres,
                       const Objects* means = nullptr) const {
    const std::vector<Index> all = all_indices(std::ssize(centres.shares));
    Eigen::MatrixXd squares = large_matrix<double>(std::ssize(all), objects.size());
    if (anchors_.is_euclidean()) {
      measure_to_means(objects, means ? *means : *anchors_.means(centres.shares, threads_), all,
                       squares);
      return squares;
    }
    const auto average_strip = [&](Index /*task*/, Index row, PanelSpan<double> strip) {
      square(strip, objects.allows_unknown());
      average(strip, centres.shares, all, row, squares);
    };
    const auto average_row = [&](Index i, PanelSpan<double> row) {
      square(row, objects.allows_unknown());
      simd::dispatch<AverageRow>(row.data, centres.shares.data(), column(squares, i));
    };
    scan_strips_or_rows(objects, anchors_, threads_, average_strip, average_row);
    subtract(centres.offsets, all, squares);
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

  /// Over the entries that are known, which are `step` apart. A row with none is as far as can be.
  template <class V>
  SOFT_CLUSTERING_INLINE static V known_average(const double* entries, Index step,
                                                std::span<const Share> shares) {
    V sum = 0, known = 0;
    for (const auto& [object, share] : shares) {
      const V x = V::load(entries + object * step);
      const V weight = if_less(x, 0, 0, share);
      sum = mul_add(weight, x, sum);
      known = known + weight;
    }
    return if_less(0, known, sum / known, farthest * farthest);
  }

  /// For the rows of a strip, and one centre.
  struct Average {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const double* strip, std::span<const Share> shares,
                                           double* means) {
      using V = simd::Pack<double, Bytes>;
      for (Index r = 0; r < height; r += V::size)
        known_average<V>(strip + r, height, shares).store(means + r);
    }
  };

  /// For one row, and all centres.
  struct AverageRow {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const double* row, const std::vector<Share>* shares,
                                           std::span<double> means) {
      for (double& mean : means) mean = known_average<simd::OneLane<double>>(row, 1, *shares++);
    }
  };

  /// Fills the given `rows` of `squares`, one for each of the means.
  void measure_to_means(const Objects& objects, const Objects& means,
                        const std::vector<Index>& rows, Eigen::MatrixXd& squares) const {
    const double factor = std::min(anchors_.features().frame().unit * per_unit_, farthest);
    // `count` objects from `first`, with their entries for one mean side by side.
    const auto copy = [&](Index first, Index count, PanelSpan<double> found, Index step) {
      constexpr Index tile = 8;  // objects: one cache line to read, and few streams to write
      if (objects.allows_unknown())
        std::replace_if(found.data, found.column(0, found.cols), is_nan<double>, 0.0);
      const double scale = factor * factor;
      const Index stride = squares.rows();
      for (Index begin = 0; begin < count; begin += tile) {
        const Index size = std::min(tile, count - begin);
        const double* from = found.data + begin;
        double* to = &squares(0, first + begin);
        for (const Index k : rows) {
          SOFT_CLUSTERING_UNROLL
          for (Index r = 0; r < size; ++r)
            to[r * stride + k] = std::min(from[r] * scale, farthest * farthest);
          from += step;
        }
      }
    };
    const auto copy_row = [&](Index i, PanelSpan<double> row) { copy(i, 1, row, 1); };
    const auto copy_strip = [&](Index /*task*/, Index row, PanelSpan<double> strip) {
      copy(row, std::min(objects.size() - row, height), strip, height);
    };
    scan_strips_or_rows(objects, means, threads_, copy_strip, copy_row, true);
  }

  /// An unknown entry becomes -1.
  void square(PanelSpan<double> strip, bool allows_unknown) const {
    if (allows_unknown)
      std::replace_if(strip.data, strip.column(0, strip.cols), is_nan<double>, -1 / per_unit_);
    simd::dispatch<Square>(strip.data, strip.cols * height, per_unit_);
  }

  static void average(PanelSpan<double> strip, const Shares& shares,
                      const std::vector<Index>& centres, Index row, Eigen::MatrixXd& squares) {
    double means[height];
    for (const Index k : centres) {
      simd::dispatch<Average>(strip.data, std::span<const Share>(shares[k]), &means[0]);
      for (Index i = row; i < std::min(squares.cols(), row + height); ++i)
        squares(k, i) = means[i - row];
    }
  }

  /// Dissimilarities that are not Euclidean can give less than 0.
  static void subtract(const std::vector<double>& offsets, const std::vector<Index>& centres,
                       Eigen::MatrixXd& squares) {
    for (Index i = 0; i < squares.cols(); ++i) {
      for (const Index k : centres) squares(k, i) = std::max(squares(k, i) - offsets[k], 0.0);
    }
  }

  void average_among(const Shares& shares, const std::vector<Index>& centres,
                     Eigen::MatrixXd& means) {
    const Index n = anchors_.size();
    if (among_.size() == 0) {
      among_ = Panels<double>(n, n);
      scan_strips(anchors_, anchors_, strip_tasks(anchors_, anchors_), threads_,
                  [&](Index /*task*/, Index row, PanelSpan<double> strip) {
                    square(strip, anchors_.allows_unknown());
                    std::copy_n(strip.data, n * height, among_.span().column(row / height, 0));
                  });
    }
    threads_.for_each(anchors_.n_panels(), static_cast<double>(n * height), [&](Index p) {
      average(among_.span().panels(p, 1), shares, centres, p * height, means);
    });
  }

  const Objects& anchors_;
  double per_unit_;
  Threads threads_;
  Panels<double> among_;  // the anchors' squared dissimilarities, once they are needed
};

}  // namespace soft_clustering::detail
