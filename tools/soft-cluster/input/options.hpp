// What the user says about the input. Whatever is unset is recognised from the file.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace tool {

enum class Content { features, dissimilarities, phylip, pairs };

struct InputOptions {
  Content content = Content::features;

  char separator = 0;  // ' ' stands for any run of spaces and tabs
  char decimal = 0;
  std::size_t skip = 0;
  std::optional<std::size_t> footer{};
  std::optional<bool> header{};
  std::vector<std::string> missing{};

  // Columns, each by name or by number; the first two also take ranges such as 2..5.
  std::vector<std::string> columns{};
  std::vector<std::string> ignore{};
  std::string names{};  // or "none"
  std::string labels{};
  std::string weights{};
  std::vector<std::string> model_columns{};  // looked up by name, if the table has a header

  std::string absent{};  // "unknown", "far" or a dissimilarity
};

}  // namespace tool
