#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/cmwf/geometry/euclidean.hpp"
#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/points/points.hpp"

namespace soft_clustering::detail {

/// For each column, the squared distance from the median within which nine rows in ten lie, or else
/// all.
template <class T>
Eigen::VectorXd robust_variances(const Points<T>& sample) {
  const PanelSpan<const T> x = sample.upcoming(0, sample.rows());
  Eigen::VectorXd variances(sample.dims());
  for (Index f = 0; f < sample.dims(); ++f) {
    std::vector<double> values;
    for (Index i = 0; i < sample.rows(); ++i) {
      if (sample.weight_as_given(i) > 0) values.push_back(x(i, f));
    }
    const double median = select_quantile(values, 0.5);
    for (double& value : values) value = (value - median) * (value - median);
    const double most = select_quantile(values, 0.9);
    variances[f] = most > 0 ? most : largest_of(values);
  }
  return variances;
}

/// The logarithm of the product of the standard deviations that are not 0.
inline double log_volume(const Eigen::VectorXd& variances) {
  double total = 0;
  for (const double variance : variances) total += variance > 0 ? std::log(variance) / 2 : 0;
  return total;
}

/// Round clusters in columns of equal spread. A geometry that learns shapes starts from these,
/// since it too ignores the columns' units.
template <class T>
class ScaledColumns : public geometry::MeanCenters {
 public:
  /// The factors multiply to 1, so that distances keep their unit.
  explicit ScaledColumns(const geometry::TableSummary& table) {
    const double typical =
        std::exp(log_volume(table.variances) / std::max<Index>(table.n_varied(), 1));
    for (const double variance : table.variances) {
      factors_.push_back(variance > 0 ? T(typical / std::sqrt(variance)) : T(1));
    }
  }

  void measure(const geometry::Prototypes<T>& prototypes, const geometry::Block<T>& block) const {
    using Column = Eigen::Array<T, panel_rows<T>, 1>;
    const Index d = block.x.cols;
    if (block.scratch->size() < block.rows * d) *block.scratch = Panels<T>(block.rows, d);
    const PanelSpan<T> scaled{block.scratch->data(), block.x.count, d, d * panel_rows<T>};
    Matrix<T> centers = prototypes.centers;
    for (Index f = 0; f < d; ++f) {
      centers.col(f) *= factors_[f];
      for (Index p = 0; p < scaled.count; ++p) {
        Column::Map(scaled.column(p, f)) = Column::Map(block.x.column(p, f)) * factors_[f];
      }
    }
    simd::combine<simd::SquaredDifference<>>(scaled, {centers.data(), centers.rows(), 1},
                                             block.values);
  }

 private:
  std::vector<T> factors_;
};

}  // namespace soft_clustering::detail
