// Objects of which nothing is known. They get no cluster.
#pragma once

#include <vector>

#include "clustering.hpp"
#include "fit/fit.hpp"

namespace tool {

// Rows without a cell are kept from the library. Objects without a pair are columns of the matrix
// too, so they are fitted and then lose their label.
class BlankRows {
 public:
  explicit BlankRows(const Dataset& data);

  // The rows that the library sees.
  Numbers without(const Numbers& rows) const;
  Problem without(Problem problem) const;
  // The result for all objects.
  Clustering put_back(Clustering result) const;

 private:
  Numbers spread(const Numbers& rows, std::size_t first_column, std::size_t width) const;

  std::vector<bool> is_blank_;     // empty if none is
  std::vector<std::size_t> kept_;  // empty if all are
};

}  // namespace tool
