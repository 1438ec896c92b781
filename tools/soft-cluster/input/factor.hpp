// A column of categories.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "input/options.hpp"

namespace tool {

struct Factor {
  static constexpr int missing = -1;

  std::string name{};
  std::vector<std::string> levels{};  // sorted, numbers by their value
  std::vector<int> codes{};           // each row's place among the levels
};

// The category that a cell stands for, or none if it is missing. 1, 1.0 and 1e0 are the same one.
std::optional<std::string> category_of(std::string_view cell, const InputOptions& options);

// Builds a Factor from the cells of a column, one by one.
class FactorBuilder {
 public:
  explicit FactorBuilder(const InputOptions& options) : options_(&options) {}

  void add(const std::string& cell);
  Factor finish(std::string name) &&;

 private:
  const InputOptions* options_;
  std::unordered_map<std::string, int> spellings_;
  std::vector<int> codes_;  // of the spellings
};

}  // namespace tool
