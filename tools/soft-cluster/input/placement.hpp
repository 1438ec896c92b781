// Which part of a matrix the rows of a file are: the whole or a triangle, with or without diagonal.
#pragma once

#include <vector>

#include "input/records.hpp"
#include "input/square.hpp"

namespace tool {

struct Row {
  std::size_t line = 0;
  Field first{};
  std::size_t n_fields = 0;
  std::vector<double> values{};  // up to the last that is not missing
};

struct Placement {
  Shape shape{};
  std::size_t n = 0;
  std::size_t first_row = 0;  // 1 where a triangle's empty first row is left out
};

// Throws unless every row has the length that its place asks for.
Placement place_rows(const std::vector<Row>& rows, bool named, bool holds_similarities);

}  // namespace tool
