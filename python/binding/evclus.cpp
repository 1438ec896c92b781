#include <soft_clustering/evclus.hpp>
#include <soft_clustering/evclus/extend/model_objects.hpp>
#include <soft_clustering/metrics/margin_silhouette.hpp>

#include "fitting.hpp"
#include "module.hpp"

namespace binding {
namespace {

using Estimator = sc::EVCLUS<double>;
using Extender = sc::EVCLUSExtender<double>;

sc::Scaling scaling_of(const Parameters& given) {
  const std::string name = given.text("scaling");
  const std::optional<double> d0 = given.number("d0");
  if (d0 && name != "gaussian") sc::detail::refuse("d0 is only for scaling='gaussian'");
  return sc::Scaling::named(name, d0);
}

std::vector<sc::Link> links_of(const Parameters& given, const char* name) {
  if (given[name].is_none()) return {};
  return given.get<std::vector<sc::Link>>(name, "a list of pairs of rows");
}

sc::FocalSets focal_sets_of(const Parameters& given) {
  const sc::FocalSets named[]{sc::FocalSets::simple(), sc::FocalSets::pairs(),
                              sc::FocalSets::neighbouring_pairs(), sc::FocalSets::full()};
  const sc::FocalSets sets =
      nb::isinstance<nb::str>(given["focal_sets"])
          ? named[given.choice<int>("focal_sets",
                                    {"simple", "pairs", "neighbouring_pairs", "full"})]
          : sc::FocalSets::pairs(given.get<std::vector<std::pair<int, int>>>(
                "focal_sets", "a name, or a list of pairs of clusters"));
  return given.flag("empty_set") ? sets.with_empty_set() : sets;
}

Estimator evclus_of(const nb::dict& parameters) {
  const Parameters given(parameters);
  auto options = given.common<sc::EVCLUSOptions>();
  options.metric = sc::metric_named(given.text("metric"));
  options.scaling = scaling_of(given);
  options.focal_sets = focal_sets_of(given);
  options.init_masses = given.matrix("init_masses");
  options.coverage = given.choice<sc::Coverage>("coverage", {"automatic", "dense", "landmarks"});
  options.n_landmarks = given.integer("n_landmarks");
  options.must_link = links_of(given, "must_link");
  options.cannot_link = links_of(given, "cannot_link");
  if (parameters.contains("known_labels"))
    options.known_labels = to_eigen(nb::cast<VectorArgument<int>>(parameters["known_labels"]));
  return Estimator(std::move(options));
}

nb::dict evclus_results(Estimator&& moved) {
  const Shared held(std::move(moved));
  const Estimator& fitted = *held.value;
  nb::dict results = common_results(fitted);
  results["memberships_"] = view(fitted.memberships(), held.owner);
  results["labels_"] = view(fitted.labels(), held.owner);
  results["masses_"] = view(fitted.masses(), held.owner);
  results["stress_"] = fitted.stress();
  results["stress_is_estimate_"] = fitted.stress_is_estimate();
  results["outliers_"] = to_numpy(fitted.outliers());
  results["typicality_"] = to_numpy(fitted.typicality());
  results["collapsed_"] = fitted.collapsed();
  results["n_broken_links_"] = fitted.n_broken_links();
  results["_typical_"] = fitted.representatives(fitted.labels().size());
  results["_model"] = fitted.extender();
  return results;
}

nb::dict fit_evclus(const nb::dict& parameters, const Input& x) {
  Estimator estimator = evclus_of(parameters);
  without_gil([&] {
    x.partitions ? estimator.fit(*x.partitions)
    : x.pairs    ? estimator.fit(*x.pairs)
                 : estimator.fit(x.matrix());
  });
  return evclus_results(std::move(estimator));
}

nb::dict evclus_parameters(const Extender& held) {
  const sc::EVCLUSModel& model = held.model();
  nb::dict parameters;
  parameters["n_clusters"] = model.n_clusters;
  parameters["metric"] = sc::name_of(model.metric);
  parameters["allow_missing"] = model.allow_missing;
  return parameters;
}

nb::dict evclus_attributes(const Extender& held) {
  const sc::EVCLUSModel& model = held.model();
  nb::dict attributes;
  attributes["scaling_"] = model.scaling.name();
  attributes["d0_"] = model.scaling.d0() > 0 ? nb::cast(model.scaling.d0()) : nb::none();
  return attributes;
}

nb::object extend(const Extender& held, const Input& x, bool dissimilarities, Index n_threads) {
  return nb::cast(without_gil([&] {
    return dissimilarities ? held.extend_dissimilarities(x.matrix(), n_threads)
                           : held.extend(x.matrix(), n_threads);
  }));
}

/// n x K, in any unit: the mean dissimilarity of each new object to the references of each cluster.
Eigen::MatrixXd mean_dissimilarities(const sc::EVCLUSModel& model,
                                     const sc::MatrixSource<double>& x, Index n_threads) {
  namespace detail = sc::detail;
  const detail::Threads threads(n_threads);
  const sc::Labels labels =
      sc::CredalPartition<double>(model.masses, model.n_clusters, model.focal_sets).labels();
  const detail::ModelObjects objects(model, model.metric, threads);
  return detail::means_by_cluster(*objects.fresh(x, threads), objects.known(), labels,
                                  model.n_clusters, threads);
}

nb::tuple shepard(const Extender& held, const sc::CredalPartition<double>& partition,
                  const Input& x, Index most, Index n_threads) {
  using Point = sc::ShepardPoint;
  const sc::EVCLUSModel& model = held.model();
  const std::vector<Point> points = without_gil([&] {
    if (x.pairs) return sc::detail::shepard_points(*x.pairs, partition, model, most);
    const sc::PairList sample = sc::detail::sample_pairs(x.matrix(), model, most, n_threads);
    return sc::detail::shepard_points(sample, partition, model, most);
  });
  return nb::make_tuple(field(points, &Point::i), field(points, &Point::j),
                        field(points, &Point::dissimilarity), field(points, &Point::scaled),
                        field(points, &Point::conflict));
}

}  // namespace

void bind_evclus(nb::module_& module) {
  nb::class_<Extender>(module, "EVCLUSModel")
      .def("parameters", evclus_parameters)
      .def_prop_ro("focal_sets",
                   [](const Extender& held) {
                     return held.model().focal_sets.list(held.model().n_clusters);
                   })
      .def_prop_ro(
          "is_precomputed",
          [](const Extender& held) { return held.model().metric == sc::Metric::precomputed; })
      .def("attributes", evclus_attributes)
      .def("extend", extend)
      .def("mean_dissimilarities",
           [](const Extender& held, const Input& x, Index n_threads) {
             return to_numpy(without_gil(
                 [&] { return mean_dissimilarities(held.model(), x.matrix(), n_threads); }));
           })
      .def("shepard", shepard);
  module.attr("metric_names") = std::vector(sc::metric_names.begin(), sc::metric_names.end());
  module.def("fit_evclus", fit_evclus);
  module.def("scan_evclus", [](const nb::dict& parameters, const Input& x, const nb::dict& limits) {
    return scan(evclus_of(parameters), x.matrix(), limits, evclus_results);
  });
}

}  // namespace binding
