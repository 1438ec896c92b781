// The stages of a fit that come before its final run. Every rank searches the same sample alike.
#pragma once

#include <utility>
#include <vector>

#include "soft_clustering/cmwf/passes/columns.hpp"
#include "soft_clustering/cmwf/start/rare_groups.hpp"
#include "soft_clustering/cmwf/start/shape_search.hpp"

namespace soft_clustering::detail {

template <class T>
class StartFinder {
 public:
  /// `round` is the table's own geometry, or if that learns shapes, the one that it starts from.
  StartFinder(BlockScanner<T>& table, BlockScanner<T>& sample, const BlockGeometry<T>& round,
              FitContext<T>& context)
      : table_(table), sample_(sample), round_(sample.in(round)), context_(context) {
    if (!context.options.init_centers) seeds_ = StartSearch<T>(round_, context).seeds();
  }

  /// Whether there is nothing to search for: the centres are given, or too few rows differ.
  bool is_fixed() const { return seeds_.rows() < context_.options.n_clusters; }

  /// Whether the fit may go on to this rung.
  bool allows(Index rung) {
    return !is_fixed() && !context_.monitor.cancelled() &&
           WeightSearch<T>(round_, context_, seeds_).noise_allows(rung);
  }

  /// Centres without shapes, under a weight from `rung` on.
  FencedStart<T> find_start(Index rung, bool fenced) {
    if (context_.options.init_centers) return {{{given_centers()}}};
    if (is_fixed()) return {{completed_seeds()}};
    FencedStart<T> start;
    context_.monitor.jointly(ranks(), [&] {
      round_.set_aside({});
      start = {WeightSearch<T>(round_, context_, seeds_).climb(rung)};
      if (fenced) start = WildClusterGuard<T>(round_, context_).review(start, rung);
    });
    agree_on(start);
    return start;
  }

  /// Takes the weight of the table's rows beyond the fence, but for groups that K has room for.
  void set_aside_outliers(FencedStart<T>& start) {
    table_.set_aside({});
    sample_.set_aside({});
    has_rare_group_ = false;
    if (start.fence == FencedStart<T>().fence || context_.monitor.cancelled()) return;
    if (start.holds_sample && (context_.samples_all_rows || holds_table(start))) return;
    BlockScanner<T> table = table_.in(round_.geometry());
    std::vector<Index> outliers = rows_beyond(table, start.prototypes, start.fence);
    if (ranks().total(static_cast<double>(outliers.size())) == 0) return;
    fence_sample(start);
    has_rare_group_ = seat_rare_groups(table.points(), outliers, round_, start);
    if (has_rare_group_) {
      outliers = rows_beyond(table, start.prototypes, start.fence);
      fence_sample(start);
    }
    table_.set_aside(std::move(outliers));
  }

  /// Gives the start its shapes, if the geometry has any.
  void learn_shapes(FencedStart<T>& start) {
    if (!table_.geometry().traits().learns_shapes) return;
    table_.set_summary(summarise(table_));
    if (is_fixed()) return;
    if (has_rare_group_) {  // a run on the sample would lose it
      BlockScanner<T> table = table_.in(round_.geometry());
      start.prototypes = update_prototypes(table, table_.geometry(),
                                           context_.ladder.step(start.rung), start.prototypes)
                             .prototypes;
      return;
    }
    const Eigen::VectorXd weights = sample_.row_weights();
    sample_.set_summary({table_.summary().variances, sum(entries(weights))});
    BlockScanner<T> round = sample_.in(round_.geometry());
    context_.monitor.jointly(ranks(), [&] {
      start.rung = rung_for_shapes(sample_, round, context_.ladder, start.prototypes, start.rung);
      start.prototypes =
          ShapeSearch<T>(sample_, round, context_, start.rung).best(start.prototypes);
    });
    agree_on(start);
  }

 private:
  const Collective& ranks() const { return table_.points().ranks(); }

  /// Whether no row is beyond the fence. The first iteration tells, so a clean table costs no pass.
  bool holds_table(FencedStart<T>& start) {
    if (table_.geometry().traits().learns_shapes) return false;
    PrototypeUpdate<T> update = update_prototypes(
        table_, table_.geometry(), context_.ladder.step(start.rung), start.prototypes, true);
    if (largest_of(ranks().gather(update.farthest)) > start.fence) return false;
    start.first_update = std::move(update);
    return true;
  }

  /// Ranks search alike, unless an observer cancelled some of them.
  void agree_on(FencedStart<T>& start) const {
    if (ranks().size() == 1) return;
    for (Matrix<T>* part : {&start.prototypes.centers, &start.prototypes.shapes}) {
      *part = converted<T>(ranks().from_first_rank(converted<double>(*part)));
    }
    start.rung = static_cast<Index>(ranks().gather(static_cast<double>(start.rung))[0]);
    start.fence = ranks().gather(start.fence)[0];
  }

  void fence_sample(const FencedStart<T>& start) {
    round_.set_aside({});
    round_.set_aside(rows_beyond(round_, start.prototypes, start.fence));
    sample_.set_aside(round_.aside());
  }

  Matrix<T> given_centers() const {
    Matrix<T> given = converted<T>(*context_.options.init_centers);
    require_finite("init_centers", given);
    if (const auto rejected = table_.geometry().project(given)) {
      refuse("row ", *rejected, " of init_centers ", table_.geometry().traits().rejection);
    }
    return table_.points().frame().enter(given);
  }

  /// Adds the distinct points that the sample missed, and if there are none, repeats a centre.
  Prototypes<T> completed_seeds() {
    const Index k = context_.options.n_clusters;
    Prototypes<T> all{seeds_.row(0).replicate(k, 1)};
    all.centers.topRows(seeds_.rows()) = seeds_;
    reseed(table_, all_indices(k - seeds_.rows(), seeds_.rows()), all);
    return all;
  }

  BlockScanner<T>& table_;
  BlockScanner<T>& sample_;
  BlockScanner<T> round_;
  FitContext<T>& context_;
  Matrix<T> seeds_;
  bool has_rare_group_ = false;
};

}  // namespace soft_clustering::detail
