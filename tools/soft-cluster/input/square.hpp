// What all readers of dissimilarities share: their shapes, and the checks on their values.
#pragma once

#include <functional>
#include <string>
#include <string_view>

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

inline constexpr std::string_view similarity_advice =
    "If these are similarities, give --similarity";

// Whether two values of one pair differ by rounding alone.
bool agree(double a, double b, double largest);

// Whether an object's dissimilarity to itself is 0 but for rounding.
bool is_zero_diagonal(double d, double largest);

// Checks an n x n matrix or a condensed vector, and mirrors a matrix of which one triangle is
// empty or all zeros.
Dataset checked_dissimilarities(const Numbers& values, const Locator& locate,
                                const InputOptions& options);

// Gives `count` pairs without a value the one that --absent asks for. `largest` is of the known.
void settle_absent_pairs(Dataset& data, std::size_t count, double largest,
                         const InputOptions& options);

// Throws if the values behave as similarities do, unless the options say what they are.
void refuse_similarities(const Dataset& data, const InputOptions& options);

}  // namespace tool
