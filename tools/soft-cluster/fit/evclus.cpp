// EVCLUS, on features or dissimilarities.
#include <cmath>
#include <soft_clustering/evclus.hpp>
#include <soft_clustering/metrics/adjusted_rand_index.hpp>

#include "fit/bridge.hpp"
#include "input/cells.hpp"

namespace tool {
namespace {

constexpr sc::Index shepard_pairs = 2000;

sc::Scaling scaling_of(const std::string& text) {
  if (text == "auto") return sc::Scaling::automatic();
  if (is_among(text, {"ensemble", "walks", "max", "gaussian"})) return sc::Scaling::named(text);
  if (const double d0 = read_plain_number(text).value_or(0); d0 > 0)
    return sc::Scaling::gaussian(d0);
  throw InputError("--scaling is ", in_quotes(text),
                   ", not auto, ensemble, walks, max, gaussian or a distance above 0");
}

sc::FocalSets focal_sets_of(const std::string& text) {
  if (text == "full") return sc::FocalSets::full();
  const auto sets = text.starts_with("pairs")       ? sc::FocalSets::pairs()
                    : text.starts_with("neighbour") ? sc::FocalSets::neighbouring_pairs()
                                                    : sc::FocalSets::simple();
  return text.ends_with("empty") ? sets.with_empty_set() : sets;
}

sc::EVCLUSOptions options_for(const Problem& problem, const Settings& settings,
                              ProgressLine& progress) {
  auto options = common_options<sc::EVCLUSOptions>(problem, settings, progress);
  if (problem.data.form != Form::features) options.metric = sc::Metric::precomputed;
  if (!settings.metric.empty()) options.metric = sc::metric_named(settings.metric);
  options.scaling = scaling_of(settings.scaling);
  options.focal_sets = focal_sets_of(settings.focal_sets);
  options.init_masses = to_matrix(problem.start);
  if (settings.dense) options.coverage = sc::Coverage::dense;
  if (settings.landmarks) options.coverage = sc::Coverage::landmarks;
  options.n_landmarks = settings.landmarks.value_or(options.n_landmarks);
  options.must_link.assign(problem.must_link.begin(), problem.must_link.end());
  options.cannot_link.assign(problem.cannot_link.begin(), problem.cannot_link.end());
  options.known_labels = sc::Labels::Map(problem.known.data(), std::ssize(problem.known));
  return options;
}

sc::PairList known_pairs(const Dataset& data) {
  sc::PairList list{static_cast<sc::Index>(data.n_objects)};
  for (const auto& [i, j, d] : data.pairs) {
    if (!std::isnan(d))
      list.pairs.push_back({static_cast<sc::Index>(i), static_cast<sc::Index>(j), d});
  }
  return list;
}

Clustering describe(const sc::CredalPartition<double>& partition, const sc::EVCLUSModel& model,
                    const Settings& settings) {
  Clustering result = to_clustering("EVCLUS", partition.labels(), partition.pignistic());
  const Numbers masses = to_numbers(partition.masses());
  for (std::size_t s = 0; s < masses.columns; ++s) {
    const sc::FocalSet& set = partition.focal_sets()[s];
    std::string name = set.empty() ? "mass_empty" : "mass";
    for (const int k : set) name += concat('_', k);
    result.details.push_back({s == result.n_clusters() ? "ignorance" : name, masses, s});
    if (!set.empty()) continue;
    result.outlyingness = to_numbers(partition.empty_mass());
  }
  result.typicality = to_numbers(partition.typicality());
  for (const sc::Index i : partition.outliers()) result.outliers.push_back(i);
  if (settings.belief) {
    result.beliefs = to_numbers(partition.belief());
    result.plausibilities = to_numbers(partition.plausibility());
  }
  result.facts.push_back({"scaling", std::string(model.scaling.name())});
  if (model.scaling.kind() == sc::Scaling::Kind::gaussian)
    result.facts.push_back({"d0", model.scaling.d0()});
  result.facts.push_back({"mean_ignorance", partition.ignorance().mean()});
  return result;
}

template <class Input>
std::vector<std::vector<sc::Index>> typical_objects(const sc::EVCLUS<double>& evclus,
                                                    const Input& input) {
  if constexpr (sc::MatrixInput<Input>) {
    if (evclus.options().metric != sc::Metric::precomputed) {
      return sc::fewest_gaps_first(input, evclus.representatives(sc::n_typical_candidates),
                                   n_representatives);
    }
  }
  return evclus.representatives(n_representatives);
}

template <class Input>
Fit finish(const sc::EVCLUS<double>& evclus, const Input& input, const Settings& settings) {
  Clustering result = describe(evclus.partition(), evclus.model(), settings);
  result.facts.push_back({"stress", evclus.stress()});
  result.facts.push_back({"stress_is_estimate", evclus.stress_is_estimate()});
  add_outcome(evclus, result);
  result.facts.push_back({"collapsed", evclus.collapsed()});
  if (evclus.collapsed())
    result.notes.emplace_back(
        "A cluster is empty: no object has it as its best. Try fewer clusters.");
  if (const std::uint64_t n_links =
          evclus.options().must_link.size() + evclus.options().cannot_link.size()) {
    result.facts.push_back({"n_links", n_links});
    result.facts.push_back({"n_broken_links", static_cast<std::uint64_t>(evclus.n_broken_links())});
  }
  set_representatives(typical_objects(evclus, input), result);
  if (!settings.report.empty()) {
    for (const sc::ShepardPoint& pair : evclus.shepard(input, shepard_pairs)) {
      result.shepard.push_back({pair.scaled, pair.conflict});
    }
  }
  return {std::move(result), to_model(evclus.model())};
}

Fit fit_matrix(const sc::EVCLUSOptions& options, const sc::MatrixSource<double>& input,
               const Problem& problem, const Settings& settings) {
  sc::EVCLUS<double> evclus(options);
  if (!problem.scans()) return finish(evclus.fit(input), input, settings);
  const auto scan = sc::scan_clusters(evclus, input, scan_range(problem));
  return with_verdict(finish(scan.best, input, settings), scan);
}

Fit fit_any_form(const Problem& problem, const Settings& settings) {
  ProgressLine progress;
  const sc::EVCLUSOptions options = options_for(problem, settings, progress);
  const Dataset& data = problem.data;
  if (data.form == Form::features) {
    return fit_matrix(options, NumbersSource(problem.values), problem, settings);
  }
  if (data.is_graph && !options.scaling.is_formula())
    return fit_matrix(options, NumbersSource(data.listed_pairs()), problem, settings);
  const auto n = static_cast<sc::Index>(data.n_objects);
  if (data.is_thin_list()) {
    if (!problem.scans()) {
      const sc::PairList list = known_pairs(data);
      return finish(sc::EVCLUS<double>(options).fit(list), list, settings);
    }
    // A scan looks at all pairs, known or not.
    if (n > sc::dense_limit) {
      throw InputError("a list with unknown pairs of more than ", sc::dense_limit,
                       " objects needs one -k");
    }
  }
  return fit_matrix(options, *dissimilarity_source(data), problem, settings);
}

}  // namespace

Fit fit_evclus(const Problem& problem, const Settings& settings) {
  try {
    return fit_any_form(problem, settings);
  } catch (const sc::ContradictoryLinks& fault) {
    const auto [i, j] = fault.link;
    throw InputError(
        "--cannot-link parts ", in_quotes(problem.name(i)), " and ", in_quotes(problem.name(j)),
        ", but ",
        i == j ? "they are one object" : "--must-link joins them, directly or by a chain");
  }
}

Clustering predict(const Model& model, const Numbers& values, const Settings& settings) {
  if (const auto* fcm = std::get_if<FcmModel>(&model.method))
    return predict_fcm(*fcm, values, settings);
  const auto& evclus = std::get<sc::EVCLUSModel>(model.method);
  return describe(evclus.extend(NumbersSource(values), settings.threads), evclus, settings);
}

Choices evclus_choices() {
  Choices choices{{sc::metric_names.begin(), sc::metric_names.end()}};
  std::erase(choices.metrics, sc::name_of(sc::Metric::precomputed));  // has an option of its own
  return choices;
}

double adjusted_rand_index(const std::vector<int>& a, const std::vector<int>& b) {
  return sc::adjusted_rand_index(sc::Labels::Map(a.data(), std::ssize(a)),
                                 sc::Labels::Map(b.data(), std::ssize(b)));
}

}  // namespace tool
