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
  /// `seeds` are K centres from StartSearch, and must outlive it.
  WeightSearch(BlockScanner<T>& sample, FitContext<T>& context, const Matrix<T>& seeds)
      : sample_(sample),
        context_(context),
        seeds_(seeds),
        search_(sample, context),
        many_(has_many_round_clusters(sample, context.options.n_clusters)) {}

  /// The best start under the softest weight, from `rung` on, that keeps the centres apart.
  Start<T> climb(Index rung) {
    for (;; ++rung) {
      if (many_) rung = rung_by_pull(rung);
      if (only_forecasts()) return {{seeds_}, rung};
      const MembershipStep<T> step = context_.ladder.step(rung);
      PrototypeRun<T> run = search_.settle(step, {seeds_});
      // Once the first weight has collapsed, one quick run tells whether another is worth a search.
      const bool hopeless = (rung > 0 || many_) && collapses(step, run.prototypes, rung);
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
    if (only_forecasts()) {
      ladder.size = ladder.n_safe = first_rung_like_noise(rung);
    } else if (trial_vouches_for(rung)) {
      ladder.n_safe = rung + 1;
    } else {
      ladder.size = rung;
    }
    return rung < ladder.size;
  }

 private:
  /// A share of confident rows that may just happen to lie on a centre.
  static constexpr double few = 0.02;

  static bool stands_out(double real, double by_chance) {
    return real > 2 * std::max(by_chance, few);
  }

  /// Otherwise the seeds are rough, and need trial runs.
  bool only_forecasts() const { return many_ && is_plain(sample_); }

  /// Once the first weight has to move, it moves on while that is safe and the pull does harm.
  Index rung_by_pull(Index rung) {
    using Forecast = PullForecast<T>;
    if (context_.ladder.size == 1) return rung;
    Forecast forecast(sample_, seeds_, context_.random);
    const double harmless =
        Forecast::harmless(static_cast<double>(sample_.points().rows()) / seeds_.rows());
    for (;; ++rung) {
      const MembershipStep<T> step = context_.ladder.step(rung);
      const double pull = forecast.pull(step);
      const bool holds =
          pull <= harmless || (rung == 0 && pull <= Forecast::collapsing && survives_trial(step));
      if (holds || !noise_allows(rung + 1)) return rung;
    }
  }

  /// A slow collapse is found far sooner on a sample. If that has all rows, the run itself tells,
  /// and rough seeds get their trial anyway.
  bool survives_trial(const MembershipStep<T>& step) {
    return context_.samples_all_rows || !only_forecasts() ||
           !collapses(step, search_.settle(step, {seeds_}).prototypes, 0);
  }

  /// Whether this rung leaves shuffled data looking like noise, or else far less clustered than the
  /// sample.
  bool trial_vouches_for(Index rung) {
    FitContext<T> unobserved{context_.options, context_.ladder, Monitor(), Random(rung)};
    const Sample<T> rows = shuffled(sample_, sample_.points().rows(), unobserved.random);
    BlockScanner<T> noise(rows.points(), sample_.geometry(), context_.options.noise_distance);
    StartSearch<T> on_noise(noise, unobserved), on_sample(sample_, unobserved);
    const MembershipStep<T> step = context_.ladder.step(rung);
    const Prototypes<T> found = on_noise.settle(step, {on_noise.seeds()}).prototypes;
    const double by_chance = confident_share(noise, step, found);
    if (by_chance <= few && largest_overlap(noise, step, found) > merged_overlap) return true;
    const Prototypes<T> real = on_sample.settle(step, {on_sample.seeds()}).prototypes;
    return stands_out(confident_share(sample_, step, real), by_chance);
  }

  /// The same test among many clusters, by forecast, for all rungs from `rung` on.
  Index first_rung_like_noise(Index rung) {
    // How clustered noise looks depends on the rows for each cluster, and falls only slowly with K.
    constexpr Index enough_clusters = 128;
    const WeightLadder<T>& ladder = context_.ladder;
    const Index k = std::min(seeds_.rows(), enough_clusters);
    Random random(rung);
    const Sample<T> rows = shuffled(sample_, sample_.points().rows() * k / seeds_.rows(), random);
    BlockScanner<T> noise(rows.points(), sample_.geometry(), std::nullopt);
    PullForecast<T> of_noise(noise, search_many_clusters(noise, k, 0, random), random);
    PullForecast<T> of_sample(sample_, seeds_, random);
    for (; rung < ladder.size; ++rung) {
      const double by_chance = of_noise.confident(ladder.step(rung));
      if (by_chance > few && !stands_out(of_sample.confident(ladder.step(rung)), by_chance)) break;
    }
    return rung;
  }

  bool collapses(const MembershipStep<T>& step, const Prototypes<T>& prototypes, Index rung) {
    const double limit = rung == 0 ? merged_overlap : distinct_overlap;
    return largest_overlap(sample_, step, prototypes) > limit ||
           find_occupancy(sample_, prototypes).has_empty_cluster();
  }

  BlockScanner<T>& sample_;
  FitContext<T>& context_;
  const Matrix<T>& seeds_;
  StartSearch<T> search_;
  bool many_;
};

}  // namespace soft_clustering::detail
