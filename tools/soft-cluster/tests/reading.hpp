// Reading a file that a test gives as text.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "input/readers.hpp"
#include "support/catch.hpp"

namespace tool {

using Strings = std::vector<std::string>;
using Values = std::vector<double>;

inline constexpr double gap = -999;  // stands for NaN, which equals nothing
inline const InputOptions precomputed{.content = Content::dissimilarities};

inline Dataset read_text(const std::string& text, const InputOptions& options = {}) {
  const auto owner = std::make_shared<std::string>(text);
  return read_dataset({*owner, owner}, options);
}

// Features row by row, or dissimilarities in condensed order.
inline Values values_of(const Dataset& data) {
  const bool has_features = data.form == Form::features;
  Values values;
  for (std::size_t i = 0; i < data.n_objects; ++i) {
    const std::size_t end = has_features ? data.values.columns : data.n_objects;
    for (std::size_t j = has_features ? 0 : i + 1; j < end; ++j) {
      const double x = has_features ? data.values(i, j) : data.dissimilarity(i, j);
      values.push_back(std::isnan(x) ? gap : x);
    }
  }
  return values;
}

inline void check_forms(const Strings& forms, const InputOptions& options, const Values& values,
                        const Strings& names = {}) {
  for (const std::string& form : forms) {
    CAPTURE(form);
    Dataset data;
    CHECK_NOTHROW(data = read_text(form, options));
    CHECK(values_of(data) == values);
    CHECK(data.names == names);
  }
}

inline void check_refused(const std::vector<std::pair<std::string, std::string>>& cases,
                          const InputOptions& options = {}) {
  for (const auto& refused : cases) {
    CAPTURE(refused.first);
    CHECK_THROWS_WITH(read_text(refused.first, options), says(refused.second));
  }
}

template <class T = double>
std::string npy(const std::string& descr, const std::string& shape, const std::vector<T>& values,
                const std::string& fortran = "False") {
  std::string header =
      "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

inline Strings labels_of(const Factor& factor) {
  Strings labels;
  for (const int code : factor.codes) labels.push_back(code < 0 ? "" : factor.levels[code]);
  return labels;
}

}  // namespace tool
