// Places a sample of the objects in two dimensions.
#pragma once

#include <string>
#include <vector>

#include "clustering.hpp"

namespace tool {

// About `budget` objects, evenly spaced within each cluster. Small clusters get more than their
// share, so that they stay visible.
std::vector<std::size_t> sample_objects(const Clustering& result, std::size_t budget);

struct Projection {
  std::vector<Point> points{};  // one for each object of the sample
  std::string x_title{};
  std::string y_title{};
  std::string method{};
};

// One or two features are shown as they are, and more by their principal components.
Projection project_features(const Numbers& features, const std::vector<std::string>& columns,
                            const std::vector<std::size_t>& sample);

// Classical multidimensional scaling.
Projection project_dissimilarities(const Dataset& data, const std::vector<std::size_t>& sample);

}  // namespace tool
