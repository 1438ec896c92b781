// Finding the centres from which the final run starts, on a sample.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/cmwf/optimise/descend.hpp"
#include "soft_clustering/cmwf/options.hpp"
#include "soft_clustering/cmwf/start/many_clusters.hpp"
#include "soft_clustering/cmwf/weights/ladder.hpp"
#include "soft_clustering/core/seeding.hpp"

namespace soft_clustering::detail {

/// What the stages of one fit share.
template <class T>
struct FitContext {
  const CMWFOptions& options;
  WeightLadder<T> ladder;
  Monitor monitor;
  Random random;
  bool samples_all_rows = false;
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

  /// Greedy k-means++, or for many clusters, good hard centres. Fewer than K rows if the sample has
  /// fewer distinct points.
  Matrix<T> seeds() {
    if (!is_many()) return greedy();
    BlockScanner<T> rows = sample_.in(sample_.geometry());
    if (sample_.has_noise()) {                    // whose rows must not take centres
      constexpr double across_a_cluster = 2 * 2;  // squared, in noise distances
      const Nearest nearest = find_nearest(sample_, {greedy()});
      rows.also_set_aside(
          [&](Index i) { return nearest.distance[i] > across_a_cluster * sample_.noise_cost(); });
    }
    return search_many_clusters(rows, k_, context_.options.n_init, context_.random);
  }

  /// The best of n_init starts, of which `first` is one. Among many clusters it is the only one.
  PrototypeRun<T> best_run(const MembershipStep<T>& step, PrototypeRun<T> first) {
    if (is_many()) return is_plain(sample_) ? first : relocate(step, std::move(first));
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

  Matrix<T> greedy() {
    const Eigen::VectorXd odds = sample_.row_weights();
    return rows_as_centers(sample_.points(),
                           greedy_seeds(entries(odds), k_, costs(), context_.random));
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
      // Among many clusters, a soft weight would rather have a centre in the middle of all.
      if (is_many() &&
          sum(Service(weighted_distances(sample_, moved.prototypes)).first) > sum(now.first)) {
        ++failures;
        continue;
      }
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
