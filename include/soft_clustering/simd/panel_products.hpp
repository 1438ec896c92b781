// Products of tall matrices. Not Eigen's, whose own threads would change the bits.
#pragma once

#include <algorithm>

#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

inline constexpr double cycles_per_product = 0.125;

/// Xᵀ Y, or with `upper` only the entries on and above its diagonal. Tasks share out the rows of
/// the result, so no sum depends on their number.
template <class T>
Eigen::MatrixXd inner_products(PanelSpan<const T> x, PanelSpan<const T> y, const Threads& threads,
                               bool upper = false) {
  constexpr Index panels_in_cache = 16;
  constexpr Index stripe = 32;  // whole tiles at every vector width
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(x.cols, y.cols);
  const Index stripes = ceil_div(x.cols, stripe);
  const double cycles = cycles_per_product * panel_rows<T> * x.count * products.size();
  threads.run(stripes, task_count(stripes, cycles), [&](const Task& task) {
    const Index first = task.begin * stripe, end = std::min(task.end * stripe, x.cols);
    const Index skipped = upper ? first : 0;
    for (Index p = 0; p < x.count; p += panels_in_cache) {
      const Index count = std::min(panels_in_cache, x.count - p);
      simd::add_inner_products(x.panels(p, count).columns(first, end - first),
                               y.panels(p, count).columns(skipped, y.cols - skipped),
                               products.data() + first + skipped * x.cols, x.cols);
    }
  });
  return products;
}

/// Xᵀ X.
inline Eigen::MatrixXd gram_matrix(PanelSpan<const double> x, const Threads& threads = Threads(1)) {
  Eigen::MatrixXd products = inner_products(x, x, threads, true);
  for (Index b = 0; b < x.cols; ++b) {
    for (Index a = 0; a < b; ++a) products(b, a) = products(a, b);
  }
  return products;
}

/// out += X Y.
template <class T>
void add_product(PanelSpan<const std::type_identity_t<T>> x, const Matrix<T>& y, PanelSpan<T> out,
                 const Threads& threads) {
  const double cycles = cycles_per_product * panel_rows<T> * x.count * y.size();
  threads.run(x.count, task_count(x.count, cycles), [&](const Task& task) {
    const Index count = task.end - task.begin;
    simd::combine<simd::Product>(x.panels(task.begin, count),
                                 simd::Factors<T>{y.data(), 1, y.rows()},
                                 out.panels(task.begin, count));
  });
}

/// X Y.
template <class T>
Panels<T> product(PanelSpan<const std::type_identity_t<T>> x, const Matrix<T>& y,
                  const Threads& threads = Threads(1)) {
  Panels<T> out(x.count * panel_rows<T>, y.cols());
  out.fill(0);
  add_product(x, y, out.span(), threads);
  return out;
}

}  // namespace soft_clustering::detail
