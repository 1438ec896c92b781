// The result as CSV, and the summary for people.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "clustering.hpp"

namespace tool {

// A name as one CSV field that no spreadsheet takes for a formula.
std::string csv_field(std::string_view name);

// One row for each object. Numbers have the fewest digits that read back as the same bits.
void write_result(const Dataset& data, const Clustering& result,
                  const std::function<void(std::string_view)>& write);

std::string title_of(const Fact& fact);
std::string text_of(const Fact& fact);

std::string summary_text(const Clustering& result);

// The memberships and any ignorance of the last objects, as a table for people.
std::string last_rows_text(const Dataset& data, const Clustering& result, std::size_t count);

}  // namespace tool
