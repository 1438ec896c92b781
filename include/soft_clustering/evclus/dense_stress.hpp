#pragma once

#include <memory>
#include <vector>

#include "soft_clustering/evclus/policies.hpp"
#include "soft_clustering/evclus/triangle.hpp"

namespace soft_clustering::detail {

/// Wᵀ W. Not Eigen's product, whose own threads would change the bits.
inline Eigen::MatrixXd gram_matrix(PanelSpan<const double> w) {
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(w.cols, w.cols);
  for (Index p = 0; p < w.count; p += 16) {
    const auto some = w.panels(p, std::min<Index>(16, w.count - p));
    simd::add_inner_products(some, some, gram.data(), w.cols);
  }
  return gram;
}

/// The stress over all pairs. κ has low rank, so Δ W is the only work of order n²:
///
///     G W = M (Wᵀ W) - diag(κ_ii) W - Δ W
///
/// Δ W is updated by the change in W. The error of a product in float is then in proportion to
/// the step, and J's differences stay accurate all the way to convergence. J itself keeps an offset
/// of about 1e-7, which exact_stress does not have.
class DenseStress : public Stress {
 public:
  DenseStress(const Objects& objects, const Scale& scale, const Threads& threads,
              bool in_double = false) {
    if (in_double) {
      delta_ = std::make_unique<Triangle<double>>(objects, scale, threads);
    } else {
      delta_ = std::make_unique<Triangle<float>>(objects, scale, threads);
    }
    norm_ = delta_->sum_of_squares();
  }

  double evaluate(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                  Eigen::MatrixXd& residuals) override {
    update_product(masses, conflicts);
    gram_ = gram_matrix(Panels<double>(conflicts).span());
    const Panels<double> fitted(masses.rows(), masses.cols());
    fitted.fill(0);
    simd::combine<simd::Product>(Panels<double>(masses).span(),
                                 simd::Factors<double>{gram_.data(), 1, gram_.rows()},
                                 fitted.span());
    residuals.resizeLike(masses);
    fitted.span().copy_to(residuals.data(), masses.rows(), masses.rows());

    Eigen::VectorXd own = Eigen::VectorXd::Zero(masses.rows());  // κ_ii
    for (Index a = 0; a < masses.cols(); ++a) own += masses.col(a).cwiseProduct(conflicts.col(a));
    const double squares = residuals.cwiseProduct(masses).sum() - own.squaredNorm();  // Σ_{i≠j} κ²
    for (Index a = 0; a < masses.cols(); ++a) {
      residuals.col(a) -= own.cwiseProduct(conflicts.col(a)) + product_.col(a);
    }
    return (squares / 2 - cross_ + norm_) / norm();
  }

  const Eigen::MatrixXd& curvature(Index /*i*/, Eigen::MatrixXd& /*buffer*/) const override {
    return gram_;
  }

 private:
  void update_product(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts) {
    if (masses_.cols() != masses.cols()) {
      masses_ = conflicts_ = product_ = Eigen::MatrixXd::Zero(masses.rows(), masses.cols());
      cross_ = 0;
    }
    std::vector<Index> changed;
    for (Index a = 0; a < masses.cols(); ++a) {
      if (conflicts.col(a) != conflicts_.col(a)) changed.push_back(a);
    }
    Eigen::MatrixXd step(masses.rows(), std::ssize(changed));
    for (Index c = 0; c < step.cols(); ++c)
      step.col(c) = conflicts.col(changed[c]) - conflicts_.col(changed[c]);
    if (!changed.empty()) step = delta_->times(step);

    // Ξ and Δ are symmetric, so ⟨M, Δ W⟩ changes by ⟨M' - M, Δ W + Δ W'⟩.
    cross_ += 2 * (masses - masses_).cwiseProduct(product_).sum();
    for (Index c = 0; c < step.cols(); ++c) {
      cross_ += (masses.col(changed[c]) - masses_.col(changed[c])).dot(step.col(c));
      product_.col(changed[c]) += step.col(c);
    }
    masses_ = masses;
    conflicts_ = conflicts;
  }

  std::unique_ptr<ScaledMatrix> delta_;
  Eigen::MatrixXd masses_, conflicts_, product_, gram_;  // M, W, Δ W and Wᵀ W, as last evaluated
  double cross_ = 0;                                     // ⟨M, Δ W⟩ = Σ_{i≠j} κ_ij δ_ij
};

/// J by its definition, in double, from the dissimilarities themselves.
inline double exact_stress(const Objects& objects, const Scale& scale,
                           const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                           const Threads& threads) {
  const Panels<double> rows(masses);
  const Eigen::MatrixXd negated = -conflicts.transpose();
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(8, strip_count(objects));  // a cache line apart
  scan_triangle(objects, threads, [&](TriangleTile& tile) {
    double* values = tile.values.data();
    scale.apply(values, tile.values.cols(), values);
    sums(0, tile.strip) += tile.values.squaredNorm();
    simd::combine<simd::Product>(rows.span().panels(tile.row / Objects::height, 1),
                                 simd::Factors<double>{&negated(0, tile.col), 1, negated.rows()},
                                 PanelSpan<double>{values, 1, tile.values.cols(), 0});
    tile.clear_outside();
    sums(1, tile.strip) += tile.values.squaredNorm();
  });
  return sums.row(0).sum() > 0 ? sums.row(1).sum() / sums.row(0).sum() : 0;
}

}  // namespace soft_clustering::detail
