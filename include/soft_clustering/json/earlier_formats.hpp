// Saved models of earlier format versions.
#pragma once

#include "soft_clustering/json/columns.hpp"

namespace soft_clustering::detail {

/// Adds the keys that versions 1 and 2 leave out, with the values that their absence stands for.
/// From version 3 on, no key can go missing unnoticed.
inline void upgrade_to_version_3(Json& file) {
  Json& columns = file.at("columns");
  const Json defaults = columns_to_json({});
  for (const char* key : {"categories", "category_spread", "standardize_rows", "similarity_top"}) {
    columns.emplace(key, defaults.at(key));
  }
  Json& model = file.at("model");
  if (file.at("kind").at("method") == "fcm") {
    file.at("kind").emplace("geometry", "euclidean");
    model.emplace("has_noise_cluster", model.contains("noise_distance"));
  } else {
    const char* formula = model.contains("d0") ? "gaussian" : "max";
    model.emplace("scaling", model.contains("walks") ? "walks" : formula);
  }
}

}  // namespace soft_clustering::detail
