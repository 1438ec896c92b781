// Everything that is JSON: saved models, and the summary for programs.
#include <soft_clustering/json.hpp>

#include "fit/model.hpp"

namespace tool {

std::string save_model(const Saved& saved) {
  const auto text = [&](const auto& model) { return sc::SavedModel(model, saved.columns).text(); };
  return std::visit(text, saved.model->method);
}

Saved load_model(std::string_view text) {
  const sc::SavedModel file = sc::SavedModel::parse(text);
  Model model = file.holds<sc::EVCLUSModel>() ? Model{file.get<sc::EVCLUSModel>()}
                                              : Model{file.get<FcmModel>()};
  // New rows may have gaps where the fitted ones had none.
  std::visit([](auto& fitted) { fitted.allow_missing = true; }, model.method);
  return {std::make_shared<Model>(std::move(model)), file.columns()};
}

std::string metric_of(const Model& model) {
  const auto* fcm = std::get_if<FcmModel>(&model.method);
  return std::string(fcm ? fcm->geometry.name()
                         : sc::name_of(std::get<sc::EVCLUSModel>(model.method).metric));
}

std::string summary_json(const Dataset& data, const Clustering& result) {
  nlohmann::ordered_json summary{{"method", result.method}};
  for (const Fact& fact : result.facts) {
    std::visit([&](const auto& value) { summary[fact.key] = value; }, fact.value);
  }
  if (!result.scan.rows.empty()) summary["runners_up"] = result.scan.runners_up;
  for (const std::vector<double>& row : result.scan.rows) {
    auto& entry = summary["scan"].emplace_back();
    entry[result.scan.header[0]] = static_cast<std::uint64_t>(row[0]);
    for (std::size_t j = 1; j < row.size(); ++j) entry[result.scan.header[j]] = row[j];
  }
  for (std::size_t k = 0; k < result.centers.rows; ++k) {
    auto& center = summary["centers"].emplace_back();
    for (std::size_t j = 0; j < result.centers.columns; ++j) {
      const double x = result.centers(k, j);
      if (data.is_categorical(j)) {
        center.push_back(data.categories[j][static_cast<std::size_t>(x)]);
      } else {
        center.push_back(x);
      }
    }
  }
  for (const auto& typical : result.representatives)
    summary["representatives"].push_back(data.names_of(typical));
  summary["notes"] = result.notes;
  return summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string valid_utf8(const std::string& text) {
  using Json = nlohmann::json;
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace tool
