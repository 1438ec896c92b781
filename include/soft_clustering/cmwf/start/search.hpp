// Finding the centres from which the final run starts, on a sample.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/cmwf/optimise/descend.hpp"
#include "soft_clustering/cmwf/options.hpp"
#include "soft_clustering/cmwf/passes/overlap.hpp"
#include "soft_clustering/cmwf/start/many_clusters.hpp"
#include "soft_clustering/cmwf/start/pull_forecast.hpp"
#include "soft_clustering/cmwf/start/shuffled.hpp"
#include "soft_clustering/cmwf/weights/ladder.hpp"
#include "soft_clustering/core/seeding.hpp"

namespace soft_clustering::detail {

/// Where a run starts, and with which weight.
template <class T>
struct Start {
  Prototypes<T> prototypes;
  Index rung = 0;  // of the WeightLadder
};

/// What the stages of one fit share.
template <class T>
struct FitContext {
  const CMWFOptions& options;
  WeightLadder<T> ladder;
  Monitor monitor;
  Random random;
};

/// Far enough to tell one optimum from another.
inline constexpr DescentRules trial_rules{.max_iter = 100, .tol = 1e-5, .extrapolate = true};

/// Trial runs whose objectives differ by less than this share have found the same optimum.
inline constexpr double same_optimum = 5 * trial_rules.tol;

/// The search in a geometry without shapes.
template <class T>
class StartSearch {
 public:
  StartSearch(BlockScanner<T>& sample, FitContext<T>& context)
      : sample_(sample), context_(context), k_(context.options.n_clusters) {}

  /// Greedy k-means++, or for many clusters, centres that need no further search. Fewer than K rows
  /// if the sample has fewer distinct points.
  Matrix<T> seeds() {
    if (is_many())
      return search_many_clusters(sample_, k_, context_.options.n_init, context_.random);
    const Eigen::VectorXd odds = sample_.row_weights();
    return rows_as_centers(sample_.points(),
                           greedy_seeds(entries(odds), k_, costs(), context_.random));
  }

  /// The best start under the softest weight, from `rung` on, that keeps the centres apart.
  Start<T> climb(const Matrix<T>& seeds, Index rung) {
    if (is_many()) return {{seeds}, rung_by_pull(seeds, rung)};
    for (;; ++rung) {
      const MembershipStep<T> step = context_.ladder.step(rung);
      PrototypeRun<T> run = settle(step, {seeds});
      // Once the first weight has collapsed, one quick run tells whether another is worth a search.
      const bool hopeless = rung > 0 && collapses(step, run.prototypes, rung);
      if (!hopeless) run = best_run(step, std::move(run));
      const bool fixed = context_.ladder.size == 1 || cancelled();
      if (fixed || (!hopeless && !collapses(step, run.prototypes, rung))) {
        return {std::move(run.prototypes), rung};
      }
      if (noise_allows(rung + 1)) continue;
      if (hopeless) run = best_run(step, std::move(run));
      return {std::move(run.prototypes), rung};
    }
  }

  /// Whether there is such a rung, and shuffled data does not look clustered under it (Schwämmle
  /// and Jensen 2010).
  bool noise_allows(Index rung) {
    WeightLadder<T>& ladder = context_.ladder;
    if (rung < ladder.n_safe || rung >= ladder.size) return rung < ladder.size;
    ladder.n_safe = rung + count_vouched_rungs(rung);
    if (ladder.n_safe == rung || is_many()) ladder.size = ladder.n_safe;
    return rung < ladder.size;
  }

  /// The best of n_init starts, of which `first` is one.
  PrototypeRun<T> best_run(const MembershipStep<T>& step, PrototypeRun<T> first) {
    if (is_many()) return first;
    PrototypeRun<T> best = relocate(step, std::move(first));
    for (Index start = 1; start < context_.options.n_init && !cancelled(); ++start) {
      Matrix<T> centers = seeds();
      if (centers.rows() < k_) continue;
      PrototypeRun<T> run = settle(step, {std::move(centers)});
      if (std::abs(run.objective - best.objective) <= same_optimum * best.objective) continue;
      run = relocate(step, std::move(run));
      if (run.objective < best.objective) best = std::move(run);
    }
    return best;
  }

  PrototypeRun<T> settle(const MembershipStep<T>& step, Prototypes<T> prototypes) {
    return descend(sample_, step, std::move(prototypes), trial_rules, context_.monitor);
  }

 private:
  /// Moves beyond one for each centre, and swaps tried beyond one for every two, so that a small K
  /// gets a fair search too.
  static constexpr Index extra_tries = 8;

  bool cancelled() const { return context_.monitor.cancelled(); }

  bool is_many() const { return has_many_round_clusters(sample_, k_); }

