// Fuzzy c-means, for each weight.
#include <soft_clustering/cmwf_fuzzy_c_means.hpp>

#include "fit/bridge.hpp"

namespace tool {
namespace {

std::string weight_name(const FcmModel& model) {
  return concat('g', model.index() + 1);
}

Clustering describe(const FcmModel& model, const sc::Labels& labels, Eigen::MatrixXd memberships,
                    const Eigen::VectorXd& noise, double objective) {
  Clustering result = to_clustering("Fuzzy c-means", labels, std::move(memberships));
  if (noise.size() > 0) {
    result.outlyingness = to_numbers(noise);
    result.details.push_back({"noise", result.outlyingness});
    result.facts.push_back(
        {"n_outliers", static_cast<std::uint64_t>((noise.array() > 0.5).count())});
  }
  result.facts.push_back({"weight", weight_name(model)});
  const auto add_parameter = [&]<class Weight>(const sc::CMWFModel<Weight>& fitted) {
    if constexpr (sc::HasM<Weight>) result.facts.push_back({"m", fitted.weight.m()});
    if constexpr (sc::HasBeta<Weight>) result.facts.push_back({"beta", fitted.weight.beta()});
  };
  std::visit(add_parameter, model);
  result.facts.push_back({"objective", objective});
  return result;
}

// Without a parameter, the fit may adapt the weight.
template <class Weight>
sc::CMWFFuzzyCMeans<Weight> make_estimator(const sc::CMWFOptions& options,
                                           const Settings& settings) {
  if ((settings.m && !sc::HasM<Weight>) || (settings.beta && !sc::HasBeta<Weight>)) {
    throw InputError("-m belongs to the weights g1 and g3, and --beta to g6 and g7");
  }
  if constexpr (sc::HasM<Weight> || sc::HasBeta<Weight>) {
    if (const auto parameter = settings.m ? settings.m : settings.beta) {
      return {options, Weight(*parameter)};
    }
  }
  return sc::CMWFFuzzyCMeans<Weight>(options);
}

template <class Weight>
Fit finish(const sc::CMWFFuzzyCMeans<Weight>& fcm, ScanTable scan) {
  Clustering result =
      describe(fcm.model(), fcm.labels(), fcm.memberships(), fcm.noise(), fcm.objective());
  add_outcome(fcm, std::move(scan), result);
  result.facts.push_back({"collapsed", fcm.collapsed()});
  if (fcm.collapsed()) {
    result.notes.emplace_back(
        "Two centres have merged, or a cluster is empty. Try fewer clusters, or the weight g1, g6 "
        "or g7 without a parameter.");
  }
  return {std::move(result), to_model(fcm.model())};
}

template <class Weight>
Fit fit_with(const sc::CMWFOptions& options, const Problem& problem, const Settings& settings) {
  const NumbersSource source(problem.values);
  const sc::MatrixSource<double>& features = source;
  const std::vector<double>& weights = problem.data.weights;
  auto fcm = make_estimator<Weight>(options, settings);
  if (!problem.scans()) {
    return finish(fcm.fit(features, Eigen::VectorXd::Map(weights.data(), std::ssize(weights))), {});
  }
  const auto scan = sc::scan_clusters(fcm, features, problem.k_min, problem.k_max);
  return finish(scan.best, to_table(scan.rows, "objective"));
}

}  // namespace

Fit fit_fcm(const Problem& problem, const Settings& settings) {
  ProgressLine progress;
  auto options = common_options<sc::CMWFOptions>(problem, settings, progress);
  options.noise_distance = settings.noise;
  options.init_centers = to_matrix(problem.start);
  Fit fit;
  for_each_weight([&]<class Weight>(const sc::CMWFModel<Weight>& empty) {
    if (weight_name(empty) == settings.weight) fit = fit_with<Weight>(options, problem, settings);
  });
  return fit;
}

Clustering predict_fcm(const FcmModel& model, const Numbers& values, const Settings& settings) {
  sc::CMWFPrediction<double> found = std::visit(
      [&](const auto& fitted) { return fitted.predict(NumbersSource(values), settings.threads); },
      model);
  return describe(model, found.labels, std::move(found.memberships), found.noise, found.objective);
}

}  // namespace tool
