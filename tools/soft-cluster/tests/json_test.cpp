// The library's saved models, without the tool.
#include <fstream>
#include <soft_clustering/json.hpp>
#include <sstream>

#include "support/catch.hpp"

using namespace soft_clustering;

namespace {

template <class Model>
Model reloaded(const Model& model) {
  return SavedModel::parse(SavedModel(model).text()).get<Model>();
}

EVCLUSModel evclus_model(const FocalSets& sets = {}) {
  const auto n_sets = std::ssize(sets.list(4));
  return {.n_clusters = 4,
          .focal_sets = sets,
          .metric = Metric::cosine,
          .scaling = Scaling::gaussian(0.1),
          .allow_missing = true,
          .n_objects = 9,
          .references = {0, 2, 5, 8},
          .masses = Eigen::MatrixXd::Constant(4, n_sets, 1.0 / n_sets),
          .features = Eigen::MatrixXd::Identity(4, 2) / 3};
}

}  // namespace

TEMPLATE_TEST_CASE("a c-means model keeps every bit", "", float, double) {
  using Limits = std::numeric_limits<TestType>;
  CMWFModel<weights::G6, TestType> model{weights::G6(1.0 / 3), Matrix<TestType>(2, 2)};
  model.centers << TestType(1) / 3, Limits::denorm_min(), Limits::max(), TestType(-0.1);
  model.frame = {model.centers.col(0), 0x1p-70};
  model.noise_distance = 0.7;
  const auto loaded = reloaded(model);
  CHECK(loaded.centers == model.centers);
  CHECK(loaded.frame.origin == model.frame.origin);
  CHECK(loaded.frame.unit == model.frame.unit);
  CHECK(loaded.weight.beta() == model.weight.beta());
  CHECK(loaded.noise_distance == model.noise_distance);
  CHECK_THROWS_WITH(SavedModel(model).template get<CMWFModel<>>(), says("g6"));
}

TEST_CASE("an EVCLUS model keeps its focal sets and its gaps") {
  for (const FocalSets& sets :
       {FocalSets::simple(), FocalSets::simple().with_empty_set(), FocalSets::pairs(),
        FocalSets::pairs({{3, 1}, {0, 1}}), FocalSets::full()}) {
    EVCLUSModel model = evclus_model(sets);
    model.features(3, 1) = std::nan("");
    const EVCLUSModel loaded = reloaded(model);
    CHECK(loaded.focal_sets.list(4) == sets.list(4));
    CHECK(loaded.masses == model.masses);
    CHECK(loaded.features.topRows(3) == model.features.topRows(3));
    CHECK(std::isnan(loaded.features(3, 1)));
    CHECK(loaded.references == model.references);
    CHECK(loaded.scaling == model.scaling);
    CHECK(loaded.metric == model.metric);
  }
}

TEST_CASE("a loaded EVCLUS model places objects with the same bits") {
  EVCLUSModel model = evclus_model();
  model.metric = Metric::euclidean;
  model.scaling = Scaling::max();
  model.max_dissimilarity = 2.0 / 3;
  model.masses = Eigen::MatrixXd::Identity(4, 5) * 2 / 7 + model.masses * 5 / 7;
  const Eigen::MatrixXd fresh{{0.1, 0.2}, {0.3, -0.1}};
  const Eigen::MatrixXd placed = model.extend(fresh).masses();
  CHECK(placed.row(0) != placed.row(1));
  CHECK(reloaded(model).extend(fresh).masses() == placed);
}

TEST_CASE("column names are kept as bytes") {
  const ModelColumns columns{{"h\xF6he", "\"\u00E9\"\n"}, {0.1, -2}, {3, 1e-9}};
  CHECK(SavedModel::parse(SavedModel(evclus_model(), columns).text()).columns() == columns);
  CHECK_THROWS_WITH(SavedModel(evclus_model(), {{"one"}}), says("2 columns, but 1 names"));
}

TEST_CASE("a damaged model is refused with the cause") {
  const std::string text = SavedModel(evclus_model()).text();
  const auto check = [&](const std::string& before, const std::string& after, const char* cause) {
    const std::string damaged = std::string(text).replace(text.find(before), before.size(), after);
    CHECK_THROWS_WITH(SavedModel::parse(damaged).get<EVCLUSModel>(), says(cause));
  };
  check("\"version\": 2", "\"version\": 3", "version 3");
  check("soft_clustering model", "other", "not a saved model");
  check("\"n_clusters\":4", "\"n_clusters\":4000000000", "n_clusters must be");
  check("\"n_clusters\":4", "\"n_clusters\":-4", "n_clusters must be");
  check("[0.2,", "[", "unequal length");
  check("[0.2,", "[0.9,", "sum to 1");
  check("\"masses\"", "\"other\"", "'masses' not found");
  check("\"d0\"", "\"d_0\"", "unknown key \"d_0\"");
  check("standardize_rows", "standardise_rows", "unknown key");
  check("\"kind\"", "\"extra\": 1, \"kind\"", "unknown key \"extra\"");
  check("[[0],[1]", "[[1],[0]", "focal sets");
  check("[0.2,", std::string(100000, '['), "nested");
  check("\n}\n", "", "end of input");
}

TEMPLATE_TEST_CASE("a saved model prepares raw rows before it predicts", "", float, double) {
  const ModelColumns columns{
      .mean = {1000, 0}, .scale = {100, 1}, .categories = {{}, {"a", "b", "c"}}};
  const CMWFModel<weights::G1, TestType> model{.centers =
                                                   Matrix<TestType>{{-1, 1, 0, 0}, {1, 0, 1, 0}}};
  const SavedModel saved = SavedModel::parse(SavedModel(model, columns).text());
  CHECK(saved.columns() == columns);
  const Eigen::MatrixXd raw{
      {900, columns.code(1, "a")}, {1100, columns.code(1, "b")}, {920, columns.code(1, "new")}};
  CHECK(saved.predict(raw).labels == Eigen::Vector3i(0, 1, 0));
  CHECK_THROWS_WITH(saved.predict(raw.leftCols(1)), says("1 columns"));
}

TEST_CASE("models of format version 1 open whole") {
  const auto open = [](const char* name) {
    std::ostringstream text;
    text << std::ifstream(std::string(FIXTURES "/models/") + name).rdbuf();
    return text.str();
  };
  const Eigen::MatrixXd raw{{0}, {12}};
  const SavedModel fcm = SavedModel::parse(open("fcm-version-1.json"));
  CHECK(fcm.columns() == ModelColumns{{"x"}, {6}, {5.066228051190222}});
  CHECK(fcm.predict(raw).memberships(0, 0) == Approx(0.991839));

  const std::string text = open("evclus-version-1.json");
  const SavedModel evclus = SavedModel::parse(text);
  CHECK(evclus.predict(raw).labels == Eigen::Vector2i(0, 1));
  const auto again = nlohmann::json::parse(SavedModel(evclus.get<EVCLUSModel>()).text());
  const auto first = nlohmann::json::parse(text);
  for (const auto& entry : first["model"].items())
    CHECK(again["model"][entry.key()] == entry.value());
}
