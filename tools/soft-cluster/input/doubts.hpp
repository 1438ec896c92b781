// Refuses tables that can be read as features, but are likely meant as something else.
#pragma once

#include <vector>

#include "input/column.hpp"
#include "input/dataset.hpp"
#include "input/layout.hpp"

namespace tool {

// Throws if two columns name pairs from one set of objects.
void refuse_pair_list(const Layout& layout, const std::vector<Column>& columns,
                      const InputOptions& options);

// Throws for a square that has one value on its diagonal and is symmetric or half empty.
void refuse_square(const Numbers& values);

// Throws for a row that describes the columns, such as times, or that sums up other rows. `lines`
// says where each row stands in the file.
void refuse_odd_rows(const Dataset& data, const std::vector<std::size_t>& lines,
                     const InputOptions& options);

}  // namespace tool
