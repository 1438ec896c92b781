#pragma once

#include <vector>

#include "soft_clustering/evclus/objective/pair_graph.hpp"
#include "soft_clustering/evclus/objective/stress.hpp"

namespace soft_clustering::detail {

/// The stress over a list of pairs, which serves unknown, listed and sampled pairs alike.
class ListStress : public Stress {
 public:
  ListStress(const PairGraph& graph, const Scale& scale, const Threads& threads)
      : graph_(graph), delta_(graph.scaled(scale)), threads_(threads) {
    norm_ = squared_norm(delta_) / 2;
    partners_ = static_cast<double>(graph.first.back()) / static_cast<double>(graph.n);
  }

  const Eigen::MatrixXd& curvature(Index i, Eigen::MatrixXd& buffer) const override {
    buffer.resize(w_.width(), w_.width());
    simd::dispatch_with_subnormals<simd::GramOfRows>(graph_.partners(i, w_), buffer.data());
    return buffer;
  }

 private:
  double sum_over_pairs(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                        Eigen::MatrixXd& residuals) override {
    const Index sets = masses.cols();
    if (sets != sets_) w_ = simd::PaddedRows(graph_.n, sets_ = sets);
    threads_.for_each(graph_.n, 2.0 * sets, [&](Index i) {
      for (Index a = 0; a < sets; ++a) w_.row(i)[a] = conflicts(i, a);
    });
    residuals.resize(graph_.n, sets);
    std::vector<double> misfits(
        task_count(graph_.n, static_cast<double>(delta_.size() * w_.width())));
    threads_.run(graph_.n, std::ssize(misfits), [&](const Task& task) {
      std::vector<double> row(w_.width()), errors;
      double misfit = 0;
      for (Index i = task.begin; i < task.end; ++i) {
        const simd::ListedRows partners = graph_.partners(i, w_);
        if (std::ssize(errors) < partners.count + 4) errors.resize(partners.count + 4);
        for (Index a = 0; a < sets; ++a) row[a] = masses(i, a);
        misfit += simd::dispatch_with_subnormals<Residuals>(partners, &delta_[graph_.first[i]],
                                                            errors.data(), row.data());
        for (Index a = 0; a < sets; ++a) residuals(i, a) = row[a];
      }
      misfits[task.index] = misfit;
    });
    return sum(misfits) / 2;
  }

  /// Turns an object's masses into its row of G W, and returns Σ_j G_ij².
  struct Residuals {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static double run(simd::ListedRows partners, const double* delta,
                                             double* errors, double* row) {
      simd::DotRows::run<Bytes>(partners, row, errors);
      double misfit = 0;
      for (Index e = 0; e < partners.count; ++e) {
        errors[e] -= delta[e];
        misfit += errors[e] * errors[e];
      }
      simd::SumRows::run<Bytes>(partners, errors, row);
      return misfit;
    }
  };

  const PairGraph& graph_;
  std::vector<double> delta_;
  Threads threads_;
  simd::PaddedRows w_;
  Index sets_ = 0;
};

}  // namespace soft_clustering::detail
