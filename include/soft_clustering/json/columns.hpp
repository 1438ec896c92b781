// A table's preparation in JSON.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "soft_clustering/json/model_columns.hpp"
#include "soft_clustering/json/values.hpp"

namespace soft_clustering::detail {

/// JSON strings are Unicode, so a name that is not UTF-8 becomes an array of its bytes.
inline Json name_to_json(const std::string& name) {
  Json text = name;
  const auto dumped = [&](Json::error_handler_t on_error) {
    return text.dump(-1, ' ', false, on_error);
  };
  if (dumped(Json::error_handler_t::ignore) == dumped(Json::error_handler_t::replace)) return text;
  return std::vector<std::uint8_t>(name.begin(), name.end());
}

inline std::string name_from_json(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  std::string name;
  for (const Json& byte : array_in(value)) name += static_cast<char>(count_in(byte, "byte", 255));
  return name;
}

inline Json names_to_json(const std::vector<std::string>& names) {
  Json array = Json::array();
  for (const std::string& name : names) array.push_back(name_to_json(name));
  return array;
}

inline std::vector<std::string> names_from_json(const Json& array) {
  std::vector<std::string> names;
  for (const Json& name : array_in(array)) names.push_back(name_from_json(name));
  return names;
}

inline Json columns_to_json(const ModelColumns& columns) {
  Json categories = Json::array();
  for (const auto& names : columns.categories) categories.push_back(names_to_json(names));
  return {{"names", names_to_json(columns.names)},
          {"mean", columns.mean},
          {"scale", columns.scale},
          {"categories", categories},
          {"category_spread", columns.category_spread},
          {"standardize_rows", columns.standardize_rows},
          {"similarity_top", columns.similarity_top ? Json(*columns.similarity_top) : Json()}};
}

inline ModelColumns columns_from_json(const Json& in) {
  ModelColumns columns;
  columns.names = names_from_json(in.at("names"));
  in.at("mean").get_to(columns.mean);
  in.at("scale").get_to(columns.scale);
  for (const Json& names : array_in(in.at("categories"))) {
    columns.categories.push_back(names_from_json(names));
  }
  in.at("category_spread").get_to(columns.category_spread);
  in.at("standardize_rows").get_to(columns.standardize_rows);
  if (const Json& top = in.at("similarity_top"); !top.is_null()) {
    columns.similarity_top = top.get<double>();
  }
  return columns;
}

}  // namespace soft_clustering::detail
