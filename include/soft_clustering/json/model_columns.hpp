// How a table was prepared for a fit. This header needs no Eigen.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "soft_clustering/preparation/names.hpp"

namespace soft_clustering {

/// What `text` says if it is yes, no, y, n, true, false, t or f, in any letter case.
inline std::optional<bool> truth_of(std::string_view text) {
  constexpr std::array<std::string_view, 8> words{"n", "y", "no", "yes", "f", "t", "false", "true"};
  const std::string lower = detail::lower_case(text);
  for (std::size_t w = 0; w < words.size(); ++w) {
    if (lower == words[w]) return w % 2 == 1;
  }
  return std::nullopt;
}

/// The dissimilarity top - s that stands for a similarity s, and at least 0. NaN stays NaN.
inline double dissimilarity_from(double similarity, double top) {
  return std::max(top - similarity, 0.0);
}

/// The columns of a model's input, and how prepare() turns them into what the model was fitted on.
/// Each vector is empty or has one entry for each column.
struct ModelColumns {
  std::vector<std::string> names{};  ///< any bytes
  std::vector<double> mean{};        ///< a number x becomes (x - mean) / scale
  std::vector<double> scale{};       ///< above 0
  /// A column's categories; none if it holds numbers. Its cells are places in this list: see
  /// code().
  std::vector<std::vector<std::string>> categories{};
  /// The standard deviation that a categorical column gets if its categories are equally frequent.
  double category_spread = 1;
  /// Whether each row then gets mean 0 and variance 1. A flat row becomes zeros.
  bool standardize_rows = false;
  /// Set if the cells are similarities: the one that stands for a dissimilarity of 0.
  std::optional<double> similarity_top{};

  /// The categories of a column of yes and no, for which code() takes every word of truth_of().
  static const std::vector<std::string>& yes_and_no() {
    static const std::vector<std::string> both{"no", "yes"};
    return both;
  }

  /// 0 for a column of numbers.
  std::size_t n_categories(std::size_t column) const {
    return column < categories.size() ? categories[column].size() : 0;
  }

  /// The cell that stands for `text` in a categorical column, in any spelling with the same
  /// name_key(). NaN, which is a missing cell, if the fit has not seen that category.
  double code(std::size_t column, std::string_view text) const {
    const std::vector<std::string>& known = categories.at(column);
    if (const auto truth = truth_of(text); truth && known == yes_and_no()) return *truth;
    auto found = std::find(known.begin(), known.end(), text);
    if (found == known.end()) {
      const std::string key = name_key(text);
      found = std::find_if(known.begin(), known.end(),
                           [&](const std::string& name) { return name_key(name) == key; });
    }
    return found == known.end() ? std::numeric_limits<double>::quiet_NaN()
                                : static_cast<double>(found - known.begin());
  }

  /// How many prepared columns one column becomes: one for each category, if it has more than two.
  std::size_t n_prepared(std::size_t column) const {
    return n_categories(column) > 2 ? n_categories(column) : 1;
  }

  /// The columns of the input, for a model that was fitted on `n_fitted` prepared ones.
  std::ptrdiff_t n_inputs(std::ptrdiff_t n_fitted) const {
    for (std::size_t j = 0; j < categories.size(); ++j) {
      n_fitted -= static_cast<std::ptrdiff_t>(n_prepared(j)) - 1;
    }
    return n_fitted;
  }

  /// False if prepare() would only copy its input.
  bool changes_values() const {
    return !mean.empty() || !categories.empty() || standardize_rows || similarity_top;
  }

  /// Member by member.
  bool operator==(const ModelColumns&) const = default;
};

}  // namespace soft_clustering
