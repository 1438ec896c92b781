// A whole fit, stage by stage.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "soft_clustering/evclus/clusters.hpp"
#include "soft_clustering/evclus/extend/placer.hpp"
#include "soft_clustering/evclus/problem/pose.hpp"
#include "soft_clustering/evclus/result.hpp"
#include "soft_clustering/evclus/typical_objects.hpp"

namespace soft_clustering::detail {

/// Every rank fits the references alike, and then places its own objects.
class EVCLUSFit {
 public:
  EVCLUSFit(EVCLUSInput& input, const EVCLUSOptions& options, std::uint64_t seed,
            MakeOptimiser make_optimiser)
      : input_(input),
        ranks_(input.ranks()),
        options_(options),
        seed_(seed),
        context_{options, input.threads(), Monitor(options.observer), Random(seed)},
        make_optimiser_(std::move(make_optimiser)) {}

  EVCLUSResult run() {
    const auto simple = make_optimiser_(options_.focal_sets.base());
    const std::unique_ptr<Problem> problem = scale(draw_sample(), *simple);
    EVCLUSResult result;
    if (options_.init_masses) {
      result = fit_from(*problem, options_.focal_sets, *options_.init_masses);
    } else {
      result =
          assign(*problem, *simple, options_.focal_sets.base(), optimise(*problem, *simple, {}));
      if (options_.known_labels.size() == 0) number_clusters(result);
      add_larger_sets(*problem, result);
    }
    impose_classes(options_.known_labels, input_.first_row(), result.run.masses);
    find_representatives(*problem, result);
    result.seed = seed_;
    result.ranks = &ranks_;
    result.first_row = input_.first_row();
    return result;
  }

 private:
  /// The objects that an ensemble takes, unless the scaling is a formula.
  ReferenceSet* draw_sample() {
    return options_.scaling.is_formula() ? nullptr : input_.ensemble_references(options_, seed_);
  }

  std::unique_ptr<Problem> scale(ReferenceSet* sample, const Optimiser& optimiser) {
    if (input_.partitions()) return pose_by_votes(input_, context_);
    std::unique_ptr<Problem> problem;
    if (!options_.scaling.is_formula())
      ranks_.together([&] { problem = pose_by_ensemble(input_, sample, context_); });
    if (ranks_.total(problem ? 0 : 1) == 0) return problem;
    const Scaling scaling = with_d0(options_.scaling, input_);
    auto references = input_.listed() ? nullptr : draw_references(input_, context_);
    ranks_.together([&] {
      problem = pose_by_formula(input_, std::move(references), scaling, optimiser, context_);
    });
    return problem;
  }

  /// The best of n_init runs, each from the problem's find_start, or one run from `given`.
  MassRun optimise(Problem& problem, const Optimiser& optimiser, const Eigen::MatrixXd& given) {
    const std::vector<Index> rows = reference_rows(problem);
    const Labels known = taken(options_.known_labels, rows);
    MassRun best{vacuous_masses(std::ssize(rows), options_.n_clusters, optimiser.n_sets()), 0, 0, 0,
                 StopReason::converged};
    context_.monitor.jointly(ranks_, [&] {
      const std::unique_ptr<Stress> stress = problem.stress(optimiser, given);
      if (!stress) return;
      const Links links =
          (problem.heeds_labels() ? input_.links() : input_.links_and_classes(options_))
              .among(rows);
      const Index runs = given.size() > 0 ? 1 : options_.n_init;
      for (Index r = 0; r < runs && (r == 0 || !context_.monitor.cancelled()); ++r) {
        MassStart start =
            given.size() > 0 ? MassStart{given} : problem.find_start(r, *stress, optimiser);
        MassRun run = optimiser.descend(*stress, links, std::move(start), context_.limits(),
                                        context_.monitor, context_.threads);
        if (r == 0 || run.objective < best.objective) best = std::move(run);
      }
      best.objective = std::max(best.objective - best.link_cost, 0.0);
      problem.finish(best, *stress, optimiser);
      if (known.size() == 0) return;
      if (given.size() == 0)
        best.masses =
            take_columns(best.masses, order_of_classes(best.masses, options_.n_clusters, known));
      impose_classes(known, 0, best.masses);
      best.objective = stress_at(best.masses, *stress, optimiser);
    });
    if (context_.monitor.cancelled()) best.stop_reason = StopReason::cancelled;
    best.masses = ranks_.from_first_rank(std::move(best.masses));
    return best;
  }

