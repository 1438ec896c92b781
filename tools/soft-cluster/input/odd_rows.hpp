// Rows that are no objects, but say something about the others.
#pragma once

#include <vector>

#include "input/dataset.hpp"

namespace tool {

// Where the first row and the last few stand in the file, the very last at the back.
struct EdgeLines {
  static constexpr std::size_t n_last = 8;  // enough for a block of mean, deviation and the like

  std::size_t first = 0;
  std::vector<std::size_t> last{};
};

// Throws for a row that describes the columns, such as times, or that sums up other rows.
void refuse_odd_rows(const Dataset& data, const EdgeLines& lines, const InputOptions& options);

}  // namespace tool
