// Products of tall matrices. Not Eigen's, whose own threads would change the bits.
#pragma once

#include <algorithm>

#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

inline constexpr double cycles_per_product = 0.125;

/// Xᵀ Y. Tasks share out the columns of Y, so no sum depends on their number.
inline Eigen::MatrixXd inner_products(PanelSpan<const double> x, PanelSpan<const double> y,
                                      const Threads& threads = Threads(1)) {
  constexpr Index panels_in_cache = 16;
  constexpr Index stripe = 12;  // whole tiles at every vector width
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(x.cols, y.cols);
  const Index stripes = ceil_div(y.cols, stripe);
  const double cycles = cycles_per_product * panel_rows<double> * x.count * products.size();
  threads.run(stripes, task_count(stripes, cycles), [&](const Task& task) {
    const Index first = task.begin * stripe;
    const auto part = y.columns(first, std::min(task.end * stripe, y.cols) - first);
    for (Index p = 0; p < x.count; p += panels_in_cache) {
      const Index count = std::min(panels_in_cache, x.count - p);
      simd::add_inner_products(x.panels(p, count), part.panels(p, count), &products(0, first),
                               x.cols);
    }
  });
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
