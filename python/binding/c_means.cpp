#include <soft_clustering/any_fuzzy_c_means.hpp>

#include "c_means_model.hpp"
#include "fitting.hpp"
#include "module.hpp"

namespace binding {
namespace {

/// A Python object with value(u) and derivative(u). The library copies it without the GIL.
class OwnWeight {
 public:
  explicit OwnWeight(nb::object weight)
      : weight_(new nb::object(std::move(weight)), [](nb::object* last) {
          const WithGil gil;
          delete last;
        }) {
    if (!nb::hasattr(*weight_, "value") || !nb::hasattr(*weight_, "derivative")) {
      sc::detail::refuse("weight is ", nb::repr(*weight_).c_str(),
                         ", but must be a name, or have the methods value and derivative");
    }
  }

  double value(double u) const { return evaluate("value", u); }
  double derivative(double u) const { return evaluate("derivative", u); }

 private:
  double evaluate(const char* method, double u) const {
    const WithGil gil;
    return static_cast<double>(nb::float_(call(nb::getattr(*weight_, method), u)));
  }

  std::shared_ptr<nb::object> weight_;
};

sc::AnyWeight weight_of(const nb::object& weight) {
  if (nb::isinstance<nb::str>(weight)) return sc::AnyWeight::named(nb::cast<std::string>(weight));
  return sc::AnyWeight(OwnWeight(weight));
}

sc::AnyGeometry geometry_of(const Parameters& given) {
  const std::string name = given.text("metric");
  const std::optional<double> ridge = given.number("ridge");
  if (!ridge) return sc::AnyGeometry::named(name);
  if (name != "elliptic") sc::detail::refuse("ridge is only for metric='elliptic'");
  return sc::AnyGeometry(sc::geometry::Elliptic{*ridge});
}

template <class Scalar>
sc::AnyFuzzyCMeans<Scalar> estimator_of(const nb::dict& parameters) {
  const Parameters given(parameters);
  auto options = given.common<sc::CMWFOptions>();
  options.init_centers = given.matrix("init_centers");
  options.noise_distance = given.number("noise_distance");
  options.order = given.choice<sc::ClusterOrder>("order", {"first_row", "centers"});
  if (!given["set_aside_outliers"].is_none()) {
    options.set_aside_outliers = given.flag("set_aside_outliers");
  }
  const std::optional<double> m = given.number("m"), beta = given.number("beta");
  if (!m && !beta) {
    const sc::AnyWeight weight = weight_of(given["weight"]);
    if (weight.is_custom()) return {options, weight, geometry_of(given)};
    return {options, sc::Adaptive{weight}, geometry_of(given)};
  }
  const auto name = given.get<std::string>("weight", "a name, if m or beta is given");
  return {options, sc::AnyWeight::named(name, m, beta), geometry_of(given)};
}

template <class Scalar>
nb::dict results_of(sc::AnyFuzzyCMeans<Scalar>&& moved, bool in_blocks) {
  const Shared held(std::move(moved));
  const auto& fitted = *held.value;
  nb::dict results = common_results(fitted);
  if (!in_blocks) {
    results["memberships_"] = view(fitted.memberships(), held.owner);
    results["labels_"] = view(fitted.labels(), held.owner);
    results["typicality_"] = view(fitted.typicality(), held.owner);
    results["noise_"] = fitted.noise().size() > 0 ? view(fitted.noise(), held.owner) : nb::none();
  }
  results["outliers_"] = to_numpy(fitted.outliers());
  results["set_aside_"] = to_numpy(fitted.set_aside());
  results["objective_"] = fitted.objective();
  results["collapsed_"] = fitted.collapsed();
  results["_model"] = CMeansModel<Scalar>{fitted.model()};
  return results;
}

/// A table of float32 is fitted in float. Returns use(estimator, source).
nb::dict with_estimator(const nb::dict& parameters, const Input& x, const auto& use) {
  return x.narrow ? use(estimator_of<float>(parameters), *x.narrow)
                  : use(estimator_of<double>(parameters), x.matrix());
}

nb::dict fit_c_means(const nb::dict& parameters, const Input& x,
                     const std::optional<VectorArgument<double>>& sample_weights, bool in_blocks) {
  const Eigen::VectorXd weights = sample_weights ? to_eigen(*sample_weights) : Eigen::VectorXd();
  return with_estimator(parameters, x, [&](auto estimator, const auto& source) {
    without_gil([&] {
      in_blocks ? estimator.fit_in_blocks(source, weights) : estimator.fit(source, weights);
    });
    return results_of(std::move(estimator), in_blocks);
  });
}

nb::dict scan_c_means(const nb::dict& parameters, const Input& x, const nb::dict& limits) {
  return with_estimator(parameters, x, [&](const auto& prototype, const auto& source) {
    return scan(prototype, source, limits,
                [](auto best) { return results_of(std::move(best), false); });
  });
}

CMeansModel<double> from_centers(const nb::dict& parameters) {
  const auto estimator = estimator_of<double>(parameters);
  const sc::CMWFOptions& options = estimator.options();
  if (estimator.geometry().traits().learns_shapes)
    sc::detail::refuse("an elliptic model needs a fit, which learns the clusters' shapes");
  CMeansModel<double> held{{.weight = estimator.weight(), .geometry = estimator.geometry()}};
  held.model.centers = options.init_centers.value_or(Eigen::MatrixXd());
  held.model.noise_distance = options.noise_distance;
  held.model.allow_missing = options.allow_missing;
  held.predictor();  // checks it
  return held;
}

template <class Scalar>
nb::dict attributes_of(const CMeansModel<Scalar>& held) {
  const auto covariances = held.model.covariances();
  nb::dict attributes;
  attributes["cluster_centers_"] = to_numpy(held.model.centers);
  attributes["covariances_"] =
      covariances.empty() ? nb::none() : nb::object(each_to_numpy(covariances));
  attributes["m_"] = held.model.weight.m();
  attributes["beta_"] = held.model.weight.beta();
  return attributes;
}

template <class Scalar>
nb::dict parameters_of(const CMeansModel<Scalar>& held) {
  nb::dict parameters;
  parameters["n_clusters"] = held.model.centers.rows();
  parameters["weight"] = held.model.weight.name();
  parameters["metric"] = held.model.geometry.name();
  parameters["noise_distance"] = held.model.noise_distance;
  parameters["allow_missing"] = held.model.allow_missing;
  return parameters;
}

template <class Scalar>
nb::tuple predict(CMeansModel<Scalar>& held, const Input& x, Index n_threads) {
  const auto predictor = held.predictor();
  auto found = without_gil([&] {
    return x.read_as<Scalar>([&](const auto& rows) { return predictor->predict(rows, n_threads); });
  });
  return nb::make_tuple(to_numpy(std::move(found.memberships)), to_numpy(std::move(found.labels)),
                        to_numpy(std::move(found.noise)), found.objective,
                        to_numpy(std::move(found.typicality)));
}

template <class Scalar>
nb::object distances(CMeansModel<Scalar>& held, const Input& x, Index n_threads) {
  const auto predictor = held.predictor();
  return to_numpy(without_gil([&] {
    return x.read_as<Scalar>(
        [&](const auto& rows) { return predictor->distances(rows, n_threads); });
  }));
}

template <class Scalar>
CMeansModel<Scalar> with_weight(const CMeansModel<Scalar>& held, const nb::object& weight) {
  CMeansModel<Scalar> other{held.model};
  other.model.weight = weight_of(weight);
  return other;
}

template <class Scalar>
void bind_model(nb::module_& module, const char* name) {
  nb::class_<CMeansModel<Scalar>>(module, name)
      .def("parameters", parameters_of<Scalar>)
      .def("attributes", attributes_of<Scalar>)
      .def("predict", predict<Scalar>)
      .def("distances", distances<Scalar>)
      .def("with_weight", with_weight<Scalar>);
}

}  // namespace

void bind_c_means(nb::module_& module) {
  bind_model<double>(module, "CMeansModel");
  bind_model<float>(module, "CMeansModel32");
  module.def("fit_c_means", fit_c_means, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("c_means_from_centers", from_centers);
  module.def("scan_c_means", scan_c_means);
}

}  // namespace binding
