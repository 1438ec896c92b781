#pragma once

#include <memory>
#include <vector>

#include "soft_clustering/evclus/objective/stress.hpp"
#include "soft_clustering/evclus/objective/triangle.hpp"
#include "soft_clustering/simd/panel_products.hpp"

namespace soft_clustering::detail {

/// The stress over all pairs. κ has low rank, so Δ W is the only work of order n²:
///
///     G W = M (Wᵀ W) - diag(κ_ii) W - Δ W
///
/// Δ W is updated by the change in W. The error of a product in float is then in proportion to
/// the step, and J's differences stay accurate all the way to convergence. J itself keeps an offset
/// of about 1e-7, which exact_stress does not have.
class DenseStress : public Stress {
 public:
  DenseStress(std::unique_ptr<ScaledMatrix> delta, const Threads& threads)
      : delta_(std::move(delta)), threads_(threads) {
    norm_ = delta_->sum_of_squares();
    partners_ = static_cast<double>(delta_->size() - 1);
  }

  DenseStress(const Objects& objects, const Scale& scale, const Threads& threads)
      : DenseStress(make_triangle(objects, scale, threads), threads) {}

  const Eigen::MatrixXd& curvature(Index /*i*/, Eigen::MatrixXd& /*buffer*/) const override {
    return gram_;
  }

 private:
  double sum_over_pairs(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                        Eigen::MatrixXd& residuals) override {
    move_to(masses, conflicts);
    gram_ = gram_matrix(conflicts_.span(), threads_);
    const Panels<double>& fitted = spare_;
    fitted.fill(0);
    add_product(masses_.span(), gram_, fitted.span(), threads_);
    const double squares = simd::dispatch<Residuals>(masses_.data(), conflicts_.data(),
                                                     product_.data(), fitted.span());
    residuals.resize(masses.rows(), masses.cols());
    fitted.span().copy_to(residuals.data(), masses.rows(), masses.rows());
    return squares / 2 - cross_ + norm_;
  }

  /// Turns M (Wᵀ W) into G W, and returns Σ_{i≠j} κ_ij². All four matrices are laid out alike.
  struct Residuals {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static double run(const double* m, const double* w,
                                             const double* product, PanelSpan<double> fitted) {
      using V = simd::Pack<double, Bytes>;
      constexpr Index height = panel_rows<double>;
      V squares = 0;
      for (Index row = 0; row < fitted.count * height; row += V::size) {
        const Index first = &fitted(row, 0) - fitted.data;
        V own = 0;  // κ_ii
        for (Index e = first; e < first + fitted.stride; e += height)
          own = mul_add(V::load(m + e), V::load(w + e), own);
        V sum = V(0) - own * own;
        for (Index e = first; e < first + fitted.stride; e += height) {
          const V entry = V::load(fitted.data + e);
          sum = mul_add(entry, V::load(m + e), sum);
          (entry - mul_add(own, V::load(w + e), V::load(product + e))).store(fitted.data + e);
        }
        squares = squares + sum;
      }
      return squares.sum();
    }
  };

  /// before = now - before.
  struct Change {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const double* now, double* before, Index size) {
      using V = simd::Pack<double, Bytes>;
      for (Index e = 0; e < size; e += V::size)
        (V::load(now + e) - V::load(before + e)).store(before + e);
    }
  };

  void move_to(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts) {
    if (masses_.span().cols != masses.cols()) {
      for (Panels<double>* matrix : {&masses_, &conflicts_, &product_, &mass_step_, &spare_}) {
        *matrix = Panels<double>(masses.rows(), masses.cols());
        matrix->fill(0);
      }
      cross_ = 0;
    }
    replace(masses_, masses, mass_step_);
    replace(conflicts_, conflicts, spare_);

    // Ξ and Δ are symmetric, so ⟨M, Δ W⟩ changes by ⟨M' - M, Δ W + Δ W'⟩.
    cross_ += dot(entries(mass_step_), entries(product_));
    delta_->add_product(spare_.span(), product_.span());
    cross_ += dot(entries(mass_step_), entries(product_));
  }

  /// Sets `held` to `now`, and `step` to the difference.
  static void replace(Panels<double>& held, const Eigen::MatrixXd& now, Panels<double>& step) {
    std::swap(held, step);
    held.assign(now.data(), now.rows(), now.cols());
    simd::dispatch<Change>(held.data(), step.data(), held.size());
  }

  std::unique_ptr<ScaledMatrix> delta_;
  Threads threads_;
  Panels<double> masses_, conflicts_, product_;  // M, W and Δ W, as last evaluated
  Panels<double> mass_step_, spare_;
  Eigen::MatrixXd gram_;  // Wᵀ W
  double cross_ = 0;      // ⟨M, Δ W⟩ = Σ_{i≠j} κ_ij δ_ij
};

/// J by its definition, in double, from the dissimilarities themselves.
inline double exact_stress(const Objects& objects, const Scale& scale,
                           const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                           const Threads& threads) {
  const Panels<double> rows(masses);
  Eigen::MatrixXd negated = transposed(conflicts);
  multiply(entries(negated), -1);
  std::vector<double> norms(strip_count(objects)), misfits = norms;
  scan_triangle(objects, threads, [&](const TriangleTile& tile) {
    std::vector<Index> unknown;
    if (objects.allows_unknown()) unknown = clear_unknown(tile.entries());
    scale.apply(tile.values.data, tile.values.cols, tile.values.data);
    norms[tile.strip] += squared_norm(tile.entries());
    simd::combine<simd::Product>(rows.span().panels(tile.row / Objects::height, 1),
                                 simd::Factors<double>{&negated(0, tile.col), 1, negated.rows()},
                                 tile.values);
    tile.clear_outside();
    for (const Index e : unknown) tile.values.data[e] = 0;
    misfits[tile.strip] += squared_norm(tile.entries());
  });
  return sum(norms) > 0 ? sum(misfits) / sum(norms) : 0;
}

}  // namespace soft_clustering::detail