  /// From the references' masses to the model, and to the masses of this rank's objects.
  EVCLUSResult assign(const Problem& problem, const Optimiser& optimiser, const FocalSets& sets,
                      MassRun run) const {
    EVCLUSModel model{.n_clusters = options_.n_clusters,
                      .focal_sets = sets,
                      .allow_missing = options_.allow_missing,
                      .n_objects = input_.n_objects(),
                      .masses = std::move(run.masses)};
    problem.describe(model);
    if (model.scaling.is_formula() && problem.references())
      ranks_.together([&] { model.scores = score_outliers(*problem.references(), model.masses); });
    if (input_.has_features()) {
      model.metric = options_.metric;
      const MatrixSource<double>& X = *input_.source();
      if (input_.has_sparse_rows()) {
        model.sparse_features = SparseRows(X).take(model.references);
      } else {
        model.features = gather_rows(X, RowRange(X), model.references, context_.threads);
      }
    }
    EVCLUSResult result{std::move(run), std::move(model)};
    result.estimated = result.model.masses.rows() < result.model.n_objects;
    if (result.estimated) {
      place_all(*problem.references(), optimiser, result);
      return result;
    }
    const std::vector<Index> own = all_indices(input_.n_local(), input_.first_row());
    result.run.masses = take_rows(result.model.masses, own);
    if (!result.model.scores.typicality.empty())
      result.typicality = taken(result.model.scores.typicality, own);
    return result;
  }

  /// An ensemble scores its references itself, because their δ depends on that.
  OutlierScores score_outliers(const Objects& references, const Eigen::MatrixXd& masses) const {
    ReferenceSet set({std::shared_ptr<void>(), &references}, context_.threads);
    if (!set.has_enough_pairs()) return {};
    const Nodes& nodes = set.nodes(options_.n_clusters);
    return outlier_scores(nodes, question_for(nodes, options_.n_clusters, {}),
                          row_argmax(masses, options_.n_clusters), context_.threads);
  }

  void number_clusters(EVCLUSResult& result) const {
    const std::vector<Index> order =
        order_of_appearance(result.run.masses, options_.n_clusters, input_.first_row(), ranks_);
    result.run.masses = take_columns(result.run.masses, order);
    result.model.masses = take_columns(result.model.masses, order);
  }

  /// Pairs and larger sets start from the fit without them, which also numbers their clusters.
  void add_larger_sets(Problem& problem, EVCLUSResult& result) {
    FocalSets& sets = result.model.focal_sets = options_.focal_sets;
    if (sets.awaits_neighbours()) {
      sets = FocalSets::pairs(neighbouring_pairs(result.model.masses, options_.n_clusters));
      if (options_.focal_sets.has_empty_set()) sets = sets.with_empty_set();
    }
    if (std::ssize(sets.list(options_.n_clusters)) > result.model.masses.cols())
      result = fit_from(problem, sets, result.run.masses);
  }

  void find_representatives(const Problem& problem, EVCLUSResult& result) const {
    const auto rank = [&](const auto& pairs) {
      return rank_by_typicality(pairs, result.model.masses, options_.n_clusters, context_.threads);
    };
    ranks_.together([&] {
      result.typical = problem.references() ? rank(*problem.references())
                       : input_.listed()    ? rank(*input_.listed())
                                            : rank(*input_.partitions());
    });
    for (std::vector<Index>& rows : result.typical) rows = taken(result.model.references, rows);
  }

  /// `masses` has a row for each object of this rank, and may lack the last columns.
  EVCLUSResult fit_from(Problem& problem, const FocalSets& sets, const Eigen::MatrixXd& masses) {
    const auto optimiser = make_optimiser_(sets);
    const StridedSource<double> local(masses);
    Eigen::MatrixXd some = gather_rows(local, RowRange(local, ranks_), reference_rows(problem));
    if (some.cols() == optimiser->n_sets()) normalise_rows(some);
    Eigen::MatrixXd start = Eigen::MatrixXd::Zero(some.rows(), optimiser->n_sets());
    std::copy_n(some.data(), some.size(), start.data());
    return assign(problem, *optimiser, sets, optimise(problem, *optimiser, start));
  }

  /// An object with a link is a reference, and keeps the masses that heed it.
  void place_all(const Objects& references, const Optimiser& optimiser,
                 EVCLUSResult& result) const {
    const EVCLUSModel& model = result.model;
    MassRun& run = result.run;
    Placement::Sums sums;
    ranks_.together([&] {
      Placement placed =
          Placer(references, model, optimiser.conflicts(model.masses), context_.threads)
              .place(*input_.objects(), context_.threads);
      sums = placed.total();
      run.masses = std::move(placed.masses);
      result.typicality = std::move(placed.typicality);
    });
    // Under an ensemble only the references have a δ, so the stress stays theirs.
    if (const double norm = ranks_.total(sums.norm); model.scaling.is_formula())
      run.objective = norm > 0 ? std::max(norm + ranks_.total(sums.excess), 0.0) / norm : 0;
    for (const Index s : input_.links().among(model.references).objects()) {
      const Index row = model.references[s] - input_.first_row();
      for (Index a = 0; row >= 0 && row < run.masses.rows() && a < run.masses.cols(); ++a)
        run.masses(row, a) = model.masses(s, a);
    }
  }

  std::vector<Index> reference_rows(const Problem& problem) const {
    return problem.references() ? problem.references()->ids() : all_indices(input_.n_objects());
  }

  EVCLUSInput& input_;
  const Collective& ranks_;
  const EVCLUSOptions& options_;
  std::uint64_t seed_;
  MassContext context_;
  MakeOptimiser make_optimiser_;
};

}  // namespace soft_clustering::detail
