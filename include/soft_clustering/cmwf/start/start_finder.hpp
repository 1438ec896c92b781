// The stages of a fit that come before its final run. Every rank searches the same sample alike.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/passes/columns.hpp"
#include "soft_clustering/cmwf/start/rare_groups.hpp"
#include "soft_clustering/cmwf/start/shape_search.hpp"
#include "soft_clustering/cmwf/start/weight_choice.hpp"

namespace soft_clustering::detail {

/// Where a run starts, and with which weight.
template <class T>
struct Start {
  Prototypes<T> prototypes;
  Index rung = 0;                                    // of the WeightLadder
  std::optional<PrototypeUpdate<T>> first_update{};  // on the table, if it has been made
};

template <class T>
class StartFinder {
 public:
  /// `round` is the table's own geometry, or if that learns shapes, the one that it starts from.
  StartFinder(BlockScanner<T>& table, BlockScanner<T>& sample, const BlockGeometry<T>& round,
              FitContext<T>& context)
      : table_(table), sample_(sample), round_(sample.in(round)), context_(context) {}

  /// If `fenced`, it also sets the table's outliers aside.
  Start<T> first_start(bool fenced) {
    if (context_.options.init_centers) return fixed_start(given_centers());
    Index rung = 0;
    context_.monitor.jointly(ranks(), [&] {
      hard_ = {{find_hard_centers(round_, context_)}};
      is_searched_ = hard_.prototypes.centers.rows() == context_.options.n_clusters;
      if (!is_searched_) return;
      if (fenced) hard_ = WildClusterGuard<T>(round_, context_).review(hard_.prototypes);
      if (fenced && !hard_.holds_sample) fence_sample();
      rung = WeightChoice<T>(round_, context_, hard_.prototypes).first_rung();
    });
    if (!is_searched_) return fixed_start(completed(hard_.prototypes.centers));
    agree_on(hard_.prototypes, rung);
    hard_.fence = ranks().gather(hard_.fence)[0];
    if (auto update = set_aside_outliers(rung)) return {hard_.prototypes, rung, std::move(update)};
    return start_at(rung);
  }

  /// The rung to try if centres have merged at this one, unless the fit has to report that.
  std::optional<Index> rung_after(Index rung) {
    if (!is_searched_ || context_.monitor.cancelled()) return std::nullopt;
    return WeightChoice<T>(round_, context_, hard_.prototypes).rung_after(rung);
  }

  /// The hard centres, with shapes if the geometry has any. Those may need a crisper rung.
  Start<T> start_at(Index rung) {
    if (!learns_shapes()) return {hard_.prototypes, rung};
    if (has_rare_group_) {  // a run on the sample would lose it
      BlockScanner<T> table = table_.in(round_.geometry());
      return {first_shapes(table, table_, context_.ladder.step(rung), hard_.prototypes), rung};
    }
    Prototypes<T> shaped;
    BlockScanner<T> round = sample_.in(round_.geometry());
    context_.monitor.jointly(ranks(), [&] {
      rung = rung_for_shapes(sample_, round, context_.ladder, hard_.prototypes, rung);
      shaped = ShapeSearch<T>(sample_, round, context_, rung).best(hard_.prototypes);
    });
    agree_on(shaped, rung);
    table_.set_summary(summarise(table_, shaped));
    return {std::move(shaped), rung};
  }

 private:
  const Collective& ranks() const { return table_.points().ranks(); }

  bool learns_shapes() const { return table_.geometry().traits().learns_shapes; }

  Start<T> fixed_start(Matrix<T> centers) {
    Prototypes<T> prototypes{std::move(centers)};
    if (learns_shapes()) table_.set_summary(summarise(table_, prototypes));
    return {std::move(prototypes)};
  }

  /// Takes the weight of the table's rows beyond the fence, but for groups that K has room for. The
  /// first iteration tells whether there are any, so a clean table costs no pass. That is returned.
  std::optional<PrototypeUpdate<T>> set_aside_outliers(Index rung) {
    if (hard_.fence == FencedStart<T>().fence || context_.monitor.cancelled()) return std::nullopt;
    if (hard_.holds_sample && context_.samples_all_rows) return std::nullopt;
    if (hard_.holds_sample && !learns_shapes()) {
      PrototypeUpdate<T> update = update_prototypes(
          table_, table_.geometry(), context_.ladder.step(rung), hard_.prototypes, true);
      if (largest_of(ranks().gather(update.farthest)) <= hard_.fence) return update;
    }
    BlockScanner<T> table = table_.in(round_.geometry());
    std::vector<Index> outliers = rows_beyond(table, hard_.prototypes, hard_.fence);
    has_rare_group_ = seat_rare_groups(table.points(), outliers, round_, hard_);
    if (has_rare_group_) {
      outliers = rows_beyond(table, hard_.prototypes, hard_.fence);
      fence_sample();
    }
    table_.set_aside(std::move(outliers));
    return std::nullopt;
  }

  /// Ranks search alike, unless an observer cancelled some of them.
  void agree_on(Prototypes<T>& prototypes, Index& rung) const {
    if (ranks().size() == 1) return;
    for (Matrix<T>* part : {&prototypes.centers, &prototypes.shapes}) {
      *part = converted<T>(ranks().from_first_rank(converted<double>(*part)));
    }
    rung = static_cast<Index>(ranks().gather(static_cast<double>(rung))[0]);
  }

  void fence_sample() {
    round_.set_aside({});
    round_.set_aside(rows_beyond(round_, hard_.prototypes, hard_.fence));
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
  Matrix<T> completed(const Matrix<T>& distinct) {
    const Index k = context_.options.n_clusters;
    Prototypes<T> all{distinct.row(0).replicate(k, 1)};
    all.centers.topRows(distinct.rows()) = distinct;
    reseed(table_, all_indices(k - distinct.rows(), distinct.rows()), all);
    return std::move(all.centers);
  }

  BlockScanner<T>& table_;
  BlockScanner<T>& sample_;
  BlockScanner<T> round_;
  FitContext<T>& context_;
  FencedStart<T> hard_;
  bool is_searched_ = false;  // not if the centres are given, or too few rows differ
  bool has_rare_group_ = false;
};

}  // namespace soft_clustering::detail
