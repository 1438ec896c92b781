// Saved models of earlier format versions.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/evclus/scaling/ensemble_scale.hpp"
#include "soft_clustering/json/columns.hpp"
#include "soft_clustering/json/evclus.hpp"

namespace soft_clustering::detail {

/// The round clusters of version 2 had the log odds level - steepness (Σ share d² - offset).
inline Discriminant discriminant_of_round_clusters(const Json& walks, const SparseRows& chances) {
  Discriminant found;
  found.anchors = all_indices(chances.rows());
  found.coefficients = Eigen::MatrixXd::Zero(chances.rows(), chances.cols());
  found.unit = walks.at("unit").get<double>();
  found.chances = chances;
  for (Index k = 0; k < chances.cols(); ++k) {
    const auto steepness = walks.at("steepness").at(k).get<double>();
    found.offsets.push_back(walks.at("levels").at(k).get<double>() +
                            steepness * walks.at("offsets").at(k).get<double>());
    const Json& members = array_in(walks.at("members").at(k));
    for (std::size_t s = 0; s < members.size(); ++s) {
      found.coefficients(count_in(members[s], "member", chances.rows() - 1), k) -=
          steepness * walks.at("shares").at(k).at(s).get<double>();
    }
  }
  std::erase_if(found.anchors, [&](Index i) { return found.coefficients.row(i).isZero(0); });
  found.coefficients = take_rows(found.coefficients, found.anchors);
  return found;
}

/// The walks of version 2 become an ensemble of one vote, with the same δ.
inline void upgrade_walks(Json& model) {
  const Json walks = std::move(model.at("walks"));
  model.erase("walks");
  const auto masses = matrix_from_json<double>(model.at("masses")),
             dense = matrix_from_json<double>(walks.at("chances"));
  OutlierScores scores;
  walks.at("typicality").get_to(scores.typicality);
  walks.at("radii").get_to(scores.radii);
  const Index n = masses.rows(), k = dense.cols();
  if (k == 0 || k >= masses.cols() || dense.rows() != n || std::ssize(scores.typicality) != n)
    refuse("the model's walks do not fit its references and clusters");
  require_finite("the model's walks", dense);
  // It was applied to the distance from the nearest reference, which is about one radius less.
  scores.tolerance = 1 + std::max(walks.at("tolerance").get<double>(), 1.0);
  std::vector<Vote> votes(1);
  votes[0].chances = chances_from(dense, k);
  votes[0].reliability.assign(n, 1);
  const auto sets = model.at("focal_sets").get<std::vector<FocalSet>>();
  model["scores"] = write_scores(scores);
  model["delta"] =
      write_delta(EnsembleScale(votes, scores.typicality, row_argmax(masses, k), sets, k).delta());
  const bool is_round =
      walks.size() > 5;  // beyond the chances, typicality, radii, tolerance and unit
  model["discriminant"] = write_discriminant(
      is_round ? discriminant_of_round_clusters(walks, votes[0].chances) : Discriminant());
}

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
    model.emplace("sparse", false);
    model.emplace("radii", Json::array());  // so it gives no typicality, whatever the tolerance
    model.emplace("tolerance", 2.0);
  } else {
    const char* formula = model.contains("d0") ? "gaussian" : "max";
    model.emplace("scaling", model.contains("walks") ? "walks" : formula);
    model.emplace("scores", write_scores({}));
    if (model.contains("walks")) upgrade_walks(model);
  }
}

}  // namespace soft_clustering::detail
