#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/evclus/dense_stress.hpp"
#include "soft_clustering/evclus/simplex_qp.hpp"

namespace soft_clustering::detail {

struct Placement {
  Eigen::MatrixXd masses;
  double misfit, norm;  // Σ (κ - δ)² and Σ δ², over the known pairs of an object and a reference
};

/// Gives each object the masses that best fit its dissimilarities to references whose masses stay
/// fixed: it minimises mᵀ (Wᵀ W) m - 2 δᵀ W m on the simplex, starting from total ignorance.
class Placer {
 public:
  /// `conflicts` is W = M Ξ of the references.
  Placer(const Objects& references, const Eigen::MatrixXd& conflicts, Index n_clusters,
         const Scale& scale, bool allow_missing)
      : references_(references),
        w_(conflicts.transpose()),
        gram_(gram_matrix(Panels<double>(conflicts).span())),
        n_clusters_(n_clusters),
        scale_(scale),
        allow_missing_(allow_missing) {}

  Placement place(const Objects& objects, const Threads& threads) const {
    Eigen::MatrixXd masses(objects.size(), w_.rows());
    const Index tasks =
        task_count(objects.n_panels(), objects.cycles() * objects.size() * w_.cols());
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(2, tasks);
    threads.run(objects.n_panels(), tasks, [&](const Task& task) {
      const Panels<double> strip(height, w_.cols());
      Eigen::Vector2d sum(0, 0);
      for (Index p = task.begin; p < task.end; ++p) {
        sum += place_panel(objects, p * height, strip.span(), masses);
      }
      sums.col(task.index) = sum;
    });
    return {std::move(masses), std::max(sums.row(0).sum(), 0.0), sums.row(1).sum()};
  }

 private:
  static constexpr Index height = Objects::height;

  Eigen::Vector2d place_panel(const Objects& objects, Index row, PanelSpan<double> strip,
                              Eigen::MatrixXd& masses) const {
    const Index sets = w_.rows();
    const Index rows = std::min(height, objects.size() - row);
    objects.measure(row, references_, 0, strip.cols, strip.data);
    const std::vector<std::vector<Index>> unknown = clear_unknown(strip);

    Eigen::Matrix<double, height, Eigen::Dynamic> targets =
        Eigen::MatrixXd::Zero(height, sets);  // δᵀ W
    double norm = 0;
    for (Index col = 0; col < strip.cols; col += 64) {
      const PanelSpan<double> part = strip.columns(col, std::min<Index>(64, strip.cols - col));
      Tile delta(part.data, height, part.cols);
      delta.bottomRows(height - rows).setZero();
      scale_.apply(part.data, part.cols, part.data);
      norm += delta.squaredNorm();
      simd::combine<simd::Product>(part, simd::Factors<double>{&w_(0, col), sets, 1},
                                   PanelSpan<double>{targets.data(), 1, sets, 0});
    }

    double misfit = norm;
    SimplexQp qp(sets);
    Eigen::MatrixXd reduced;
    for (Index r = 0; r < rows; ++r) {
      const bool whole = unknown.empty() || unknown[r].empty();
      const Eigen::MatrixXd& curvature = whole ? gram_ : (reduced = gram_without(unknown[r]));
      qp.mass.setUnit(n_clusters_);
      qp.slope = curvature.col(n_clusters_) - targets.row(r).transpose();
      qp.minimise(curvature);
      misfit += qp.mass.dot(qp.slope - targets.row(r).transpose());
      masses.row(row + r) = qp.mass;
    }
    return {misfit, norm};
  }

  /// Sets unknown dissimilarities to 0, and returns the references concerned for each row.
  std::vector<std::vector<Index>> clear_unknown(PanelSpan<double> strip) const {
    std::vector<std::vector<Index>> unknown(allow_missing_ ? height : 0);
    for (Index e = 0; allow_missing_ && e < height * strip.cols; ++e) {
      if (!is_nan(strip.data[e])) continue;
      strip.data[e] = 0;
      unknown[e % height].push_back(e / height);
    }
    return unknown;
  }

  Eigen::MatrixXd gram_without(const std::vector<Index>& unknown) const {
    if (std::ssize(unknown) == w_.cols()) return Eigen::MatrixXd::Zero(w_.rows(), w_.rows());
    Eigen::MatrixXd left_out(std::ssize(unknown), w_.rows());
    for (Index u = 0; u < left_out.rows(); ++u) left_out.row(u) = w_.col(unknown[u]);
    return gram_ - gram_matrix(Panels<double>(left_out).span());
  }

  const Objects& references_;
  Eigen::MatrixXd w_, gram_;  // Wᵀ and Wᵀ W
  Index n_clusters_;
  Scale scale_;
  bool allow_missing_;
};

}  // namespace soft_clustering::detail
