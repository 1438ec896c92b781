#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/evclus/objective/scaled_matrix.hpp"
#include "soft_clustering/evclus/scaling/low_rank.hpp"
#include "soft_clustering/simd/listed_rows.hpp"

namespace soft_clustering::detail {

/// The Δ of an ensemble, without its diagonal. It is never formed: Δ X = Z (diag(weights) (Zᵀ X)).
class LowRankMatrix : public ScaledMatrix {
 public:
  /// `delta` must outlive it.
  LowRankMatrix(const LowRank& delta, const Threads& threads)
      : z_(delta.factors),
        columns_(z_.transposed()),
        weights_(delta.weights),
        threads_(threads),
        diagonal_(size()) {
    for (Index i = 0; i < size(); ++i) {
      for (const auto& [r, value] : z_.row(i)) diagonal_[i] += weights_[r] * value * value;
    }
  }

  Index size() const override { return z_.rows(); }

  double sum_of_squares() const override {
    std::vector<double> totals(columns_.rows());
    threads_.run(columns_.rows(), task_count(columns_.rows(), cycles(z_.n_entries() / size())),
                 [&](const Task& task) {
                   SparseSum products(z_.cols());  // a row of Zᵀ Z
                   for (Index a = task.begin; a < task.end; ++a) {
                     for (const auto& [i, value] : columns_.row(a)) products.add(z_.row(i), value);
                     for (const auto& [b, value] : products.sums())
                       totals[a] += weights_[b] * value * value;
                     products.clear();
                   }
                 });
    return std::max(dot(totals, weights_) - squared_norm(diagonal_), 0.0) / 2;
  }

  void add_product(PanelSpan<const double> x, PanelSpan<double> out) override {
    if (x.cols != cols_) {
      x_ = simd::PaddedRows(size(), cols_ = x.cols);
      projected_ = simd::PaddedRows(z_.cols(), cols_);
    }
    threads_.for_each(size(), 2.0 * cols_, [&](Index i) {
      const double* from = &x(i, 0);
      for (Index c = 0; c < x.cols; ++c) x_.row(i)[c] = from[c * height];
    });
    threads_.for_each(z_.cols(), cycles(cols_) / z_.cols(), [&](Index r) {
      simd::dispatch_with_subnormals<simd::SumSparseRow>(columns_.row(r), x_, projected_.row(r));
      for (Index c = 0; c < x.cols; ++c) projected_.row(r)[c] *= weights_[r];
    });
    threads_.run(x.count, task_count(x.count, cycles(cols_)), [&](const Task& task) {
      simd::dispatch<AddRows>(this, task.begin * height, std::min(size(), task.end * height), out);
    });
  }

 private:
  static constexpr Index height = panel_rows<double>;

  /// Adds those rows of Δ X to `out`.
  struct AddRows {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const LowRankMatrix* delta, Index begin, Index end,
                                           PanelSpan<double> out) {
      std::vector<double> sums(delta->x_.width());
      for (Index i = begin; i < end; ++i) {
        simd::SumSparseRow::run<Bytes>(delta->z_.row(i), delta->projected_, sums.data());
        const double *x = delta->x_.row(i), diagonal = delta->diagonal_[i];
        double* to = &out(i, 0);
        for (Index c = 0; c < out.cols; ++c) to[c * height] += sums[c] - diagonal * x[c];
      }
    }
  };

  double cycles(Index width) const {
    return static_cast<double>(z_.n_entries()) * (2 + width / 4.0);
  }

  const SparseRows& z_;
  SparseRows columns_;
  Values weights_;
  Threads threads_;
  std::vector<double> diagonal_;
  Index cols_ = 0;
  simd::PaddedRows x_, projected_;
};

}  // namespace soft_clustering::detail
