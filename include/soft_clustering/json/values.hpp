// Numbers, matrices and names in JSON. A file states no sizes, so it cannot claim more memory than
// its own length pays for.
#pragma once

#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "soft_clustering/core/errors.hpp"

namespace soft_clustering::detail {

using Json = nlohmann::json;

/// For each type of model: kind(), which tells it from the others, n_columns, write and read.
template <class Model>
struct ModelFormat;

template <class Scalar>
inline constexpr const char* scalar_name = std::is_same_v<Scalar, float> ? "float" : "double";

inline Json parse_shallow(std::string_view text) {
  constexpr int deepest = 8;  // more than any model needs, and too little to exhaust the stack
  int open_arrays = 0;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& /*value*/) {
    using Event = Json::parse_event_t;
    open_arrays += (event == Event::array_start) - (event == Event::array_end);
    if (depth > deepest || (event == Event::object_start && open_arrays > 0)) {
      refuse("not a saved model: it is nested as no model is");
    }
    return true;
  };
  return Json::parse(text, check);
}

/// Refuses keys other than those of `known`, which is what we would write. A key that is misspelt
/// or missing would otherwise give another model without a word.
inline void require_same_keys(const Json& given, const Json& known) {
  if (!given.is_object() || !known.is_object()) return;
  for (auto entry = given.begin(); entry != given.end(); ++entry) {
    if (!known.contains(entry.key())) {
      refuse("the model has the unknown key ", Json(entry.key()).dump(-1, ' ', true).substr(0, 60));
    }
  }
  for (auto entry = known.begin(); entry != known.end(); ++entry) {
    if (!given.contains(entry.key())) refuse("the model lacks the key \"", entry.key(), '"');
    require_same_keys(given.at(entry.key()), entry.value());
  }
}

inline const Json& array_in(const Json& value) {
  if (!value.is_array()) refuse("the model has a ", value.type_name(), " in place of an array");
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): it is part of a document
}

/// Refuses what get<Index>() would round or wrap.
inline Index count_in(const Json& value, const char* name, Index most) {
  if (!value.is_number_integer() || value.get<std::uint64_t>() > static_cast<std::uint64_t>(most)) {
    refuse("the model's ", name, " must be a whole number from 0 to ", most);
  }
  return value.get<Index>();
}

/// NaN is written as null.
template <class Values>
Json values_to_json(const Values& values) {
  Json array = Json::array();
  for (Index i = 0; i < values.size(); ++i) array.push_back(static_cast<double>(values[i]));
  return array;
}

template <class Scalar>
Vector<Scalar> vector_from_json(const Json& array) {
  Vector<Scalar> values(std::ssize(array_in(array)));
  for (Index i = 0; i < values.size(); ++i) {
    values[i] = array[i].is_null() ? std::numeric_limits<Scalar>::quiet_NaN()
                                   : static_cast<Scalar>(array[i].template get<double>());
  }
  return values;
}

template <class Scalar>
Json rows_to_json(const Matrix<Scalar>& matrix) {
  Json rows = Json::array();
  for (Index i = 0; i < matrix.rows(); ++i) rows.push_back(values_to_json(matrix.row(i)));
  return rows;
}

template <class Scalar>
Matrix<Scalar> matrix_from_json(const Json& rows) {
  for (const Json& row : array_in(rows)) {
    if (array_in(row).size() != rows[0].size()) refuse("the model has rows of unequal length");
  }
  Matrix<Scalar> matrix(std::ssize(rows), rows.empty() ? 0 : std::ssize(rows[0]));
  for (Index i = 0; i < matrix.rows(); ++i) matrix.row(i) = vector_from_json<Scalar>(rows[i]);
  return matrix;
}

}  // namespace soft_clustering::detail
