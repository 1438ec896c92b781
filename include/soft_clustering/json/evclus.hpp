// An EVCLUS model in JSON.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "soft_clustering/evclus/model.hpp"
#include "soft_clustering/json/values.hpp"

namespace soft_clustering::detail {

template <>
struct ModelFormat<EVCLUSModel> {
  static constexpr std::array<std::pair<Metric, const char*>, 4> metrics{
      {{Metric::euclidean, "euclidean"},
       {Metric::precomputed, "precomputed"},
       {Metric::manhattan, "manhattan"},
       {Metric::cosine, "cosine"}}};

  static Json kind() { return {{"method", "evclus"}}; }

  static Index n_columns(const EVCLUSModel& model) {
    return model.metric == Metric::precomputed ? model.n_objects : model.features.cols();
  }

  static Json write(const EVCLUSModel& model) {
    model.check();
    Json out{{"n_clusters", model.n_clusters},
             {"focal_sets", model.focal_sets.list(model.n_clusters)},
             {"max_dissimilarity", model.max_dissimilarity},
             {"allow_missing", model.allow_missing},
             {"n_objects", model.n_objects},
             {"references", model.references},
             {"masses", rows_to_json(model.masses)},
             {"features", rows_to_json(model.features)}};
    for (const auto& [metric, name] : metrics) {
      if (metric == model.metric) out["metric"] = name;
    }
    if (model.scaling.kind() == Scaling::Kind::gaussian) out["d0"] = model.scaling.d0();
    return out;
  }

  static EVCLUSModel read(const Json& in) {
    EVCLUSModel model{
        .metric = read_metric(in.at("metric")),
        .scaling =
            in.contains("d0") ? Scaling::gaussian(in.at("d0").get<double>()) : Scaling::max(),
        .max_dissimilarity = in.at("max_dissimilarity").get<double>(),
        .allow_missing = in.at("allow_missing").get<bool>(),
        .n_objects = count_in(in.at("n_objects"), "n_objects", std::numeric_limits<Index>::max()),
        .masses = matrix_from_json<double>(in.at("masses")),
        .features = matrix_from_json<double>(in.at("features"))};
    for (const Json& row : array_in(in.at("references"))) {
      model.references.push_back(count_in(row, "reference", model.n_objects));
    }
    // So K x K numbers are no more than the file holds.
    const Index most_clusters = std::min(model.masses.rows(), model.masses.cols());
    model.n_clusters = count_in(in.at("n_clusters"), "n_clusters", most_clusters);
    model.focal_sets = read_focal_sets(array_in(in.at("focal_sets")), model.n_clusters);
    model.check();
    return model;
  }

 private:
  static Metric read_metric(const Json& value) {
    for (const auto& [metric, name] : metrics) {
      if (value == name) return metric;
    }
    refuse("the model's metric is unknown");
  }

  /// The file lists the sets; this finds the choice that gives that list.
  static FocalSets read_focal_sets(const Json& listed, Index k) {
    std::vector<std::pair<int, int>> pairs;
    bool has_empty = false;
    bool has_larger = false;
    for (Index s = k + 1; s < std::ssize(listed); ++s) {
      const Json& set = array_in(listed[s]);
      has_empty |= set.empty();
      has_larger |= set.size() > 2;
      if (set.size() != 2) continue;
      pairs.emplace_back(count_in(set[0], "cluster", k), count_in(set[1], "cluster", k));
    }
    FocalSets sets = has_larger ? FocalSets::full() : FocalSets::pairs(std::move(pairs));
    if (has_empty) sets = sets.with_empty_set();
    if (listed != Json(sets.list(k))) refuse("the model's focal sets are not those of any fit");
    return sets;
  }
};

}  // namespace soft_clustering::detail
