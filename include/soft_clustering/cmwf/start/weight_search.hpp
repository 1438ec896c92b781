// Choosing the weight of a fit: as soft as keeps the centres apart, and never so crisp that noise
// looks clustered.
#pragma once

#include <algorithm>
#include <utility>

#include "soft_clustering/cmwf/passes/overlap.hpp"
#include "soft_clustering/cmwf/start/pull_forecast.hpp"
#include "soft_clustering/cmwf/start/search.hpp"
#include "soft_clustering/cmwf/start/shuffled.hpp"

namespace soft_clustering::detail {

/// Where a run starts, and with which weight.
template <class T>
struct Start {
  Prototypes<T> prototypes;
  Index rung = 0;  // of the WeightLadder
};

template <class T>
class WeightSearch {
 public:
  WeightSearch(BlockScanner<T>& sample, FitContext<T>& context)
      : sample_(sample),
        context_(context),
        search_(sample, context),
        many_(has_many_round_clusters(sample, context.options.n_clusters)) {}

  /// The best start under the softest weight, from `rung` on, that keeps the centres apart.
  Start<T> climb(const Matrix<T>& seeds, Index rung) {
    if (many_) return {{seeds}, rung_by_pull(seeds, rung)};
    for (;; ++rung) {
      const MembershipStep<T> step = context_.ladder.step(rung);
      PrototypeRun<T> run = search_.settle(step, {seeds});
      // Once the first weight has collapsed, one quick run tells whether another is worth a search.
      const bool hopeless = rung > 0 && collapses(step, run.prototypes, rung);
      if (!hopeless) run = search_.best_run(step, std::move(run));
      const bool fixed = context_.ladder.size == 1 || context_.monitor.cancelled();
      if (fixed || (!hopeless && !collapses(step, run.prototypes, rung))) {
        return {std::move(run.prototypes), rung};
      }
      if (noise_allows(rung + 1)) continue;
      if (hopeless) run = search_.best_run(step, std::move(run));
      return {std::move(run.prototypes), rung};
    }
  }

  /// Whether there is such a rung, and shuffled data does not look clustered under it (Schwämmle
  /// and Jensen 2010).
  bool noise_allows(Index rung) {
    WeightLadder<T>& ladder = context_.ladder;
    if (rung < ladder.n_safe || rung >= ladder.size) return rung < ladder.size;
    ladder.n_safe = rung + count_vouched_rungs(rung);
    if (ladder.n_safe == rung || many_) ladder.size = ladder.n_safe;
    return rung < ladder.size;
  }

 private:
  /// Once the first weight has to move, it moves on while that is safe and the pull does harm.
  Index rung_by_pull(const Matrix<T>& hard, Index rung) {
    using Forecast = PullForecast<T>;
    if (context_.ladder.size == 1) return rung;
    Forecast forecast(sample_, hard, context_.random);
    for (;; ++rung) {
      const double limit = rung == 0                           ? Forecast::collapsing
                           : rung + 1 < context_.ladder.n_safe ? Forecast::harmless
                                                               : Forecast::bearable;
      if (forecast.pull(context_.ladder.step(rung)) <= limit || !noise_allows(rung + 1)) {
        return rung;
      }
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
    StartSearch<T> on_noise(noise, unobserved), on_sample(sample_, unobserved);
    if (many_) {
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

  BlockScanner<T>& sample_;
  FitContext<T>& context_;
  StartSearch<T> search_;
  bool many_;
};

}  // namespace soft_clustering::detail
