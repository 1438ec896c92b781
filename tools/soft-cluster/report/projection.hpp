// Places a sample of the objects in two dimensions.
#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace tool {

// About `budget` objects that have a cluster, evenly spaced within each. Small clusters and
// outliers get more than their share, so that they stay visible.
std::vector<std::size_t> sample_objects(const Clustering& result, std::size_t budget);

struct Projection {
  enum Kind {
    features,   // each axis has its own unit
    distances,  // both have the same
    neighbours  // neither has any
  };
  std::vector<std::size_t> sample{};
  std::vector<Point> points{};  // one for each object of the sample
  Kind kind = features;
  std::string x_title{};
  std::string y_title{};
  std::string method{};
};

// One or two columns of numbers are shown as they are, and all else by the library's map.
Projection project(const ReportInput& input);

// The given rows, each with mean 0 and variance 1.
Numbers profiles_of(const Numbers& values, const std::vector<std::size_t>& rows);

}  // namespace tool
