// The result and the centres as CSV. Numbers have the fewest digits that read back as the same
// bits.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "clustering.hpp"

namespace tool {

// A name as one CSV field that no spreadsheet takes for a formula.
std::string csv_field(std::string_view name);

// One row for each object, with its `top` largest memberships, or with all if that is 0.
void write_result(const Dataset& data, const Clustering& result, std::size_t top,
                  const std::function<void(std::string_view)>& write);

// One row for each cluster: its centre, or else its most typical object.
std::string centers_csv(const Dataset& data, const Clustering& result);

}  // namespace tool
