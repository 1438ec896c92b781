// What every reader produces.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace tool {

// A matrix of doubles or floats, which may lie in a mapped file. NaN is a missing cell.
struct Numbers {
  std::shared_ptr<const void> data{};
  std::size_t rows = 0;
  std::size_t columns = 0;
  bool column_major = false;
  bool single_precision = false;

  static Numbers owning(std::vector<double> values, std::size_t rows, std::size_t columns,
                        bool column_major = false) {
    const auto owner = std::make_shared<const std::vector<double>>(std::move(values));
    return {{owner, owner->data()}, rows, columns, column_major};
  }

  double operator()(std::size_t i, std::size_t j) const {
    const std::size_t at = column_major ? j * rows + i : i * columns + j;
    return single_precision ? static_cast<const float*>(data.get())[at]
                            : static_cast<const double*>(data.get())[at];
  }
};

struct ListedPair {
  std::size_t i = 0;  // i < j
  std::size_t j = 0;
  double dissimilarity = 0;
};

enum class Form {
  features,   // n x d
  square,     // n x n
  lower,      // n x n, of which only the part below the diagonal counts
  upper,      // n x n, of which only the part above the diagonal counts
  condensed,  // n (n - 1) / 2 x 1, in SciPy's order
  pairs,      // `pairs`, and `absent` for all others
};

struct Dataset {
  Form form = Form::features;
  std::size_t n_objects = 0;
  Numbers values{};
  std::vector<ListedPair> pairs{};  // sorted by (i, j)
  double absent = 0;                // NaN if unknown
  std::size_t n_missing = 0;        // cells or pairs

  std::vector<std::string> names{};    // empty if the file has none
  std::vector<std::string> columns{};  // one for each feature
  bool columns_are_named = false;      // by the file, each differently
  std::vector<std::string> labels{};   // true classes; empty if not asked for
  std::vector<double> weights{};       // empty if not asked for

  std::vector<std::string> unused_columns{};  // each with the reason
  std::vector<std::string> notes{};           // how the file was understood

  std::string name(std::size_t i) const { return names.empty() ? std::to_string(i + 1) : names[i]; }

  // For every form but features. NaN if unknown.
  double dissimilarity(std::size_t i, std::size_t j) const;
};

}  // namespace tool
