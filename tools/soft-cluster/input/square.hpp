// What all readers of dissimilarities share: their shapes, and the checks on their values.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "input/dataset.hpp"

namespace tool {

// Which cells each row of a file lists.
struct Shape {
  enum Part { whole, lower, upper };
  Part part = whole;
  bool has_diagonal = true;

  std::size_t first_column(std::size_t i) const { return part == upper ? i + !has_diagonal : 0; }
  std::size_t length(std::size_t i, std::size_t n) const {
    return part == lower ? i + has_diagonal : n - first_column(i);
  }
};

// Says where cell (i, j) stands in the file.
using Locator = std::function<std::string(std::size_t, std::size_t)>;

// Whether two values of one pair differ by rounding alone.
inline bool agree(double a, double b, double largest) {
  return std::abs(a - b) <= 1e-5 * std::max(a, b) + 1e-7 * largest;
}

// Checks an n x n matrix or a condensed vector, and mirrors a matrix of which one triangle is
// empty or all zeros.
Dataset checked_dissimilarities(const Numbers& values, const Locator& locate);

}  // namespace tool
