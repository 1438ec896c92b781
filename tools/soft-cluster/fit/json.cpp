// Everything that is JSON: saved models, and the summary for programs.
#include <soft_clustering/json.hpp>

#include "fit/model.hpp"

namespace tool {

std::string save_model(const Saved& saved) {
  const auto text = [&](const auto& model) { return sc::SavedModel(model, saved.columns).text(); };
  if (const auto* evclus = std::get_if<sc::EVCLUSModel>(&saved.model->method)) return text(*evclus);
  return std::visit(text, std::get<FcmModel>(saved.model->method));
}

Saved load_model(std::string_view text) {
  const sc::SavedModel file = sc::SavedModel::parse(text);
  std::shared_ptr<const Model> model;
  const auto load_as = [&]<class Kind>(const Kind& /*empty*/) {
    if (file.holds<Kind>()) model = std::make_shared<Model>(Model{file.get<Kind>()});
  };
  load_as(sc::EVCLUSModel{});
  for_each_weight(load_as);
  if (!model) throw std::invalid_argument("the tool has no model of the kind " + file.kind());
  return {model, file.columns()};
}

std::string summary_json(const Clustering& result) {
  nlohmann::ordered_json summary{{"method", result.method}};
  for (const Fact& fact : result.facts) {
    std::visit([&](const auto& value) { summary[fact.key] = value; }, fact.value);
  }
  for (const std::vector<double>& row : result.scan.rows) {
    auto& entry = summary["scan"].emplace_back();
    entry[result.scan.header[0]] = static_cast<std::uint64_t>(row[0]);
    for (std::size_t j = 1; j < row.size(); ++j) entry[result.scan.header[j]] = row[j];
  }
  summary["notes"] = result.notes;
  return summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace tool
