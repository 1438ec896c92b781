// Saved models. This header alone needs nlohmann-json, which the caller provides.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "soft_clustering/core/base.hpp"
#include "soft_clustering/json/cmwf.hpp"
#include "soft_clustering/json/columns.hpp"
#include "soft_clustering/json/earlier_formats.hpp"
#include "soft_clustering/json/evclus.hpp"
#include "soft_clustering/preparation/prepare.hpp"

namespace soft_clustering {

/// A model and the preparation of its input, as JSON text. It predicts the same bits on the same
/// machine.
///
///     const std::string text = SavedModel(fcm.model(), columns).text();
///     const Labels labels = SavedModel::parse(text).predict(X).labels;
///
/// Text that is no valid model throws std::invalid_argument.
class SavedModel {
 public:
  static constexpr std::uint64_t format_version = 3;  ///< written; every earlier one is read too
  static constexpr std::size_t max_bytes = std::size_t{1} << 30;  ///< of the text

  /// `model` is an EVCLUSModel or a CMWFModel that was fitted on prepare(X, columns). Throws
  /// std::invalid_argument if the two do not agree.
  template <class Model>
  explicit SavedModel(const Model& model, ModelColumns columns = {})
      : kind_(kind_of(model)),
        model_(detail::ModelFormat<Model>::write(model)),
        columns_(std::move(columns)) {
    check_columns(model);
  }

  /// Reads what text() or the tool wrote. The model itself is checked by predict() and get().
  static SavedModel parse(std::string_view text) {
    check_size(text);
    return reading([&] { return from_json(detail::parse_shallow(text)); });
  }

  /// Reads what bytes() wrote. It has no limit on size or depth, so never give it a stranger's.
  static SavedModel from_bytes(std::span<const std::uint8_t> bytes) {
    return reading([&] { return from_json(detail::Json::from_cbor(bytes.begin(), bytes.end())); });
  }

  /// The file's content. Throws std::invalid_argument if that has more than max_bytes.
  std::string text() const {
    // By hand, so that the version comes first and the long part last.
    std::string out = std::string("{\n\"format\": \"") + format_name +
                      "\",\n\"version\": " + std::to_string(format_version) +
                      ",\n\"kind\": " + kind_.dump() +
                      ",\n\"columns\": " + detail::columns_to_json(columns_).dump() +
                      ",\n\"model\": " + model_.dump() + "\n}\n";
    check_size(out);
    return out;
  }

  /// The same content as CBOR, at any size, for another process of yours. It uses the model up.
  std::vector<std::uint8_t> bytes() && {
    detail::Json file{{"format", format_name},
                      {"version", format_version},
                      {"kind", kind_},
                      {"columns", detail::columns_to_json(columns_)}};
    file["model"] = std::move(model_);
    return detail::Json::to_cbor(file);
  }

  /// The memberships and labels of new rows, which are prepared as the fitted ones were. X has the
  /// columns() of the input, in its units; under a model of dissimilarities, one for each fitted
  /// object. `n_threads` 0 is all cores. Throws std::invalid_argument if X does not fit, or if the
  /// model has a weight or geometry of your own, which only get() can name.
  SoftPartition<double> predict(const MatrixInput auto& X, Index n_threads = 0) const {
    if (!columns_.changes_values()) return predict_prepared(X, n_threads);
    return predict_prepared(prepare(X, columns_), n_threads);
  }

  /// Whether get<Model>() has the right type: the method, and the weight, scalar and geometry.
  /// A model of floats can be read as one of doubles too.
  template <class Model>
  bool holds() const {
    if constexpr (requires { detail::ModelFormat<Model>::holds(kind_); }) {
      return detail::ModelFormat<Model>::holds(kind_);
    } else {
      return kind_ == detail::ModelFormat<Model>::kind();
    }
  }

  /// The model itself, for its centres or masses. Its rows are those of prepare(X, columns()).
  /// Throws std::invalid_argument unless holds<Model>().
  template <class Model>
  Model get() const {
    using Format = detail::ModelFormat<Model>;
    if (!holds<Model>()) detail::refuse("the model is ", kind(), ", not ", Format::kind().dump());
    Model model = reading([&] {
      if constexpr (requires { Format::read(model_, kind_); }) {
        return Format::read(model_, kind_);
      } else {
        return Format::read(model_);
      }
    });
    detail::require_same_keys(model_, Format::write(model));
    check_columns(model);
    return model;
  }

  /// For messages, such as {"method":"fcm","scalar":"double","weight":"g1"}.
  std::string kind() const { return kind_.dump(-1, ' ', true).substr(0, 200); }

  /// The columns of the input, and their preparation.
  const ModelColumns& columns() const { return columns_; }

 private:
  static constexpr const char* format_name = "soft_clustering model";

  SavedModel() = default;

  static SavedModel from_json(detail::Json file) {
    if (!file.is_object() || file.value("format", "") != format_name) {
      detail::refuse("not a saved model: its \"format\" is not \"", format_name, '"');
    }
    const detail::Json version = file.at("version");
    if (!version.is_number_unsigned() || version < 1 || version > format_version) {
      detail::refuse("the model has format version ", version.dump().substr(0, 20),
                     ", but this release reads versions 1 to ", format_version);
    }
    if (version < 3) detail::upgrade_to_version_3(file);
    const detail::Json columns = detail::columns_to_json({});
    detail::require_same_keys(
        file, {{"format", 0}, {"version", 0}, {"kind", 0}, {"model", 0}, {"columns", columns}});
    SavedModel saved;
    saved.kind_ = std::move(file.at("kind"));
    saved.model_ = std::move(file.at("model"));
    saved.columns_ = detail::columns_from_json(file.at("columns"));
    return saved;
  }

  template <class Model>
  static detail::Json kind_of(const Model& model) {
    if constexpr (requires { detail::ModelFormat<Model>::kind(model); }) {
      return detail::ModelFormat<Model>::kind(model);
    } else {
      return detail::ModelFormat<Model>::kind();
    }
  }

  SoftPartition<double> predict_prepared(const MatrixInput auto& X, Index n_threads) const {
    const auto ready = [&](auto model) {
      model.allow_missing |= !columns_.categories.empty();  // an unseen category is a missing cell
      return model;
    };
    if (holds<EVCLUSModel>()) {
      const auto partition = ready(get<EVCLUSModel>()).extend(X, n_threads);
      return {partition.pignistic(), partition.labels()};
    }
    const auto assign = [&](const auto& model) {
      auto found = model.predict(X, n_threads);
      return SoftPartition<double>{detail::converted<double>(std::move(found.memberships)),
                                   std::move(found.labels)};
    };
    if (holds<AnyCMWFModel<float>>()) return assign(ready(get<AnyCMWFModel<float>>()));
    return assign(ready(get<AnyCMWFModel<double>>()));
  }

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
    detail::check_columns(columns_,
                          columns_.n_inputs(detail::ModelFormat<Model>::n_columns(model)));
  }

  detail::Json kind_;
  detail::Json model_;
  ModelColumns columns_;
};

}  // namespace soft_clustering
