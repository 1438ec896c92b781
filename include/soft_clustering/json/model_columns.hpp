#pragma once

#include <string>
#include <vector>

namespace soft_clustering {

/// What a saved model keeps about the columns of its input. Each member is empty or has one entry
/// for each column. The caller applies (x - mean) / scale before predicting.
struct ModelColumns {
  std::vector<std::string> names{};  ///< any bytes
  std::vector<double> mean{};
  std::vector<double> scale{};

  bool operator==(const ModelColumns&) const = default;
};

}  // namespace soft_clustering
