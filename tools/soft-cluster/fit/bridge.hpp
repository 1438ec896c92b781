// Between the tool's plain types and the library's, for both methods.
#pragma once

#include <algorithm>
#include <soft_clustering/metrics/profiles.hpp>
#include <soft_clustering/scan.hpp>

#include "fit/model.hpp"
#include "input/cells.hpp"
#include "input/numbers_source.hpp"
#include "messages.hpp"
#include "output/progress_line.hpp"

namespace tool {

inline Clustering to_clustering(std::string method, const sc::Labels& labels,
                                Eigen::MatrixXd memberships) {
  return {std::move(method), {labels.begin(), labels.end()}, to_numbers(std::move(memberships))};
}

template <class Options>
Options common_options(const Problem& problem, const Settings& settings, ProgressLine& progress) {
  Options options;
  options.n_clusters = problem.k_min;
  options.max_iter = settings.max_iter.value_or(options.max_iter);
  options.n_init = settings.n_init.value_or(options.n_init);
  options.tol = settings.tol.value_or(options.tol);
  options.random_state = settings.seed;
  options.allow_missing = problem.has_gaps;
  options.n_threads = settings.threads;
  options.observer = [&progress](const sc::Progress& now) {
    progress.show(now.run, now.iteration, now.objective);
    return true;
  };
  return options;
}

template <class Fitted>
std::shared_ptr<const Model> to_model(Fitted fitted) {
  fitted.allow_missing = true;  // new rows may have gaps where the fitted ones had none
  return std::make_shared<Model>(Model{std::move(fitted)});
}

inline void add_outcome(const sc::BaseSoftClusterer<double>& estimator, Clustering& result) {
  result.facts.push_back({"n_iterations", static_cast<std::uint64_t>(estimator.n_iter())});
  result.facts.push_back({"converged", estimator.converged()});
  result.facts.push_back({"seed", estimator.seed()});
}

inline void set_representatives(const std::vector<std::vector<sc::Index>>& lists,
                                Clustering& result) {
  for (const auto& rows : lists) result.representatives.emplace_back(rows.begin(), rows.end());
}

// A range that the user gave stays as it is, and has a fit for every K.
inline sc::ScanRange scan_range(const Problem& problem) {
  return problem.k_max ? sc::ScanRange{problem.k_min, *problem.k_max, *problem.k_max}
                       : sc::ScanRange{};
}

// Only what compares across the rows, which the stresses of EVCLUS do not.
inline ScanTable to_table(const std::vector<sc::ScanRow>& rows) {
  ScanTable table;
  const bool all_fitted =
      std::all_of(rows.begin(), rows.end(), [](const sc::ScanRow& row) { return row.is_fitted; });
  for (const sc::ScanRow& row : rows) {
    table.header.clear();
    std::vector<double>& cells = table.rows.emplace_back();
    const auto add = [&](const char* name, double value) {
      table.header.emplace_back(name);
      cells.push_back(value);
    };
    add("k", static_cast<double>(row.n_clusters));
    add("score", row.separation ? row.score : missing_value);
    add("agreement", row.separation ? row.agreement : missing_value);
    add("separation", row.separation.value_or(missing_value));
    if (!all_fitted) continue;
    add("silhouette", row.silhouette);
    add("fuzzy_silhouette", row.fuzzy_silhouette);
    add("partition_coefficient", row.partition_coefficient);
    add("partition_entropy", row.partition_entropy);
    if (row.xie_beni) {
      add("xie_beni", *row.xie_beni);
      add("objective", row.objective);
    }
    add("collapsed", row.collapsed);
    add("stray_cluster", row.has_stray_cluster);
  }
  return table;
}

template <class Estimator>
Fit with_verdict(Fit fit, const sc::ClusterScan<Estimator>& scan) {
  Clustering& result = fit.result;
  result.scan = to_table(scan.rows);
  result.facts.push_back({"has_structure", scan.has_structure});
  result.facts.push_back({"at_edge", scan.at_edge});
  result.scan.runners_up.assign(scan.runners_up.begin(), scan.runners_up.end());
  result.notes.push_back(concat("Chose ", scan.recommended, " clusters; -k sets another number."));
  if (scan.has_structure && !scan.runners_up.empty()) {
    std::string list;
    for (const sc::Index k : scan.runners_up) list += concat(list.empty() ? "" : ", ", k);
    result.notes.push_back(concat("Nearly as good: ", list, " clusters."));
  }
  if (!scan.has_structure) {
    result.notes.emplace_back(
        "No structure: the objects are no more clumped than evenly spread ones, so these clusters "
        "mean little.");
  } else if (scan.at_edge) {
    result.notes.emplace_back("That is at the edge of the range; a wider one may do better.");
  }
  return fit;
}

}  // namespace tool
