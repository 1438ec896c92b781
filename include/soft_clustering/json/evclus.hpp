// An EVCLUS model in JSON.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "soft_clustering/evclus/extender.hpp"
#include "soft_clustering/json/values.hpp"

namespace soft_clustering::detail {

/// Each row is a list of columns and values, in turns.
inline Json sparse_to_json(const SparseRows& matrix) {
  Json rows = Json::array();
  for (Index i = 0; i < matrix.rows(); ++i) {
    Json& row = rows.emplace_back(Json::array());
    for (const auto& [column, value] : matrix.row(i)) {
      row.push_back(column);
      row.push_back(value);
    }
  }
  return rows;
}

inline SparseRows sparse_from_json(const Json& rows, Index cols) {
  SparseRows matrix(cols);
  for (const Json& row : array_in(rows)) {
    if (!array_in(row).empty() && cols == 0)
      refuse("the model has entries in a matrix without columns");
    for (std::size_t e = 0; e < row.size(); e += 2)
      matrix.add(count_in(row[e], "column", cols - 1), row.at(e + 1).get<double>());
    matrix.end_row();
  }
  return matrix;
}

inline Json write_scores(const OutlierScores& scores) {
  return {
      {"typicality", scores.typicality}, {"radii", scores.radii}, {"tolerance", scores.tolerance}};
}

inline Json write_delta(const LowRank& delta) {
  return {{"weights", delta.weights}, {"factors", sparse_to_json(delta.factors)}};
}

inline Json write_discriminant(const Discriminant& discriminant) {
  return {{"anchors", discriminant.anchors},
          {"coefficients", rows_to_json(discriminant.coefficients)},
          {"offsets", discriminant.offsets},
          {"unit", discriminant.unit},
          {"chances", sparse_to_json(discriminant.chances)}};
}

template <>
struct ModelFormat<EVCLUSModel> {
  static Json kind() { return {{"method", "evclus"}}; }

  static Index n_columns(const EVCLUSModel& model) {
    return model.metric == Metric::precomputed
               ? model.n_objects
               : std::max(model.features.cols(), model.sparse_features.cols());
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
    if (const SparseRows& sparse = model.sparse_features; sparse.rows() > 0)
      out["sparse_features"] = {{"n_columns", sparse.cols()}, {"rows", sparse_to_json(sparse)}};
    out["scores"] = write_scores(model.scores);
    if (!model.scaling.is_formula()) {
      out["delta"] = write_delta(model.delta);
      out["discriminant"] = write_discriminant(model.discriminant);
    }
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
    if (const auto sparse = in.find("sparse_features"); sparse != in.end()) {
      const Index cols =
          count_in(sparse->at("n_columns"), "n_columns", std::numeric_limits<Index>::max());
      model.sparse_features = sparse_from_json(sparse->at("rows"), cols);
    }
    for (const Json& row : array_in(in.at("references"))) {
      model.references.push_back(count_in(row, "reference", model.n_objects));
    }
    // So K x K numbers are no more than the file holds.
    const Index most_clusters = std::min(model.masses.rows(), model.masses.cols());
    model.n_clusters = count_in(in.at("n_clusters"), "n_clusters", most_clusters);
    model.focal_sets = read_focal_sets(array_in(in.at("focal_sets")), model.n_clusters);
    in.at("scores").at("typicality").get_to(model.scores.typicality);
    in.at("scores").at("radii").get_to(model.scores.radii);
    in.at("scores").at("tolerance").get_to(model.scores.tolerance);
    if (!model.scaling.is_formula()) {
      in.at("delta").at("weights").get_to(model.delta.weights);
      model.delta.factors =
          sparse_from_json(in.at("delta").at("factors"), std::ssize(model.delta.weights));
      read_discriminant(in.at("discriminant"), model);
    }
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

  static void read_discriminant(const Json& in, EVCLUSModel& model) {
    Discriminant& found = model.discriminant;
    for (const Json& row : array_in(in.at("anchors")))
      found.anchors.push_back(count_in(row, "anchor", model.masses.rows()));
    found.coefficients = matrix_from_json<double>(in.at("coefficients"));
    in.at("offsets").get_to(found.offsets);
    in.at("unit").get_to(found.unit);
    found.chances = sparse_from_json(in.at("chances"), model.n_clusters);
  }
};

}  // namespace soft_clustering::detail
