// The summary for people.
#pragma once

#include <string>

#include "clustering.hpp"

namespace tool {

std::string title_of(const Fact& fact);
std::string text_of(const Fact& fact);

std::string summary_text(const Clustering& result);

// The memberships and any ignorance of the last objects, as a table for people.
std::string last_rows_text(const Dataset& data, const Clustering& result, std::size_t count);

}  // namespace tool
