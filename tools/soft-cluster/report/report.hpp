// One self-contained HTML page, whose size does not grow with the number of objects.
#pragma once

#include <string>

#include "clustering.hpp"

namespace tool {

// `clustered` is data.values, or its standardised form.
std::string report_html(const std::string& title, const Dataset& data, const Numbers& clustered,
                        const Clustering& result);

}  // namespace tool
