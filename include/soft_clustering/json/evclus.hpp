// An EVCLUS model in JSON.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "soft_clustering/evclus/model.hpp"
#include "soft_clustering/json/values.hpp"

namespace soft_clustering::detail {

template <>
struct ModelFormat<EVCLUSModel> {
  static Json kind() { return {{"method", "evclus"}}; }

  static Index n_columns(const EVCLUSModel& model) {
    return model.metric == Metric::precomputed ? model.n_objects : model.features.cols();
  }

  static Json write(const EVCLUSModel& model) {
    model.check();
    Json out{{"n_clusters", model.n_clusters},
             {"focal_sets", model.focal_sets.list(model.n_clusters)},
             {"metric", name_of(model.metric)},
             {"scaling", model.scaling.name()},
             {"max_dissimilarity", model.max_dissimilarity},
             {"allow_missing", model.allow_missing},
             {"n_objects", model.n_objects},
             {"references", model.references},
             {"masses", rows_to_json(model.masses)},
             {"features", rows_to_json(model.features)}};
    if (model.walks) out["walks"] = write_walks(*model.walks);
    if (model.scaling.kind() == Scaling::Kind::gaussian) out["d0"] = model.scaling.d0();
    return out;
  }

  static EVCLUSModel read(const Json& in) {
    EVCLUSModel model;
    model.metric = metric_named(in.at("metric").get<std::string>());
    const auto scaling = in.at("scaling").get<std::string>();
    model.scaling = Scaling::named(scaling, scaling == "gaussian" ? in.at("d0").get<double>() : 0);
    in.at("max_dissimilarity").get_to(model.max_dissimilarity);
    in.at("allow_missing").get_to(model.allow_missing);
    model.n_objects = count_in(in.at("n_objects"), "n_objects", std::numeric_limits<Index>::max());
    model.masses = matrix_from_json<double>(in.at("masses"));
    model.features = matrix_from_json<double>(in.at("features"));
    for (const Json& row : array_in(in.at("references"))) {
      model.references.push_back(count_in(row, "reference", model.n_objects));
    }
    // So K x K numbers are no more than the file holds.
    const Index most_clusters = std::min(model.masses.rows(), model.masses.cols());
    model.n_clusters = count_in(in.at("n_clusters"), "n_clusters", most_clusters);
    model.focal_sets = read_focal_sets(array_in(in.at("focal_sets")), model.n_clusters);
    if (model.scaling == Scaling::walks()) model.walks = read_walks(in.at("walks"), model);
    model.check();
    return model;
  }

 private:
  static FocalSets read_focal_sets(const Json& listed, Index k) {
    std::vector<FocalSet> sets;
    for (const Json& set : listed) {
      sets.emplace_back();
      for (const Json& cluster : array_in(set))
        sets.back().push_back(static_cast<int>(count_in(cluster, "cluster", k)));
    }
    return FocalSets::from_list(sets, k);
  }

  static Json write_walks(const Evidence& walks) {
    Json out{{"chances", rows_to_json(transposed(walks.profiles.chances))},
             {"typicality", walks.profiles.typicality},
             {"radii", walks.radii},
             {"tolerance", walks.tolerance},
             {"unit", walks.unit}};
    if (!walks.balls) return out;
    out["levels"] = walks.balls->levels;
    out["steepness"] = walks.balls->steepness;
    out["offsets"] = walks.balls->centres.offsets;
    for (const std::vector<Share>& shares : walks.balls->centres.shares) {
      Json& members = out["members"].emplace_back(Json::array());
      Json& weights = out["shares"].emplace_back(Json::array());
      for (const auto& [reference, weight] : shares) {
        members.push_back(reference);
        weights.push_back(weight);
      }
    }
    return out;
  }

  static Evidence read_walks(const Json& in, const EVCLUSModel& model) {
    Evidence walks;
    walks.profiles.chances = transposed(matrix_from_json<double>(in.at("chances")));
    in.at("typicality").get_to(walks.profiles.typicality);
    in.at("radii").get_to(walks.radii);
    in.at("tolerance").get_to(walks.tolerance);
    in.at("unit").get_to(walks.unit);
    if (!in.contains("members")) return walks;
    Balls& balls = walks.balls.emplace();
    in.at("offsets").get_to(balls.centres.offsets);
    in.at("levels").get_to(balls.levels);
    in.at("steepness").get_to(balls.steepness);
    Shares& all = balls.centres.shares;
    for (const Json& members : array_in(in.at("members"))) {
      const Json& weights = in.at("shares").at(all.size());
      std::vector<Share>& shares = all.emplace_back();
      for (const Json& reference : array_in(members)) {
        shares.push_back({count_in(reference, "member", model.masses.rows()),
                          weights.at(shares.size()).get<double>()});
      }
    }
    return walks;
  }
};

}  // namespace soft_clustering::detail
