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
        w_(transposed(conflicts)),
        gram_(gram_matrix(Panels<double>(conflicts).span())),
        n_clusters_(n_clusters),
        scale_(scale),
        allow_missing_(allow_missing) {}

  Placement place(const Objects& objects, const Threads& threads) const {
    Eigen::MatrixXd masses(objects.size(), w_.rows());
    const Index tasks =
        task_count(objects.n_panels(), objects.cycles() * objects.size() * w_.cols());
    std::vector<double> misfits(tasks), norms(tasks);
    threads.run(objects.n_panels(), tasks, [&](const Task& task) {
      const Panels<double> strip(height, w_.cols());
      for (Index p = task.begin; p < task.end; ++p) {
        const auto [misfit, norm] = place_panel(objects, p * height, strip.span(), masses);
        misfits[task.index] += misfit;
        norms[task.index] += norm;
      }
    });
    return {std::move(masses), std::max(sum(misfits), 0.0), sum(norms)};
  }

 private:
  static constexpr Index height = Objects::height;

  struct Sums {
    double misfit, norm;
  };

  Sums place_panel(const Objects& objects, Index row, PanelSpan<double> strip,
                   Eigen::MatrixXd& masses) const {
    const Index sets = w_.rows();
    const Index rows = std::min(height, objects.size() - row);
    objects.measure(row, references_, 0, strip.cols, strip.data);
    const std::vector<std::vector<Index>> unknown = clear_unknown(strip);
    for (Index c = 0; rows < height && c < strip.cols; ++c)
      std::fill(strip.column(0, c) + rows, strip.column(0, c + 1), 0.0);

    const Panels<double> targets(height, sets);  // δᵀ W
    targets.fill(0);
    double norm = 0;
    for (Index col = 0; col < strip.cols; col += 64) {
      const PanelSpan<double> part = strip.columns(col, std::min<Index>(64, strip.cols - col));
      scale_.apply(part.data, part.cols, part.data);
      norm += squared_norm({part.data, part.column(0, part.cols)});
      simd::combine<simd::Product>(part, simd::Factors<double>{&w_(0, col), sets, 1},
                                   targets.span());
    }

    double misfit = norm;
    SimplexQp qp(sets);
    Eigen::MatrixXd reduced;
    for (Index r = 0; r < rows; ++r) {
      const bool whole = unknown.empty() || unknown[r].empty();
      const Eigen::MatrixXd& curvature = whole ? gram_ : (reduced = gram_without(unknown[r]));
      for (Index a = 0; a < sets; ++a) {
        qp.mass[a] = a == n_clusters_ ? 1 : 0;
        qp.slope[a] = curvature(a, n_clusters_) - targets.span()(r, a);
      }
      qp.minimise(curvature);
      for (Index a = 0; a < sets; ++a) {
        misfit += qp.mass[a] * (qp.slope[a] - targets.span()(r, a));
        masses(row + r, a) = qp.mass[a];
      }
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
    const Eigen::MatrixXd left_out =
        gram_matrix(Panels<double>(transposed(take_columns(w_, unknown))).span());
    Eigen::MatrixXd gram = gram_;
    add_scaled(entries(gram), -1, entries(left_out));
    return gram;
  }

  const Objects& references_;
  Eigen::MatrixXd w_, gram_;  // Wᵀ and Wᵀ W
  Index n_clusters_;
  Scale scale_;
  bool allow_missing_;
};

}  // namespace soft_clustering::detail