  /// Once the first weight has to move, it moves on while that is safe and the pull does harm.
  Index rung_by_pull(const Matrix<T>& hard, Index rung) {
    using Forecast = PullForecast<T>;
    if (context_.ladder.size == 1) return rung;
    Forecast forecast(sample_, hard, context_.random);
    for (;; ++rung) {
      const double limit = rung == 0                           ? Forecast::collapsing
                           : rung + 1 < context_.ladder.n_safe ? Forecast::harmless
                                                               : Forecast::bearable;
      if (forecast.pull(context_.ladder.step(rung)) <= limit || !noise_allows(rung + 1))
        return rung;
    }
  }

  /// How many rungs from `rung` on leave shuffled data looking like noise, or else far less
  /// clustered than the sample. Trial runs vouch for one at a time.
  Index count_vouched_rungs(Index rung) {
    constexpr double few = 0.02;  // confident rows, which happen to lie on a centre
    const auto stands_out = [&](double real, double by_chance) {
      return real > 2 * std::max(by_chance, few);
    };
    const WeightLadder<T>& ladder = context_.ladder;
    FitContext<T> unobserved{context_.options, ladder, Monitor(), Random(rung)};
    const Sample<T> rows = shuffled(sample_.points(), sample_.geometry(), unobserved.random);
    BlockScanner<T> noise(rows.points(), sample_.geometry(), context_.options.noise_distance);
    StartSearch on_noise(noise, unobserved), on_sample(sample_, unobserved);
    if (is_many()) {
      PullForecast<T> of_noise(noise, on_noise.seeds(), unobserved.random);
      PullForecast<T> of_sample(sample_, on_sample.seeds(), unobserved.random);
      Index end = rung;
      for (; end < ladder.size; ++end) {
        const double by_chance = of_noise.confident(ladder.step(end));
        if (by_chance > few && !stands_out(of_sample.confident(ladder.step(end)), by_chance)) break;
      }
      return end - rung;
    }
    const MembershipStep<T> step = ladder.step(rung);
    const Prototypes<T> found = on_noise.settle(step, {on_noise.seeds()}).prototypes;
    const double by_chance = confident_share(noise, step, found);
    if (by_chance <= few && largest_overlap(noise, step, found) > merged_overlap) return 1;
    const Prototypes<T> real = on_sample.settle(step, {on_sample.seeds()}).prototypes;
    return stands_out(confident_share(sample_, step, real), by_chance) ? 1 : 0;
  }

  bool collapses(const MembershipStep<T>& step, const Prototypes<T>& prototypes, Index rung) {
    const double limit = rung == 0 ? merged_overlap : distinct_overlap;
    return largest_overlap(sample_, step, prototypes) > limit ||
           find_occupancy(sample_, prototypes).has_empty_cluster();
  }

  CostColumns costs() {
    return [this](const std::vector<Index>& rows) {
      return weighted_distances(sample_, {rows_as_centers(sample_.points(), rows)});
    };
  }

  /// Leaves a local optimum by moving the least useful centre to where one is most needed, until
  /// a swap and then a split have both failed.
  PrototypeRun<T> relocate(const MembershipStep<T>& step, PrototypeRun<T> run) {
    for (Index failures = 0, moves = 0; k_ > 1 && failures < 2 && moves < k_ + extra_tries;
         ++moves) {
      if (cancelled()) break;
      const Service now(weighted_distances(sample_, run.prototypes));
      if (largest_of(now.first) == 0) break;
      const Matrix<T>& centers = run.prototypes.centers;
      PrototypeRun<T> moved =
          settle(step, {failures == 0 ? swapped(centers, now) : split(centers, now)});
      failures = moved.objective < (1 - same_optimum) * run.objective ? 0 : failures + 1;
      if (moved.objective < run.objective) run = std::move(moved);
    }
    return run;
  }

  Matrix<T> swapped(Matrix<T> centers, const Service& now) {
    const Swap swap = best_swap(now, extra_tries + k_ / 2, costs(), context_.random);
    centers.row(swap.center) = rows_as_centers(sample_.points(), {swap.object});
    return centers;
  }

  /// With many features a point is far from all others, and a centre put on it stays alone there.
  /// So this puts the least useful centre just beside that of the costliest cluster.
  Matrix<T> split(Matrix<T> centers, const Service& now) {
    const Index costliest = place_of_largest(now.totals([&](Index i) { return now.first[i]; }));
    std::vector<double> use = now.totals([&](Index i) { return now.second[i] - now.first[i]; });
    use[costliest] = std::numeric_limits<double>::max();
    const Index spare = place_of_least(use);
    std::vector<double> odds = now.first;
    for (Index i = 0; i < now.nearest.size(); ++i) odds[i] *= now.nearest[i] == costliest;
    const Matrix<T> member =
        rows_as_centers(sample_.points(), draw_by_odds(odds, 1, context_.random));
    centers.row(spare) =
        centers.row(costliest) + static_cast<T>(split_offset) * (member - centers.row(costliest));
    sample_.geometry().project(centers);
    return centers;
  }

  BlockScanner<T>& sample_;
  FitContext<T>& context_;
  Index k_;
};

}  // namespace soft_clustering::detail
