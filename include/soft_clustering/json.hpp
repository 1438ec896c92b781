// Saved models. This header alone needs nlohmann-json, which the caller provides.
#pragma once

#include <string>
#include <string_view>

#include "soft_clustering/json/cmwf.hpp"
#include "soft_clustering/json/evclus.hpp"
#include "soft_clustering/json/model_columns.hpp"

namespace soft_clustering {

/// A model as JSON text, from which it predicts the same bits on the same machine.
///
///     const std::string text = SavedModel(fcm.model()).text();
///     const auto model = SavedModel::parse(text).get<CMWFModel<weights::G1>>();
///
/// Text that is no valid model throws std::invalid_argument.
class SavedModel {
 public:
  static constexpr std::uint64_t format_version = 2;
  static constexpr std::size_t max_bytes = std::size_t{1} << 30;

  template <class Model>
  explicit SavedModel(const Model& model, ModelColumns columns = {})
      : kind_(detail::ModelFormat<Model>::kind()),
        model_(detail::ModelFormat<Model>::write(model)),
        columns_(std::move(columns)) {
    check_columns(model);
  }

  static SavedModel parse(std::string_view text) {
    check_size(text);
    return reading([&] {
      detail::Json file = detail::parse_shallow(text);
      if (!file.is_object() || file.value("format", "") != format_name) {
        detail::refuse("not a saved model: its \"format\" is not \"", format_name, '"');
      }
      if (file.at("version") != 1 && file.at("version") != format_version) {
        detail::refuse("the model has format version ", file.at("version").dump().substr(0, 20),
                       ", but this release reads versions 1 to ", format_version);
      }
      SavedModel saved;
      saved.kind_ = std::move(file.at("kind"));
      saved.model_ = std::move(file.at("model"));
      const detail::Json& columns = file.at("columns");
      for (const detail::Json& name : detail::array_in(columns.at("names"))) {
        saved.columns_.names.push_back(detail::name_from_json(name));
      }
      columns.at("mean").get_to(saved.columns_.mean);
      columns.at("scale").get_to(saved.columns_.scale);
      return saved;
    });
  }

  std::string text() const {
    detail::Json names = detail::Json::array();
    for (const std::string& name : columns_.names) names.push_back(detail::name_to_json(name));
    const detail::Json columns{
        {"names", names}, {"mean", columns_.mean}, {"scale", columns_.scale}};
    // By hand, so that the version comes first and the long part last.
    std::string out = std::string("{\n\"format\": \"") + format_name +
                      "\",\n\"version\": " + std::to_string(format_version) +
                      ",\n\"kind\": " + kind_.dump() + ",\n\"columns\": " + columns.dump() +
                      ",\n\"model\": " + model_.dump() + "\n}\n";
    check_size(out);
    return out;
  }

  /// Whether the method, the weight and the scalar type are those of Model.
  template <class Model>
  bool holds() const {
    return kind_ == detail::ModelFormat<Model>::kind();
  }

  template <class Model>
  Model get() const {
    if (!holds<Model>()) {
      detail::refuse("the model is ", kind(), ", not ", detail::ModelFormat<Model>::kind().dump());
    }
    Model model = reading([&] { return detail::ModelFormat<Model>::read(model_); });
    check_columns(model);
    return model;
  }

  /// For messages, such as {"method":"fcm","scalar":"double","weight":"g1"}.
  std::string kind() const { return kind_.dump(-1, ' ', true).substr(0, 200); }

  const ModelColumns& columns() const { return columns_; }

 private:
  static constexpr const char* format_name = "soft_clustering model";

  SavedModel() = default;

  template <class Read>
  static std::invoke_result_t<Read> reading(const Read& read) {
    try {
      return read();
    } catch (const detail::Json::exception& error) {
      const std::string_view what = error.what();  // "[json.exception.ID] cause; last read: ..."
      const std::string_view cause = what.substr(what.find(' ') + 1);
      detail::refuse("not a valid saved model: ", cause.substr(0, cause.find("; last read")));
    }
  }

  static void check_size(std::string_view text) {
    if (text.size() <= max_bytes) return;
    detail::refuse("the model has ", text.size(), " bytes, more than the limit of ", max_bytes);
  }

  template <class Model>
  void check_columns(const Model& model) const {
    const Index width = detail::ModelFormat<Model>::n_columns(model);
    const auto& [names, mean, scale] = columns_;
    if ((!names.empty() && std::ssize(names) != width) ||
        (!mean.empty() && std::ssize(mean) != width) || mean.size() != scale.size()) {
      detail::refuse("the model has ", width, " columns, but ", names.size(), " names, ",
                     mean.size(), " means and ", scale.size(), " scales");
    }
    for (const double divisor : scale) detail::require_above("a column's scale", divisor, 0);
    detail::require_finite("the columns' means",
                           Eigen::VectorXd::Map(mean.data(), std::ssize(mean)));
  }

  detail::Json kind_;
  detail::Json model_;
  ModelColumns columns_;
};

}  // namespace soft_clustering
