// The library's saved models, without the tool.
#include <filesystem>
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

using Json = nlohmann::json;

std::string text_of(const std::filesystem::path& name) {
  std::ostringstream text;
  text << std::ifstream(std::filesystem::path(FIXTURES) / "models" / name).rdbuf();
  return text.str();
}

// What is written for the model that the text is read as.
Json saved_again(const std::string& text) {
  const SavedModel file = SavedModel::parse(text);
  const auto again = [&](const auto& model) {
    return Json::parse(SavedModel(model, file.columns()).text());
  };
  if (file.holds<EVCLUSModel>()) return again(file.get<EVCLUSModel>());
  if (file.holds<AnyCMWFModel<float>>()) return again(file.get<AnyCMWFModel<float>>());
  return again(file.get<AnyCMWFModel<double>>());
}

bool is_refused(const Json& file) {
  try {
    saved_again(file.dump());
  } catch (const std::invalid_argument&) {
    return true;
  }
  return false;
}

// Those of the folder, in today's format, and the kinds that it lacks.
std::vector<Json> models_of_every_kind() {
  std::vector<Json> models;
  for (const auto& entry : std::filesystem::directory_iterator(FIXTURES "/models")) {
    models.push_back(saved_again(text_of(entry.path())));
  }
  for (const std::string_view weight : AnyWeight::names) {
    AnyCMWFModel<float> model{AnyWeight::named(weight), Eigen::MatrixXf::Identity(2, 2)};
    model.geometry = AnyGeometry::named("cosine");
    models.push_back(Json::parse(SavedModel(model).text()));
  }
  models.push_back(Json::parse(SavedModel(evclus_model(), {.similarity_top = 1}).text()));
  return models;
}

// The place of every key below `place`, and of the first entry of every array.
void find_places(const Json& file, const Json::json_pointer& place,
                 std::vector<Json::json_pointer>& places) {
  const Json& value = file.at(place);
  if (!value.is_structured()) return;
  for (const auto& entry : value.items()) {
    places.push_back(place / entry.key());
    find_places(file, place / entry.key(), places);
    if (value.is_array()) break;
  }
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
  check("\"version\": ", "\"version\": 10", "version 10");
  check("soft_clustering model", "other", "not a saved model");
  check("\"n_clusters\":4", "\"n_clusters\":4000000000", "n_clusters must be");
  check("\"n_clusters\":4", "\"n_clusters\":-4", "n_clusters must be");
  check("[0.2,", "[", "unequal length");
  check("[0.2,", "[0.9,", "sum to 1");
  check("\"masses\"", "\"other\"", "'masses' not found");
  check("\"d0\"", "\"d_0\"", "'d0' not found");
  check("\"d0\"", "\"d_0\":1,\"d0\"", "unknown key \"d_0\"");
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
  const Eigen::MatrixXd raw{{0}, {12}};
  const SavedModel fcm = SavedModel::parse(text_of("fcm-version-1.json"));
  CHECK(fcm.columns() == ModelColumns{{"x"}, {6}, {5.066228051190222}});
  CHECK(fcm.predict(raw).memberships(0, 0) == Approx(0.991839));

  const std::string text = text_of("evclus-version-1.json");
  const SavedModel evclus = SavedModel::parse(text);
  CHECK(evclus.predict(raw).labels == Eigen::Vector2i(0, 1));
  const auto again = nlohmann::json::parse(SavedModel(evclus.get<EVCLUSModel>()).text());
  const auto first = nlohmann::json::parse(text);
  for (const auto& entry : first["model"].items())
    CHECK(again["model"][entry.key()] == entry.value());
}

TEST_CASE("models of format version 2 open whole") {
  // Each with the first membership that the release which wrote it gives the row below.
  for (const auto& [kind, membership] : {std::pair("evclus-gaussian", 0.788032960),
                                         {"fcm-elliptic", 0.260625294},
                                         {"fcm-noise", 0.105415632}}) {
    CAPTURE(kind);
    const std::string text = text_of(kind + std::string("-version-2.json"));
    for (const std::string& form : {text, saved_again(text).dump()}) {
      const SavedModel saved = SavedModel::parse(form);
      const Eigen::MatrixXd row{{2.1, 1.0, 1}};
      const auto width = std::ssize(saved.columns().names);
      CHECK(saved.predict(row.leftCols(width)).memberships(0, 0) == Approx(membership));
    }
  }
}

TEST_CASE("walks of format version 2 keep their masses, and the labels of sure objects") {
  const Eigen::MatrixXd sure{{0.1, 0.2}, {3.4, -0.2}, {0.6, 1.9}, {3.6, 1.8}};
  // Each with the labels that the release which wrote it gives.
  for (const auto& [kind, labels] : {std::pair("evclus-round", Eigen::Vector4i(0, 1, 0, 1)),
                                     {"evclus-shapes", Eigen::Vector4i(0, 0, 1, 1)}}) {
    CAPTURE(kind);
    const std::string text = text_of(kind + std::string("-version-2.json"));
    const Json first = Json::parse(text), again = saved_again(text);
    for (const char* key : {"masses", "features", "references", "focal_sets"})
      CHECK(again["model"][key] == first["model"][key]);
    for (const std::string& form : {text, again.dump()})
      CHECK(SavedModel::parse(form).predict(sure).labels == labels);
  }
}

TEST_CASE("a model without any one of its keys is refused") {
  for (const Json& file : models_of_every_kind()) {
    REQUIRE(saved_again(file.dump()) == file);
    std::vector<Json::json_pointer> places;
    find_places(file, Json::json_pointer(), places);
    for (const Json::json_pointer& place : places) {
      Json damaged = file;
      Json& parent = damaged.at(place.parent_pointer());
      if (parent.is_array()) continue;
      parent.erase(place.back());
      CAPTURE(file.at("kind").dump(), place.to_string());
      CHECK(is_refused(damaged));
    }
  }
}

TEST_CASE("a value of another type is refused") {
  const Json others = Json::parse(R"([null, true, 7, "x", ["x"], [["x"]], {}, {"x": 1}])");
  for (const Json& file : models_of_every_kind()) {
    std::vector<Json::json_pointer> places;
    find_places(file, Json::json_pointer(), places);
    for (const Json::json_pointer& place : places) {
      for (const Json& other : others) {
        const Json& value = file.at(place);
        if (std::string_view(value.type_name()) == other.type_name()) continue;
        Json damaged = file;
        damaged.at(place) = other;
        CAPTURE(file.at("kind").dump(), place.to_string(), other.dump());
        if (is_refused(damaged)) continue;
        // Where a number may be absent, as in a missing cell, null is no other type.
        CHECK((value.is_null() || other.is_null()));
        CHECK(saved_again(damaged.dump()) == damaged);
      }
    }
  }
}

TEST_CASE("a model of floats is read as one of doubles too, and not the reverse") {
  const CMWFModel<weights::G1, float> narrow{.centers = Eigen::MatrixXf{{0.1F}, {7}}};
  const auto wide = SavedModel(narrow).get<AnyCMWFModel<double>>();
  CHECK(wide.centers == narrow.centers.cast<double>());
  CHECK_FALSE(SavedModel(wide).holds<AnyCMWFModel<float>>());
}

TEST_CASE("a model's bytes hold what its text does") {
  EVCLUSModel model = evclus_model();
  model.features(3, 1) = std::nan("");
  const SavedModel saved(model, {{"h\xF6he", "b"}, {0.1, -2}, {3, 1e-9}});
  CHECK(SavedModel::from_bytes(SavedModel(saved).bytes()).text() == saved.text());
}
