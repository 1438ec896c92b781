// Products of tall matrices. Not Eigen's, whose own threads would change the bits.
#pragma once

#include <algorithm>

#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

inline constexpr double cycles_per_product = 0.125;

/// Xᵀ X. Tasks share out the columns of its upper triangle, so no sum depends on their number.
inline Eigen::MatrixXd gram_matrix(PanelSpan<const double> x, const Threads& threads = Threads(1)) {
  constexpr Index panels_in_cache = 16;
  constexpr Index stripe = 12;  // whole tiles at every vector width
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(x.cols, x.cols);
  const Index stripes = ceil_div(x.cols, stripe);
  const double cycles = cycles_per_product * panel_rows<double> * x.count * products.size() / 2;
  threads.run(stripes, task_count(stripes, cycles), [&](const Task& task) {
    const Index first = task.begin * stripe, end = std::min(task.end * stripe, x.cols);
    for (Index p = 0; p < x.count; p += panels_in_cache) {
      const auto some = x.panels(p, std::min(panels_in_cache, x.count - p));
      simd::add_inner_products(some.columns(0, end), some.columns(first, end - first),
                               &products(0, first), x.cols);
    }
  });
  for (Index b = 0; b < x.cols; ++b) {
    for (Index a = 0; a < b; ++a) products(b, a) = products(a, b);
  }
  return products;
}

/// out += X Y.
inline void add_product(PanelSpan<const double> x, const Eigen::MatrixXd& y, PanelSpan<double> out,
                        const Threads& threads) {
  const double cycles = cycles_per_product * panel_rows<double> * x.count * y.size();
  threads.run(x.count, task_count(x.count, cycles), [&](const Task& task) {
    const Index count = task.end - task.begin;
    simd::combine<simd::Product>(x.panels(task.begin, count),
                                 simd::Factors<double>{y.data(), 1, y.rows()},
                                 out.panels(task.begin, count));
  });
}

}  // namespace soft_clustering::detail
