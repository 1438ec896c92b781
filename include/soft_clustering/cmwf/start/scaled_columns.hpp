#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/cmwf/geometry/euclidean.hpp"
#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/points/points.hpp"

namespace soft_clustering::detail {

/// For each column, the distance from the median within which nine rows in ten lie, or else all.
template <class T>
std::vector<double> column_spreads(const Points<T>& sample) {
  const PanelSpan<const T> x = sample.upcoming(0, sample.rows());
  std::vector<double> spreads;
  for (Index f = 0; f < sample.dims(); ++f) {
    std::vector<double> values;
    for (Index i = 0; i < sample.rows(); ++i) {
      if (sample.weight_as_given(i) > 0) values.push_back(x(i, f));
    }
    const double median = select_quantile(values, 0.5);
    for (double& value : values) value = std::abs(value - median);
    const double spread = select_quantile(values, 0.9);
    spreads.push_back(spread > 0 ? spread : largest_of(values));
  }
  return spreads;
}

/// Round clusters in columns of equal spread. A geometry that learns shapes starts from these,
/// since it too ignores the columns' units.
template <class T>
class ScaledColumns : public geometry::MeanCenters {
 public:
  /// The factors multiply to 1, so that distances keep their unit.
  explicit ScaledColumns(const std::vector<double>& spreads) {
    double log_product = 0;
    double n_varied = 0;
    for (const double spread : spreads) {
      log_product += spread > 0 ? std::log(spread) : 0;
      n_varied += spread > 0 ? 1 : 0;
    }
    for (const double spread : spreads) {
      factors_.push_back(spread > 0 ? T(std::exp(log_product / n_varied) / spread) : T(1));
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
