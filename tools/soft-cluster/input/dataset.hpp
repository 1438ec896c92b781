// What every reader produces.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "input/options.hpp"

namespace tool {

// The entries of a sparse matrix, line by line.
struct SparseLines {
  std::vector<std::ptrdiff_t> starts{};
  std::vector<std::ptrdiff_t> positions{};  // ascending within a line
  std::vector<double> values{};

  double at(std::size_t line, std::ptrdiff_t position) const {
    const auto end = positions.begin() + starts[line + 1];
    const auto found = std::lower_bound(positions.begin() + starts[line], end, position);
    return found != end && *found == position ? values[found - positions.begin()] : 0;
  }
};

// A matrix of doubles or floats, which may lie in a mapped file. NaN is a missing cell.
struct Numbers {
  struct Entry {
    std::size_t i, j;
    double value;
  };

  std::shared_ptr<const void> data{};
  std::size_t rows = 0;
  std::size_t columns = 0;
  bool column_major = false;
  bool single_precision = false;
  std::shared_ptr<const SparseLines> sparse{};  // in place of `data`

  // Entries for one cell add up, as in SciPy.
  static Numbers listed(std::vector<Entry> entries, std::size_t rows, std::size_t columns);

  static Numbers owning(std::vector<double> values, std::size_t rows, std::size_t columns,
                        bool column_major = false) {
    const auto owner = std::make_shared<const std::vector<double>>(std::move(values));
    return {{owner, owner->data()}, rows, columns, column_major};
  }

  double operator()(std::size_t i, std::size_t j) const {
    if (sparse) return column_major ? sparse->at(j, i) : sparse->at(i, j);
    const std::size_t at = column_major ? j * rows + i : i * columns + j;
    return single_precision ? static_cast<const float*>(data.get())[at]
                            : static_cast<const double*>(data.get())[at];
  }

  // Calls see(i, j, value) for each cell, but for those that a sparse matrix leaves out.
  void for_each_stored(const auto& see) const {
    for (std::size_t i = 0; !sparse && i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) see(i, j, (*this)(i, j));
    }
    for (std::size_t line = 0; sparse && line + 1 < sparse->starts.size(); ++line) {
      for (auto e = sparse->starts[line]; e < sparse->starts[line + 1]; ++e) {
        const auto place = static_cast<std::size_t>(sparse->positions[e]);
        see(column_major ? place : line, column_major ? line : place, sparse->values[e]);
      }
    }
  }
};

// A column of categories.
struct Factor {
  static constexpr int missing = -1;

  std::string name{};
  std::vector<std::string> levels{};  // sorted, numbers by their value
  std::vector<int> codes{};           // each row's place among the levels
  std::vector<std::string> merged{};  // other spellings of the levels, such as "red as Red"
};

// Builds a Factor from the cells of a column, one by one. Cells with one name_key() are one level.
class FactorBuilder {
 public:
  void add(const std::string& cell);
  Factor finish(std::string name, const InputOptions& options) &&;

 private:
  std::unordered_map<std::string, int> spellings_;
  std::vector<int> codes_;  // of the spellings
};

struct ListedPair {
  std::size_t i = 0;  // i < j
  std::size_t j = 0;
  double dissimilarity = 0;
};

using ObjectPair = std::pair<std::size_t, std::size_t>;

enum class Form {
  features,   // n x d
  square,     // n x n
  averaged,   // n x n, of which each two mirror images count by their mean
  lower,      // n x n, of which only the part below the diagonal counts
  upper,      // n x n, of which only the part above the diagonal counts
  condensed,  // n (n - 1) / 2 x 1, in SciPy's order
  pairs,      // `pairs`
};

struct Dataset {
  Form form = Form::features;
  std::size_t n_objects = 0;
  Numbers values{};
  std::vector<ListedPair> pairs{};                           // sorted by (i, j)
  double absent = std::numeric_limits<double>::quiet_NaN();  // of a pair that the file leaves out
  std::optional<double> similarity_top{};                    // set if the file holds similarities
  bool is_graph = false;      // a list of under half of the pairs, and the rest are far
  std::size_t n_missing = 0;  // cells or pairs

  std::vector<std::string> names{};                    // empty if the file has none
  std::vector<std::string> columns{};                  // one for each feature
  bool columns_are_named = false;                      // by the file, each differently
  std::vector<std::vector<std::string>> categories{};  // none, or as in ModelColumns
  Factor labels{};                // true classes; without codes if not asked for
  Factor known{};                 // the classes that some rows are known to have; likewise
  std::vector<Factor> factors{};  // columns of categories, features or not, if asked for
  std::vector<double> weights{};  // empty if not asked for

  std::vector<std::string> unused_columns{};  // each with the reason
  std::vector<std::string> notes{};           // how the file was understood

  std::string name(std::size_t i) const { return names.empty() ? std::to_string(i + 1) : names[i]; }
  std::vector<std::string> names_of(const std::vector<std::size_t>& objects) const {
    std::vector<std::string> found;
    found.reserve(objects.size());
    for (const std::size_t i : objects) found.push_back(name(i));
    return found;
  }
  bool is_categorical(std::size_t j) const {
    return j < categories.size() && !categories[j].empty();
  }
  // A list that leaves pairs out, which are unknown.
  bool is_thin_list() const {
    return form == Form::pairs && std::isnan(absent) &&
           2 * pairs.size() < n_objects * (n_objects - 1);
  }

  // For every form but features. NaN if unknown.
  double dissimilarity(std::size_t i, std::size_t j) const;
  // The pairs of a list that have a value, as a sparse triangle.
  Numbers listed_pairs() const;
};

}  // namespace tool
