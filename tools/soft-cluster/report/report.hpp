// One self-contained HTML page, whose size does not grow with the number of objects.
#pragma once

#include <string>

#include "clustering.hpp"

namespace tool {

struct ReportInput {
  const Dataset& data;
  const Numbers& clustered;  // data.values as they were prepared
  std::string metric;        // empty for Euclidean
  bool has_profiles;         // only the shape of a row counted
  const Clustering& result;
};

// The user's text passes through as bytes.
std::string report_html(const std::string& title, const ReportInput& input);

}  // namespace tool
