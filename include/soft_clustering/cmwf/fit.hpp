// A whole fit of c-means, stage by stage.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/optimise/look_ahead.hpp"
#include "soft_clustering/cmwf/predictor.hpp"
#include "soft_clustering/cmwf/start/scaled_columns.hpp"
#include "soft_clustering/cmwf/start/start_finder.hpp"

namespace soft_clustering::detail {

/// What a fit is asked to do, whatever the types of its weight and geometry.
template <class T>
struct CMWFPlan {
  const CMWFOptions& options;
  WeightLadder<T> ladder;
  SharedGeometry<T> geometry;
  std::uint64_t seed;
  bool sets_aside_outliers;
  bool resident;  // whether the rows and their memberships are kept in memory
};

template <class T>
struct CMWFOutcome {
  PrototypeRun<T> run;  // its centres in the caller's units
  Index rung;
  bool collapsed;
  std::vector<Index> set_aside;
  Predictor<T> predictor;
  CMWFPrediction<T> assigned;
};

template <class T>
class CMWFFit {
 public:
  CMWFFit(const MatrixSource<T>& source, const Eigen::VectorXd& weights, const CMWFPlan<T>& plan)
      : plan_(plan),
        options_(plan.options),
        context_{options_, plan.ladder, Monitor(options_.observer), Random(plan.seed)},
        rows_(source, *plan.geometry),
        points_(rows_.points(weights, {options_.allow_missing, plan.resident,
                                       Threads(options_.n_threads), plan.sets_aside_outliers})),
        table_(points_, *plan.geometry, options_.noise_distance) {
    if (points_.masked()) require_values_in_each_column(table_);
  }

  CMWFOutcome<T> run() {
    const Sample<T> drawn = draw_sample();
    BlockScanner<T> sample(drawn.points(), table_.geometry(), options_.noise_distance);
    context_.samples_all_rows = drawn.points().rows() == points_.range().total;
    const SharedGeometry<T> round = round_geometry(drawn);
    StartFinder<T> finder(table_, sample, *round, context_);
    // Where the result is the sample's memberships, `assign` sees in passing whether centres
    // merged.
    const bool in_passing = &sample.points() == &points_ && !sample.has_noise();
    // Centres may merge although the chosen weight promised to keep them. Then it moves on.
    for (Start<T> start = finder.first_start(plan_.sets_aside_outliers);;) {
      const Index rung = start.rung;
      const MembershipStep<T> step = plan_.ladder.step(rung);
      const auto will_start_again = [&](const Prototypes<T>& prototypes) {
        return merged(sample, step, prototypes) && finder.rung_after(rung);
      };
      PrototypeRun<T> run = optimise(sample, step, std::move(start), will_start_again);
      const Occupancy occupancy = find_occupancy(table_, run.prototypes);
      number_clusters(occupancy, run.prototypes);
      const bool collapsed =
          occupancy.has_empty_cluster() || (!in_passing && merged(sample, step, run.prototypes));
      CMWFOutcome<T> outcome = assign(sample, step, std::move(run), rung, collapsed, in_passing);
      const std::optional<Index> next = outcome.collapsed ? finder.rung_after(rung) : std::nullopt;
      if (!next) return outcome;
      start = finder.start_at(*next);
    }
  }

 private:
  Sample<T> draw_sample() {
    return sample_for_search(points_, options_.n_clusters, context_.random);
  }

  SharedGeometry<T> round_geometry(const Sample<T>& sample) const {
    if (!table_.geometry().traits().learns_shapes) return plan_.geometry;
    return share_geometry<T>(ScaledColumns<T>(TableSummary{robust_variances(sample.points())}));
  }

  PrototypeRun<T> optimise(const BlockScanner<T>& sample, const MembershipStep<T>& step,
                           Start<T> start,
                           const std::function<bool(const Prototypes<T>&)>& will_start_again) {
    DescentRules<T> rules{options_.max_iter, options_.tol};
    if (options_.init_centers) {  // users expect the optimum that the textbook iteration reaches
      Accelerator<T> none;
      return descend(table_, step, std::move(start.prototypes), rules, none, context_.monitor);
    }
    const Index k = options_.n_clusters;
    // Among many clusters, one pair merges after another for long, so the first ends the run.
    if (k >= many_clusters && plan_.ladder.size > 1) rules.is_futile = will_start_again;
    LookAhead<T> look_ahead(context_.samples_all_rows ? sample : table_, step, k, rules.tol);
    if (context_.samples_all_rows) look_ahead.hurry(start.prototypes.centers);
    return descend(table_, step, std::move(start.prototypes), rules, look_ahead, context_.monitor,
                   std::move(start.first_update));
  }

  bool merged(BlockScanner<T>& sample, const MembershipStep<T>& step,
              const Prototypes<T>& prototypes) const {
    const bool here = largest_overlap(sample, step, prototypes) > merged_overlap;
    return points_.ranks().total(here ? 1 : 0) > 0;
  }

  void number_clusters(const Occupancy& occupancy, Prototypes<T>& prototypes) const {
    std::vector<Index> order = all_indices(options_.n_clusters);
    if (options_.order == ClusterOrder::centers) {
      const Matrix<T>& centers = prototypes.centers;
      std::sort(order.begin(), order.end(), [&](Index a, Index b) {
        Index f = 0;
        while (f < centers.cols() && centers(a, f) == centers(b, f)) ++f;
        return f < centers.cols() ? centers(a, f) < centers(b, f) : a < b;
      });
    } else if (!options_.init_centers) {
      order = order_by(occupancy.first_row);
    }
    prototypes = take_clusters(prototypes, order);
  }

  /// A prediction from the centres as reported, so that the two agree exactly.
  CMWFOutcome<T> assign(BlockScanner<T>& sample, const MembershipStep<T>& step, PrototypeRun<T> run,
                        Index rung, bool collapsed, bool finds_merged) {
    if (run.prototypes.centers.cwiseAbs().maxCoeff() > Frame<T>::reach / 2) {
      refuse("a cluster lies too far from the other rows for the scalar type");
    }
    run.prototypes.centers = points_.frame().leave(run.prototypes.centers);
    Predictor<T> predictor(step, plan_.geometry, run.prototypes,
                           {points_.frame(), options_.noise_distance, options_.allow_missing});
    const Prototypes<T>& prototypes = predictor.prototypes();
    predictor.set_spread(ClusterSizes(sample, prototypes).spread(points_.frame().unit));
    std::optional<Overlaps<T>> overlaps;
    if (finds_merged && !collapsed) overlaps.emplace(table_, prototypes);
    CMWFPrediction<T> all = assign_points(table_, step, prototypes, predictor.judge(),
                                          plan_.resident, overlaps ? &*overlaps : nullptr);
    if (overlaps) collapsed = overlaps->largest() > merged_overlap;
    return {std::move(run), rung, collapsed, table_.aside(), std::move(predictor), std::move(all)};
  }

  const CMWFPlan<T>& plan_;
  const CMWFOptions& options_;
  FitContext<T> context_;
  PreparedRows<T> rows_;
  Points<T> points_;
  BlockScanner<T> table_;
};

template <class T>
CMWFOutcome<T> fit_c_means(const MatrixSource<T>& source, const Eigen::VectorXd& weights,
                           const CMWFPlan<T>& plan) {
  return CMWFFit<T>(source, weights, plan).run();
}

}  // namespace soft_clustering::detail
