// The passes that look at columns.
#pragma once

#include "soft_clustering/cmwf/passes/block_scanner.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// `size` sums over all rows, of which add(block, sums) adds one block's part.
template <class T, class Add>
Eigen::MatrixXd sum_over_blocks(BlockScanner<T>& scanner, const Prototypes<T>& prototypes,
                                Index size, const Add& add) {
  Eigen::MatrixXd partial = Eigen::MatrixXd::Zero(size, scanner.tasks(prototypes.centers.rows()));
  scanner.scan(prototypes, [&](const auto& block) { add(block, &partial(0, block.task)); });
  Eigen::MatrixXd totals = partial.rowwise().sum();
  scanner.points().ranks().sum(totals);
  return totals;
}

/// A centre has no coordinate in a column that is missing from every row.
template <class T>
void require_values_in_each_column(BlockScanner<T>& scanner) {
  const Index d = scanner.points().dims();
  const auto add = [&](const auto& block, double* sums) {
    const PanelSpan<const T> weights{block.step.row_weights, block.view.x.count, 1, panel_rows<T>};
    simd::add_inner_products<T>(block.view.present, weights, sums, d);
  };
  const Eigen::MatrixXd counts = sum_over_blocks(scanner, {Matrix<T>::Zero(1, d)}, d, add);
  const Index emptiest = place_of_least(entries(counts));
  if (counts(emptiest) == 0) refuse("column ", emptiest, " has no values");
}

/// The weighted variances within the groups of rows that are nearest to each centre. They are
/// summed about those centres, so they lose few digits.
template <class T>
TableSummary pool_variances(BlockScanner<T>& scanner, const Prototypes<T>& prototypes) {
  constexpr double rounding = 1e-12;  // of a difference of two sums in double
  const Index k = prototypes.centers.rows();
  const Index d = prototypes.centers.cols();
  // The d squares, then for each cluster its d offsets and its weight.
  const auto add = [&](const auto& block, double* squares) {
    const RowExtremes<T> nearest(block, -1);
    for (Index i = 0; i < block.rows; ++i) {
      const double weight = block.step.row_weights[i];
      const auto j = static_cast<Index>(nearest.columns[i]);
      const T* cells = &block.view.x(i, 0);
      double* offsets = squares + d + j * (d + 1);
      for (Index f = 0; f < d; ++f) {
        const double offset = cells[f * panel_rows<T>] - double{prototypes.centers(j, f)};
        offsets[f] += weight * offset;
        squares[f] += weight * offset * offset;
      }
      offsets[d] += weight;
    }
  };
  const Eigen::MatrixXd sums = sum_over_blocks(scanner, prototypes, d + k * (d + 1), add);
  TableSummary summary{sums.topRows(d), 0};
  for (Index j = 0; j < k; ++j) {
    const double* offsets = &sums(d + j * (d + 1));
    if (offsets[d] == 0) continue;
    summary.weight += offsets[d];
    for (Index f = 0; f < d; ++f) summary.variances[f] -= offsets[f] * offsets[f] / offsets[d];
  }
  for (Index f = 0; f < d; ++f) {
    double& variance = summary.variances[f];
    variance = variance > rounding * sums(f) ? variance / summary.weight : 0;
  }
  return summary;
}

/// The variances within these clusters. A column that varies only between them gets its whole one.
template <class T>
TableSummary summarise(BlockScanner<T>& scanner, const Prototypes<T>& prototypes) {
  TableSummary summary = pool_variances(scanner, prototypes);
  if (summary.n_varied() == summary.variances.size()) return summary;
  const TableSummary whole = pool_variances(scanner, take_clusters(prototypes, {0}));
  for (Index f = 0; f < whole.variances.size(); ++f) {
    if (summary.variances[f] == 0) summary.variances[f] = whole.variances[f];
  }
  return summary;
}

}  // namespace soft_clustering::detail
