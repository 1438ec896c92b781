// The passes that look at columns, and at no cluster.
#pragma once

#include "soft_clustering/cmwf/passes/block_scanner.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// `size` sums over all rows, of which add(block, sums) adds one block's part.
template <class T, class Add>
Eigen::MatrixXd sum_over_blocks(BlockScanner<T>& scanner, Index size, const Add& add) {
  Eigen::MatrixXd partial = Eigen::MatrixXd::Zero(size, scanner.tasks(1));
  scanner.scan({Matrix<T>::Zero(1, scanner.points().dims())},
               [&](const auto& block) { add(block, &partial(0, block.task)); });
  Eigen::MatrixXd totals = partial.rowwise().sum();
  scanner.points().ranks().sum(totals);
  return totals;
}

/// A centre has no coordinate in a column that is missing from every row.
template <class T>
void require_values_in_each_column(BlockScanner<T>& scanner) {
  const Index d = scanner.points().dims();
  const Eigen::MatrixXd counts = sum_over_blocks(scanner, d, [&](const auto& block, double* sums) {
    const PanelSpan<const T> weights{block.step.row_weights, block.view.x.count, 1, panel_rows<T>};
    simd::add_inner_products<T>(block.view.present, weights, sums, d);
  });
  const Index emptiest = place_of_least(entries(counts));
  if (counts(emptiest) == 0) refuse("column ", emptiest, " has no values");
}

/// The weighted variances, in the frame. Its origin is a typical row, so they lose few digits.
template <class T>
TableSummary summarise(BlockScanner<T>& scanner) {
  constexpr double rounding = 1e-12;  // of a difference of two sums in double
  constexpr Index height = panel_rows<T>;
  const Index d = scanner.points().dims();
  const auto add = [&](const auto& block, double* sums) {
    for (Index p = 0; p < block.view.x.count; ++p) {
      const T* weights = block.step.row_weights + p * height;
      for (Index f = 0; f < d; ++f) {
        const T* cells = block.view.x.column(p, f);
        double first = 0;
        double second = 0;
        for (Index i = 0; i < height; ++i) {
          const double term = static_cast<double>(weights[i]) * cells[i];
          first += term;
          second += term * cells[i];
        }
        sums[f] += first;
        sums[d + f] += second;
      }
      sums[2 * d] += std::accumulate(weights, weights + height, 0.0);
    }
  };
  const Eigen::MatrixXd sums = sum_over_blocks(scanner, 2 * d + 1, add);
  TableSummary summary{Eigen::VectorXd(d), sums(2 * d)};
  for (Index f = 0; f < d; ++f) {
    const double mean = sums(f) / summary.weight;
    const double variance = sums(d + f) / summary.weight - mean * mean;
    summary.variances[f] = variance > rounding * mean * mean ? variance : 0;
  }
  return summary;
}

}  // namespace soft_clustering::detail
