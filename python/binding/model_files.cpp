// Saved models: as text for files, and as bytes for pickles.
#include <soft_clustering/evclus/extender.hpp>
#include <soft_clustering/json.hpp>

#include "c_means_model.hpp"
#include "gil.hpp"
#include "input.hpp"
#include "module.hpp"

namespace binding {
namespace {

const sc::EVCLUSModel& model_in(const sc::EVCLUSExtender<>& held) {
  return held.model();
}

template <class Scalar>
const sc::AnyCMWFModel<Scalar>& model_in(const CMeansModel<Scalar>& held) {
  return held.model;
}

template <class Bound>
void bind_for_model(nb::module_& module) {
  module.def("model_to_text", [](const Bound& held, const sc::ModelColumns& columns) {
    const auto text = without_gil([&] { return sc::SavedModel(model_in(held), columns).text(); });
    return nb::bytes(text.data(), text.size());
  });
  module.def("model_to_bytes", [](const Bound& held) {
    const auto bytes = without_gil([&] { return sc::SavedModel(model_in(held)).bytes(); });
    return nb::bytes(bytes.data(), bytes.size());
  });
  module.def("allowing_missing", [](const Bound& held) {
    auto model = model_in(held);
    model.allow_missing = true;
    return Bound{std::move(model)};
  });
}

/// The model, its columns, and the number of those.
template <class Model, class Bound>
nb::tuple opened(const sc::SavedModel& saved) {
  Model model = saved.get<Model>();
  const sc::ModelColumns& columns = saved.columns();
  model.allow_missing |= !columns.categories.empty();  // an unseen category is a missing cell
  const auto width = columns.n_inputs(sc::detail::ModelFormat<Model>::n_columns(model));
  return nb::make_tuple(Bound{std::move(model)}, sc::ModelColumns(columns), width);
}

nb::tuple opened_as_its_kind(const sc::SavedModel& saved) {
  if (saved.holds<sc::EVCLUSModel>()) return opened<sc::EVCLUSModel, sc::EVCLUSExtender<>>(saved);
  if (saved.holds<sc::AnyCMWFModel<float>>()) {
    return opened<sc::AnyCMWFModel<float>, CMeansModel<float>>(saved);
  }
  return opened<sc::AnyCMWFModel<double>, CMeansModel<double>>(saved);
}

}  // namespace

void bind_model_files(nb::module_& module) {
  module.attr("max_model_bytes") = sc::SavedModel::max_bytes;
  bind_for_model<sc::EVCLUSExtender<>>(module);
  bind_for_model<CMeansModel<double>>(module);
  bind_for_model<CMeansModel<float>>(module);
  module.def("model_from_text", [](const nb::bytes& text) {
    return opened_as_its_kind(sc::SavedModel::parse({text.c_str(), text.size()}));
  });
  module.def("model_from_bytes", [](const nb::bytes& bytes) {
    const std::span content(static_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    return opened_as_its_kind(sc::SavedModel::from_bytes(content));
  });
}

}  // namespace binding
