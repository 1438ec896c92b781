// Fuzzy c-means.
#include <soft_clustering/any_fuzzy_c_means.hpp>

#include "fit/bridge.hpp"

namespace tool {
namespace {

// A row that is mostly in the noise cluster is an outlier too.
Clustering describe(const FcmModel& model, sc::CMWFPrediction<double> found) {
  Clustering result = to_clustering("Fuzzy c-means", found.labels, std::move(found.memberships));
  if (found.typicality.size() > 0) result.typicality = to_numbers(found.typicality);
  const bool has_noise = found.noise.size() > 0;
  if (has_noise) {
    result.outlyingness = to_numbers(found.noise);
    result.details.push_back({"noise", result.outlyingness});
  }
  for (sc::Index i = 0; i < found.labels.size(); ++i) {
    if (std::ranges::binary_search(found.outliers, i) || (has_noise && found.noise[i] > 0.5)) {
      result.outliers.push_back(i);
    }
  }
  result.facts.push_back({"metric", std::string(model.geometry.name())});
  result.facts.push_back({"weight", std::string(model.weight.name())});
  if (const auto m = model.weight.m()) result.facts.push_back({"m", *m});
  if (const auto beta = model.weight.beta()) result.facts.push_back({"beta", *beta});
  result.facts.push_back({"objective", found.objective});
  return result;
}

// The members of each cluster that are nearest its centre.
void add_representatives(const FcmModel& model, const sc::MatrixSource<double>& features,
                         const Settings& settings, Clustering& result) {
  if (settings.report.empty()) return;
  const auto nearest = sc::nearest_members(model.distances(features, settings.threads),
                                           result.labels, sc::n_typical_candidates);
  set_representatives(sc::fewest_gaps_first(features, nearest, n_representatives), result);
}

Fit finish(const sc::AnyFuzzyCMeans<double>& fcm, const sc::MatrixSource<double>& features,
           const Settings& settings) {
  const FcmModel& model = fcm.model();
  Clustering result = describe(model, {{fcm.memberships(), fcm.labels()},
                                       fcm.noise(),
                                       fcm.objective(),
                                       fcm.typicality(),
                                       fcm.outliers()});
  result.centers = to_numbers(model.centers);
  add_representatives(model, features, settings, result);
  add_outcome(fcm, result);
  result.facts.push_back({"collapsed", fcm.collapsed()});
  if (fcm.collapsed()) {
    result.notes.emplace_back(
        "Two centres have merged, or a cluster is empty. Try fewer clusters, or the weight g1, g6 "
        "or g7 without a parameter.");
  }
  return {std::move(result), to_model(model)};
}

// With -m or --beta this is the textbook method. Without, the weight adapts.
sc::AnyFuzzyCMeans<double> estimator_for(sc::CMWFOptions options, const Settings& settings) {
  if (settings.ridge && settings.metric != "elliptic") {
    throw InputError("--ridge is only for --metric elliptic");
  }
  const auto weight = sc::AnyWeight::named(settings.weight, settings.m, settings.beta);
  const auto geometry =
      settings.ridge
          ? sc::AnyGeometry(sc::geometry::Elliptic(*settings.ridge))
          : sc::AnyGeometry::named(settings.metric.empty() ? "euclidean" : settings.metric);
  if (settings.m || settings.beta) return {std::move(options), weight, geometry};
  return {options, sc::Adaptive(weight), geometry};
}

}  // namespace

Fit fit_fcm(const Problem& problem, const Settings& settings) {
  ProgressLine progress;
  auto options = common_options<sc::CMWFOptions>(problem, settings, progress);
  options.noise_distance = settings.noise;
  options.init_centers = to_matrix(problem.start);
  if (settings.order == "centers") options.order = sc::ClusterOrder::centers;
  options.set_aside_outliers = settings.set_aside_outliers;
  auto fcm = estimator_for(std::move(options), settings);
  const NumbersSource source(problem.values);
  const sc::MatrixSource<double>& features = source;
  if (!problem.scans()) {
    fcm.fit(features, Eigen::VectorXd::Map(problem.weights.data(), std::ssize(problem.weights)));
    return finish(fcm, features, settings);
  }
  const auto scan = sc::scan_clusters(fcm, features, scan_range(problem));
  return with_verdict(finish(scan.best, features, settings), scan);
}

Clustering predict_fcm(const FcmModel& model, const Numbers& values, const Settings& settings) {
  if (settings.belief) throw InputError("--belief needs a model of EVCLUS");
  const NumbersSource source(values);
  const sc::MatrixSource<double>& features = source;
  Clustering result = describe(model, model.predict(features, settings.threads));
  add_representatives(model, features, settings, result);
  return result;
}

Choices fcm_choices() {
  return {{sc::AnyGeometry::names.begin(), sc::AnyGeometry::names.end()},
          {sc::AnyWeight::names.begin(), sc::AnyWeight::names.end()}};
}

}  // namespace tool
