// What all readers of dissimilarities share: their shapes, and the checks on their values.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "input/dataset.hpp"
#include "messages.hpp"

namespace tool {

// Which cells of an n x n matrix the rows of a file list.
struct Shape {
  enum Part { whole, lower, upper };
  Part part = whole;
  bool has_diagonal = true;
  std::size_t n = 0;
  std::size_t first_row = 0;  // 1 where a triangle's empty first row is left out

  std::size_t first_column(std::size_t i) const { return part == upper ? i + !has_diagonal : 0; }
  std::size_t length(std::size_t i) const {
    return part == lower ? i + has_diagonal : n - first_column(i);
  }
};

// A row of a matrix, as a file lists it.
struct Row {
  std::size_t line = 0;
  std::string first{};  // the first cell, which may be a name
  std::size_t n_fields = 0;
  std::vector<double> values{};  // up to the last that is not missing
};

// Throws unless every row has the length that its place asks for.
Shape shape_of_rows(const std::vector<Row>& rows, bool named, bool holds_similarities);

// Moves the values of the rows into a matrix, and checks it.
Dataset checked_rows(std::vector<Row>& rows, const Shape& shape, bool named,
                     const InputOptions& options);

// Says where cell (i, j) stands in the file.
using Locator = std::function<std::string(std::size_t, std::size_t)>;

inline constexpr std::string_view similarity_advice =
    "If these are similarities, give --similarity";

// Checks an n x n matrix or a condensed vector, and mirrors a matrix of which one triangle is
// empty or all zeros.
Dataset checked_dissimilarities(const Numbers& values, const Locator& locate,
                                const InputOptions& options);

// A value of a list, and its place in the file.
struct Entry : ListedPair {
  Position at{};
};

// Checks a list of pairs among n objects, each in either order and any number of times.
Dataset checked_pairs(std::vector<Entry> entries, std::size_t n, const InputOptions& options);

// Gives `count` pairs without a value the one that --absent asks for. `largest` is of the known.
void settle_absent_pairs(Dataset& data, std::size_t count, double largest,
                         const InputOptions& options);

// Throws if the values behave as similarities do, unless the options say what they are.
void refuse_similarities(const Dataset& data, const InputOptions& options);

}  // namespace tool
