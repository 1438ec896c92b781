// Between the tool's plain types and the library's, for both methods.
#pragma once

#include <soft_clustering/scan.hpp>

#include "fit/model.hpp"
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

inline ScanTable to_table(const std::vector<sc::ScanRow>& rows, const char* objective) {
  ScanTable table{{"k", "silhouette", "fuzzy_silhouette", "partition_coefficient",
                   "partition_entropy", objective, "collapsed"}};
  if (rows.front().xie_beni) table.header.insert(table.header.end() - 2, "xie_beni");
  for (const sc::ScanRow& row : rows) {
    std::vector<double> cells{static_cast<double>(row.n_clusters), row.silhouette,
                              row.fuzzy_silhouette, row.partition_coefficient,
                              row.partition_entropy};
    if (row.xie_beni) cells.push_back(*row.xie_beni);
    cells.insert(cells.end(), {row.objective, row.collapsed ? 1.0 : 0.0});
    table.rows.push_back(std::move(cells));
  }
  return table;
}

inline void add_outcome(const sc::BaseSoftClusterer<double>& estimator, ScanTable scan,
                        Clustering& result) {
  result.facts.push_back({"n_iterations", static_cast<std::uint64_t>(estimator.n_iter())});
  result.facts.push_back({"converged", estimator.converged()});
  result.facts.push_back({"seed", estimator.seed()});
  if (!scan.rows.empty()) {
    result.notes.push_back(concat("Chose ", estimator.n_clusters(),
                                  " clusters by the silhouette; -k sets another number."));
  }
  result.scan = std::move(scan);
}

}  // namespace tool
