// What the user says about the input. Whatever is unset is recognised from the file.
#pragma once

#include <algorithm>
#include <optional>
#include <soft_clustering/json/model_columns.hpp>
#include <soft_clustering/preparation/column_kinds.hpp>
#include <string>
#include <vector>

namespace tool {

namespace sc = soft_clustering;

using soft_clustering::ModelColumns;
using soft_clustering::name_key;
using soft_clustering::NameIndex;
using soft_clustering::detail::lower_case;

// `choices` is a container, or a list of words in braces.
template <class Choices = std::initializer_list<std::string_view>>
bool is_among(const auto& value, const Choices& choices) {
  return std::find(choices.begin(), choices.end(), value) != choices.end();
}

enum class Content { features, dissimilarities, phylip, pairs };

struct InputOptions {
  Content content = Content::features;

  std::string encoding{};  // as iconv names it; without one, bytes pass through
  char separator = 0;      // ' ' stands for any run of spaces and tabs
  char decimal = 0;
  bool transpose = false;  // the objects are the columns of the file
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
  std::string known{};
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
