// Arithmetic on doubles that lie side by side. Each distinct Eigen expression lengthens a user's
// build, so the library shares these few.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering::detail {

using Values = std::span<const double>;

/// All entries of an Eigen matrix or vector.
auto entries(auto& matrix) {
  return std::span(matrix.data(), matrix.size());
}

auto column(auto& matrix, Index c) {
  return std::span(matrix.data() + c * matrix.rows(), matrix.rows());
}

/// The first `size` of them.
inline Eigen::Map<const Eigen::VectorXd> as_vector(Values values, std::size_t size) {
  return {values.data(), static_cast<Index>(size)};
}

/// Not Eigen's sum, whose order of terms depends on the address.
inline double sum(Values x) {
  return std::reduce(x.begin(), x.end());
}

/// There must be some.
inline double largest_of(Values x) {
  return as_vector(x, x.size()).maxCoeff();
}

/// The first, on a tie.
inline Index place_of_least(Values x) {
  return std::min_element(x.begin(), x.end()) - x.begin();
}

inline Index place_of_largest(Values x) {
  return std::max_element(x.begin(), x.end()) - x.begin();
}

/// y may be the longer.
inline double dot(Values x, Values y) {
  return as_vector(x, x.size()).dot(as_vector(y, x.size()));
}

inline double squared_norm(Values x) {
  return dot(x, x);
}

/// to += factor x, where x may be the longer.
inline void add_scaled(std::span<double> to, double factor, Values x) {
  Eigen::Map<Eigen::VectorXd>(to.data(), std::ssize(to)) += factor * as_vector(x, to.size());
}

/// x = min(x, most).
inline void cap(std::span<double> x, Values most) {
  Eigen::Map<Eigen::VectorXd> capped(x.data(), std::ssize(x));
  capped = capped.cwiseMin(as_vector(most, x.size()));
}

inline void multiply(std::span<double> x, double factor) {
  Eigen::Map<Eigen::VectorXd>(x.data(), std::ssize(x)) *= factor;
}

/// From logarithms, which may lack a constant, to chances that sum to 1.
inline void exponentiate(std::span<double> logs) {
  const double top = largest_of(logs);
  double total = 0;
  for (double& x : logs) total += x = std::exp(x - top);
  multiply(logs, 1 / total);
}

}  // namespace soft_clustering::detail
