// Tables with names and categories: what their columns hold, their preparation, and their profiles.
#include <set>
#include <soft_clustering/json/columns.hpp>
#include <soft_clustering/metrics/profiles.hpp>
#include <soft_clustering/preparation.hpp>

#include "gil.hpp"
#include "input.hpp"
#include "module.hpp"

namespace binding {
namespace {

using Columns = sc::ModelColumns;
using Labels = VectorArgument<int>;

// A name in a file is any bytes, and so is a string that was decoded in this way.
constexpr const char* on_bad_bytes = "surrogateescape";

std::string encoded(nb::handle text) {
  const auto bytes =
      nb::steal<nb::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", on_bad_bytes));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

std::vector<std::string> all_encoded(nb::handle texts) {
  std::vector<std::string> all;
  for (const nb::handle text : texts) all.push_back(encoded(text));
  return all;
}

nb::list all_decoded(const std::vector<std::string>& texts) {
  nb::list all;
  for (const std::string& text : texts) {
    all.append(nb::bytes(text.data(), text.size()).attr("decode")("utf-8", on_bad_bytes));
  }
  return all;
}

/// The array of answer(text) for each of the texts.
template <class Answer>
nb::object for_each_text(const nb::list& texts, const Answer& answer) {
  sc::Vector<std::invoke_result_t<Answer, std::string>> answers(texts.size());
  for (Index t = 0; t < answers.size(); ++t) answers[t] = answer(encoded(texts[t]));
  return to_numpy(std::move(answers));
}

template <class T>
std::span<const T> span_of(const VectorArgument<T>& array) {
  return {array.data(), array.size()};
}

/// For each name, its one place among the `given` ones, or else -1.
nb::object find_names(const nb::list& names, const nb::list& given) {
  const sc::NameIndex index(all_encoded(given));
  return for_each_text(names, [&](std::string_view name) {
    const std::span places = index.find(name);
    return places.size() == 1 ? static_cast<Index>(places[0]) : Index{-1};
  });
}

const char* kind_of_numbers(const nb::str& name, const VectorArgument<double>& values,
                            bool is_first) {
  constexpr const char* titles[]{"numbers", "row numbers", "identifiers", "dates", "class labels"};
  return titles[static_cast<int>(sc::kind_of_numbers(encoded(name), span_of(values), is_first))];
}

/// The categories among the texts, the place of each text among those, and whether they are yes
/// and no.
nb::tuple merge_categories(const nb::list& texts) {
  sc::Categories merged = sc::merge_categories(all_encoded(texts));
  std::set<std::optional<bool>> truths;
  for (const std::string& name : merged.names) truths.insert(sc::truth_of(name));
  const bool is_yes_or_no = truths == std::set<std::optional<bool>>{false, true};
  return nb::make_tuple(all_decoded(merged.names), merged.codes, is_yes_or_no);
}

nb::object codes_among(const nb::list& categories, const nb::list& texts) {
  const Columns known{.categories = {all_encoded(categories)}};
  return for_each_text(texts, [&](std::string_view text) { return known.code(0, text); });
}

void construct_columns(Columns* place, const nb::list& names,
                       std::optional<double> similarity_top) {
  new (place) Columns{.names = all_encoded(names), .similarity_top = similarity_top};
}

Columns plan(const Input& x, std::optional<bool> standardize, bool standardize_rows,
             const nb::list& names, const nb::list& categories) {
  sc::PreparationOptions options{standardize, standardize_rows, all_encoded(names)};
  for (const nb::handle own : categories) options.categories.push_back(all_encoded(own));
  return without_gil([&] { return sc::plan_preparation(x.matrix(), options); });
}

nb::list categories_of(const Columns& columns) {
  nb::list all;
  for (const auto& own : columns.categories) all.append(all_decoded(own));
  return all;
}

void bind_columns(nb::module_& module) {
  using Table = const MatrixArgument<double>&;
  nb::class_<Columns>(module, "Columns")
      .def("__init__", construct_columns, nb::arg(), nb::arg("similarity_top") = nb::none())
      .def_static("plan", plan, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("__getstate__", [](const Columns& c) { return sc::detail::columns_to_json(c).dump(); })
      .def("__setstate__",
           [](Columns& c, std::string_view text) {
             new (&c) Columns(sc::detail::columns_from_json(sc::detail::Json::parse(text)));
           })
      .def_prop_ro("names", [](const Columns& c) { return all_decoded(c.names); })
      .def_prop_ro("categories", categories_of)
      .def_prop_ro("has_categories", [](const Columns& c) { return !c.categories.empty(); })
      .def_prop_ro("standardizes", [](const Columns& c) { return !c.mean.empty(); })
      .def_ro("standardizes_rows", &Columns::standardize_rows)
      .def_ro("similarity_top", &Columns::similarity_top)
      .def_prop_ro("changes_values", &Columns::changes_values)
      .def("prepare",
           [](const Columns& c, const Input& x) {
             return to_numpy(without_gil([&] { return sc::prepare(x.matrix(), c); }));
           })
      .def("restore",
           [](const Columns& c, Table rows) { return to_numpy(sc::restore(to_eigen(rows), c)); })
      .def("restore_covariance", [](const Columns& c, Table covariance) {
        return to_numpy(sc::restore_covariance(to_eigen(covariance), c));
      });
}

void bind_profiles(nb::module_& module) {
  module.def("cluster_means", [](const Input& x, const Labels& labels, Index n_clusters) {
    return to_numpy(without_gil(
        [&] { return sc::profile_clusters(x.matrix(), span_of(labels), n_clusters).means; }));
  });
  module.def("category_shares", [](const Labels& codes, const Labels& labels, Index n_clusters,
                                   std::size_t most) {
    const auto table = sc::count_categories(span_of(codes), span_of(labels), n_clusters, most);
    return nb::make_tuple(table.categories, to_numpy(table.shares()));
  });
  module.attr("n_typical_candidates") = sc::n_typical_candidates;
  module.def("fewest_gaps_first",
             [](const Input& x, std::vector<std::vector<Index>> lists, std::size_t count) {
               return sc::fewest_gaps_first(x.matrix(), std::move(lists), count);
             });
  module.def("nearest_members",
             [](const MatrixArgument<double>& distances, const Labels& labels, std::size_t count) {
               return sc::nearest_members(to_eigen(distances), span_of(labels), count);
             });
}

}  // namespace

void bind_tables(nb::module_& module) {
  module.attr("most_categories") = sc::most_categories;
  module.attr("yes_and_no") = Columns::yes_and_no();
  module.def("find_names", find_names);
  module.def("kind_of_numbers", kind_of_numbers);
  module.def("names_classes", [](const nb::str& name) { return sc::names_classes(encoded(name)); });
  module.def("texts_repeat", sc::texts_repeat);
  module.def("mark_missing_numbers",
             [](const nb::list& texts) { return for_each_text(texts, sc::marks_missing_number); });
  module.def("merge_categories", merge_categories);
  module.def("codes_among", codes_among);
  module.def("looks_like_similarities", [](const Input& x) {
    return without_gil([&] { return sc::looks_like_similarities(x.matrix()); });
  });
  module.def("require_room_for_dense", sc::detail::require_room_for_dense);
  bind_columns(module);
  bind_profiles(module);
}

}  // namespace binding
