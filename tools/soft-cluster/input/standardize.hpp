// The mean and spread of each column, over the cells that are not missing.
#pragma once

#include <cmath>
#include <vector>

#include "input/dataset.hpp"

namespace tool {

struct Moments {
  std::vector<double> mean{};
  std::vector<double> deviation{};  // with divisor n, as in scikit-learn

  explicit Moments(const Numbers& values) : mean(values.columns), deviation(values.columns) {
    // Welford's update; long double holds the square of any double.
    std::vector<long double> count(values.columns), center = count, squares = count;
    for (std::size_t i = 0; i < values.rows; ++i) {
      for (std::size_t j = 0; j < values.columns; ++j) {
        const long double x = values(i, j), step = x - center[j];
        if (std::isnan(x)) continue;
        center[j] += step / ++count[j];
        squares[j] += step * (x - center[j]);
      }
    }
    for (std::size_t j = 0; j < values.columns; ++j) {
      mean[j] = static_cast<double>(center[j]);
      if (count[j] > 0) deviation[j] = static_cast<double>(std::sqrt(squares[j] / count[j]));
    }
  }

  // What to divide by: a constant column is only centred.
  std::vector<double> scale() const {
    std::vector<double> divisors = deviation;
    for (double& divisor : divisors) divisor = divisor > 0 ? divisor : 1;
    return divisors;
  }
};

// (x - mean) / scale; the values themselves if there are no means.
inline Numbers standardized(const Numbers& values, const std::vector<double>& mean,
                            const std::vector<double>& scale) {
  if (mean.empty()) return values;
  std::vector<double> scaled;
  scaled.reserve(values.rows * values.columns);
  for (std::size_t i = 0; i < values.rows; ++i) {
    for (std::size_t j = 0; j < values.columns; ++j) {
      scaled.push_back((values(i, j) - mean[j]) / scale[j]);
    }
  }
  return Numbers::owning(std::move(scaled), values.rows, values.columns);
}

}  // namespace tool
