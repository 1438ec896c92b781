// Saved models, and the preparation of rows that the tool saves with them.
#include <soft_clustering/evclus/extender.hpp>
#include <soft_clustering/json.hpp>

#include "c_means_model.hpp"
#include "fitting.hpp"
#include "module.hpp"

namespace binding {
namespace {

// A name in a file is any bytes, and so is a string that was decoded in this way.
constexpr const char* encoding = "utf-8";
constexpr const char* on_bad_bytes = "surrogateescape";

std::string encoded(nb::handle text) {
  const nb::bytes bytes(text.attr("encode")(encoding, on_bad_bytes));
  return {bytes.c_str(), bytes.size()};
}

void construct_columns(sc::ModelColumns* place, const nb::list& names) {
  sc::ModelColumns columns;
  for (const nb::handle name : names) columns.names.push_back(encoded(name));
  new (place) sc::ModelColumns(std::move(columns));
}

nb::list names_of(const sc::ModelColumns& columns) {
  nb::list names;
  for (const std::string& name : columns.names) {
    names.append(nb::bytes(name.data(), name.size()).attr("decode")(encoding, on_bad_bytes));
  }
  return names;
}

std::vector<std::size_t> categorical_in(const sc::ModelColumns& columns) {
  std::vector<std::size_t> places;
  for (std::size_t j = 0; j < columns.categories.size(); ++j) {
    if (columns.n_categories(j) > 0) places.push_back(j);
  }
  return places;
}

double code_in(const sc::ModelColumns& columns, std::size_t column, const nb::str& text) {
  return columns.code(column, encoded(text));
}

template <class Model>
nb::bytes to_text(const Model& model, const sc::ModelColumns& columns) {
  const std::string text = without_gil([&] { return sc::SavedModel(model, columns).text(); });
  return nb::bytes(text.data(), text.size());
}

nb::bytes evclus_to_text(const sc::EVCLUSExtender<>& held, const sc::ModelColumns& columns) {
  return to_text(held.model(), columns);
}

template <class Scalar>
nb::bytes c_means_to_text(const CMeansModel<Scalar>& held, const sc::ModelColumns& columns) {
  return to_text(held.model, columns);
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

nb::tuple from_text(const nb::bytes& text) {
  const auto saved = sc::SavedModel::parse({text.c_str(), text.size()});
  if (saved.holds<sc::EVCLUSModel>()) return opened<sc::EVCLUSModel, sc::EVCLUSExtender<>>(saved);
  if (saved.holds<sc::AnyCMWFModel<float>>()) {
    return opened<sc::AnyCMWFModel<float>, CMeansModel<float>>(saved);
  }
  return opened<sc::AnyCMWFModel<double>, CMeansModel<double>>(saved);
}

}  // namespace

void bind_model_files(nb::module_& module) {
  using Columns = sc::ModelColumns;
  nb::class_<Columns>(module, "Columns")
      .def("__init__", construct_columns)
      .def_prop_ro("names", names_of)
      .def_prop_ro("categorical", categorical_in)
      .def_prop_ro("changes_values", &Columns::changes_values)
      .def("code", code_in)
      .def("prepare",
           [](const Columns& columns, const Input& x) {
             return to_numpy(without_gil([&] { return sc::prepare(x.matrix(), columns); }));
           })
      .def("restore", [](const Columns& columns, const MatrixArgument<double>& rows) {
        return to_numpy(sc::restore(to_eigen(rows), columns));
      });
  module.attr("max_model_bytes") = sc::SavedModel::max_bytes;
  module.def("model_to_text", evclus_to_text);
  module.def("model_to_text", c_means_to_text<double>);
  module.def("model_to_text", c_means_to_text<float>);
  module.def("model_from_text", from_text);
}

}  // namespace binding
