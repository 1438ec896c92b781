// Dissimilarities that were given as features, because --precomputed was forgotten.
#pragma once

#include <vector>

#include "input/column.hpp"
#include "input/dataset.hpp"
#include "input/layout.hpp"

namespace tool {

// Throws if the first two columns name pairs from one set of objects.
void refuse_pair_list(const Layout& layout, const std::vector<Column>& columns,
                      const InputOptions& options);

// Throws for a square that has one value on its diagonal and is symmetric or half empty.
void refuse_square(const Numbers& values);

}  // namespace tool
