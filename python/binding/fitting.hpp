// What the fits of both methods share: their parameters, the GIL and their results.
#pragma once

#include <soft_clustering/core/base.hpp>
#include <soft_clustering/scan.hpp>

#include "gil.hpp"
#include "input.hpp"

namespace binding {

/// An estimator's parameters by name. One of the wrong type is refused with its name.
class Parameters {
 public:
  explicit Parameters(nb::dict values) : values_(std::move(values)) {}

  nb::object operator[](const char* name) const { return values_[name]; }

  template <class T>
  T get(const char* name, const char* wanted) const {
    const nb::object value = values_[name];
    T converted{};
    if (!nb::try_cast(value, converted)) {
      sc::detail::refuse(name, " is ", nb::repr(value).c_str(), ", but must be ", wanted);
    }
    return converted;
  }

  Index integer(const char* name) const { return get<Index>(name, "an integer"); }
  std::string text(const char* name) const { return get<std::string>(name, "a string"); }
  bool flag(const char* name) const { return static_cast<bool>(nb::bool_((*this)[name])); }

  std::optional<double> number(const char* name) const {
    return get<std::optional<double>>(name, "a number or None");
  }

  std::optional<Eigen::MatrixXd> matrix(const char* name) const {
    if ((*this)[name].is_none()) return std::nullopt;
    return to_eigen(get<MatrixArgument<double>>(name, "a 2-D array"));
  }

  /// The enumerator whose place in `names` the parameter has.
  template <class Enum>
  Enum choice(const char* name, std::initializer_list<std::string_view> names) const {
    const std::string chosen = text(name);
    std::string listed;
    for (const std::string_view& each : names) {
      if (each == chosen) return static_cast<Enum>(&each - names.begin());
      listed.append(listed.empty() ? "" : ", ").append(each);
    }
    sc::detail::refuse(name, " is '", chosen, "', but must be one of ", listed);
  }

  /// The options that both methods have. The observer is valid only while the parameters live.
  template <class Options>
  Options common() const {
    Options options{.n_clusters = integer("n_clusters"),
                    .max_iter = integer("max_iter"),
                    .n_init = integer("n_init"),
                    .tol = get<double>("tol", "a number"),
                    .random_state = get<std::optional<std::uint64_t>>(
                        "random_state", "None, an integer from 0 or a NumPy generator"),
                    .allow_missing = flag("allow_missing"),
                    .n_threads = integer("n_threads")};
    if (const nb::handle observer = (*this)["observer"]; !observer.is_none()) {
      options.observer = [observer](const sc::Progress& now) {
        const WithGil gil;
        return nb::cast<bool>(call(observer, now.run, now.iteration, now.objective));
      };
    }
    return options;
  }

 private:
  nb::dict values_;
};

/// The fitted attributes that both methods have.
template <class Scalar>
nb::dict common_results(const sc::BaseSoftClusterer<Scalar>& fitted) {
  constexpr const char* reasons[]{"converged", "max_iter", "cancelled"};
  nb::dict results;
  results["n_iter_"] = fitted.n_iter();
  results["stop_reason_"] = reasons[static_cast<int>(fitted.stop_reason())];
  results["converged_"] = fitted.converged();
  results["seed_"] = fitted.seed();
  return results;
}

/// With k_max and no k_limit, the range is fixed.
inline sc::ScanRange range_of(const Parameters& given) {
  const auto optional = [&](const char* name) {
    return given.get<std::optional<Index>>(name, "an integer or None");
  };
  sc::ScanRange range{.k_min = given.integer("k_min")};
  const std::optional<Index> k_max = optional("k_max");
  range.k_max = k_max.value_or(std::max(range.k_min, range.k_max));
  range.k_limit = optional("k_limit").value_or(k_max.value_or(range.k_limit));
  return range;
}

/// The scan's table and verdict, and as "best" what `results` makes of its best fit.
template <class Estimator>
nb::dict scan(const Estimator& prototype, const auto& source, const nb::dict& limits,
              const auto& results) {
  const sc::ScanRange range = range_of(Parameters(limits));
  auto found = without_gil([&] { return sc::scan_clusters(prototype, source, range); });
  nb::list rows;
  for (const sc::ScanRow& row : found.rows) {
    rows.append(nb::make_tuple(row.n_clusters, row.objective, row.partition_coefficient,
                               row.partition_entropy, row.xie_beni, row.silhouette,
                               row.fuzzy_silhouette, row.collapsed, row.score, row.separation,
                               row.has_stray_cluster, row.agreement, row.is_fitted));
  }
  nb::dict outcome;
  outcome["rows"] = rows;
  outcome["recommended"] = found.recommended;
  outcome["has_structure"] = found.has_structure;
  outcome["at_edge"] = found.at_edge;
  nb::list runners_up;
  for (const Index k : found.runners_up) runners_up.append(k);
  outcome["runners_up"] = runners_up;
  outcome["best"] = results(std::move(found.best));
  return outcome;
}

}  // namespace binding
