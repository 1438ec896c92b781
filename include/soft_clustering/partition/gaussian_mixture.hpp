// A mixture of Gaussians, by expectation-maximisation from a partition.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/core/interruption.hpp"
#include "soft_clustering/partition/reconciler.hpp"
#include "soft_clustering/partition/scatter.hpp"

namespace soft_clustering::detail {

/// Appends the first rows of one panel as chances, whose logarithms are level + factor x but for a
/// constant. It overwrites x.
inline void add_softmax(PanelSpan<double> x, double factor, Values levels, Index rows,
                        SparseRows& chances) {
  constexpr Index height = panel_rows<double>;
  double best[height];
  std::fill_n(best, height, std::numeric_limits<double>::lowest());
  for (Index k = 0; k < x.cols; ++k) {
    double* logs = x.column(0, k);
    const double level = levels[k];
    for (Index r = 0; r < height; ++r)
      best[r] = std::max(best[r], logs[r] = level + factor * logs[r]);
  }
  const double least = std::log(negligible_chance);
  std::vector<SparseRows::Entry> odds;
  for (Index r = 0; r < rows; ++r) {
    odds.clear();
    for (Index k = 0; k < x.cols; ++k) {
      const double log_odds = x.column(0, k)[r] - best[r];
      if (log_odds > least) odds.push_back({k, log_odds == 0 ? 1 : std::exp(log_odds)});
    }
    add_chances(chances, odds, 0);
  }
}

enum class Covariance { shared, own };

class GaussianMixture {
 public:
  /// `rows` is n x d, with a spread near 1. The weights must outlive it.
  GaussianMixture(const Eigen::MatrixXd& rows, Values weights, Covariance covariance)
      : points_(transposed(rows)), panels_(rows), weights_(weights), covariance_(covariance) {}

  /// The n x K chances after one iteration.
  SparseRows step(const SparseRows& chances) const {
    const Components components = maximise(chances);
    const Index n = points_.cols(), d = points_.rows(), k = chances.cols();
    const Panels<double> round(height, d), squares(height, k);
    SparseRows next(k);
    for (Index p = 0; p < panels_.span().count; ++p) {
      const Index together = covariance_ == Covariance::shared ? k : 1;
      for (Index c = 0; c < k; c += together) {
        whiten(panels_.span().panels(p, 1), components.whitenings[c], round.span());
        simd::combine<simd::SquaredDifference<>>(round.span(), {&components.means(0, c), 1, d},
                                                 squares.span().columns(c, together));
      }
      add_softmax(squares.span(), -0.5, components.levels, std::min(height, n - p * height), next);
    }
    return next;
  }

  SparseRows fit(SparseRows chances, const Reconciler& reconcile) const {
    constexpr int most_iterations = 10;  // from a good partition, more change few labels
    constexpr double settled = 1e-3;     // the share of the weight that an iteration moves
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      Interruption::poll();
      const SparseRows before = std::exchange(chances, reconcile(step(chances)));
      if (moved(before, chances) < settled) break;
    }
    return chances;
  }

 private:
  static constexpr Index height = panel_rows<double>;

  /// The log density of a cluster at x is level - |Wᵀ x - mean|² / 2, but for a constant.
  struct Components {
    std::vector<Eigen::MatrixXd> whitenings;  // W; only one if it is shared
    Eigen::MatrixXd means;
    std::vector<double> levels;
  };

  /// The pooled covariance is drawn towards a round one, and a cluster's own towards the pooled,
  /// each as if by a few more rows. A cluster with fewer rows than columns then stays a cloud.
  Components maximise(const SparseRows& chances) const {
    constexpr double round_rows_per_column = 0.1;
    const ClusterMoments moments(points_, weights_, chances, covariance_ == Covariance::own);
    const auto d = static_cast<double>(points_.rows());
    const double total = sum(moments.sizes), round_rows = round_rows_per_column * d;
    Eigen::MatrixXd pooled = moments.pooled;
    multiply(entries(pooled), 1 / total);
    pooled = shrunk(std::move(pooled), round_rows / (total + round_rows));
    Components components{{}, moments.means, {}};
    if (covariance_ == Covariance::shared) components.whitenings.push_back(whitening(pooled));
    for (Index k = 0; k < chances.cols(); ++k) {
      const double size = moments.sizes[k];
      if (covariance_ == Covariance::own) {
        Eigen::MatrixXd own = moments.scatters[k];
        add_scaled(entries(own), d + 2, entries(pooled));
        multiply(entries(own), 1 / (size + d + 2));
        components.whitenings.push_back(whitening(own));
      }
      const Eigen::MatrixXd& w = components.whitenings.back();
      double level = size > 0 ? std::log(size) : std::numeric_limits<double>::lowest() / 2;
      for (Index f = 0; f < w.cols(); ++f) {
        components.means(f, k) = dot(column(w, f), column(moments.means, k));
        if (covariance_ == Covariance::own) level += std::log(w(f, f));
      }
      components.levels.push_back(level);
    }
    return components;
  }

  /// out = X W, a few columns at a time, because W is upper triangular.
  static void whiten(PanelSpan<const double> x, const Eigen::MatrixXd& w, PanelSpan<double> out) {
    constexpr Index width = 8;
    for (Index first = 0; first < x.cols; first += width) {
      const Index end = std::min(first + width, x.cols);
      simd::combine<simd::FreshProduct>(x.columns(0, end), {&w(0, first), 1, w.rows()},
                                        out.columns(first, end - first));
    }
  }

  /// The weighted mean of the total variation.
  double moved(const SparseRows& before, const SparseRows& after) const {
    double kept = 0;
    for (Index i = 0; i < before.rows(); ++i) {
      for (const auto& [k, chance] : before.row(i)) {
        for (const auto& [now, same] : after.row(i))
          kept += now == k ? weights_[i] * std::min(chance, same) : 0;
      }
    }
    return 1 - kept / sum(weights_);
  }

  Eigen::MatrixXd points_;  // d x n
  Panels<double> panels_;
  Values weights_;
  Covariance covariance_;
};

}  // namespace soft_clustering::detail
