// What the user says about the input. Whatever is unset is recognised from the file.
#pragma once

#include <cstddef>
#include <optional>
#include <soft_clustering/json/model_columns.hpp>
#include <string>
#include <vector>

namespace tool {

using soft_clustering::ModelColumns;

enum class Content { features, dissimilarities, phylip, pairs };

struct InputOptions {
  Content content = Content::features;

  std::string encoding{};  // as iconv names it; without one, bytes pass through
  char separator = 0;      // ' ' stands for any run of spaces and tabs
  char decimal = 0;
  std::size_t skip = 0;
  std::optional<std::size_t> footer{};
  std::optional<bool> header{};
  std::optional<bool> comments{};        // whether lines that start with # are left out
  std::vector<std::string> drop_rows{};  // by first cell or by number; or "none"
  std::vector<std::string> missing{};
  std::vector<double> missing_numbers{};  // those of `missing`; read_dataset fills it in

  // Columns, each by name or by number; the first three also take ranges such as 2..5.
  std::vector<std::string> columns{};
  std::vector<std::string> ignore{};
  std::vector<std::string> categorical{};  // or "all"
  std::string names{};                     // or "none"
  std::string labels{};
  std::string weights{};
  std::optional<ModelColumns> model{};  // its columns are found by name, if the table has a header

  bool numbers_only = false;     // no text is a feature, not even yes and no
  bool keeps_text = false;       // fill Dataset::factors
  bool doubts_features = false;  // refuse a table that looks like dissimilarities

  std::string absent{};  // "unknown", "far" or a dissimilarity
  std::optional<bool> similarity{};
  bool symmetrize = false;
};

}  // namespace tool
