// An accelerator for round clusters, where they or the columns are many. What converges slowly
// there is the border between neighbours, while the pull of distant rows hardly changes. So the
// look-ahead freezes that pull, and iterates in float with each row's few nearest centres.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/optimise/accelerator.hpp"
#include "soft_clustering/cmwf/optimise/incremental_sums.hpp"
#include "soft_clustering/cmwf/passes/float_copy.hpp"

namespace soft_clustering::detail {

/// Approximate iterations, which move only the centres that still have something to gain.
template <class T>
class NearbyIteration {
 public:
  NearbyIteration(const BlockScanner<T>& sample, const MembershipStep<T>& step,
                  const Matrix<T>& centers, double tol)
      : rows_(float_copy(sample, column_scales(sample))),
        sums_(rows_, step, rows_.enter(centers)),
        motions_(centers.rows(), Motion(rows_.d)),
        slight_(margin * std::max(tol, least_tol) * sums_.first_objective() / size()) {}

  /// Where iterations from `centers` lead, or nothing if it cannot tell. `updated` is their exact
  /// update; without it, distant rows have no pull.
  std::optional<Advice<T>> operator()(const Matrix<T>& centers, const Matrix<T>* updated) {
    const Matrix<float> start = rows_.enter(centers);
    if (updated != nullptr) {
      const double far_gain = freeze_far_pull(start, rows_.enter(Matrix<T>(*updated - centers)));
      if (far_gain > most_far_gain * sums_.first_objective()) return std::nullopt;
    }
    const double gain = settle();
    return Advice<T>{gain <= slight_ * size(), centers + rows_.leave<T>(sums_.centers() - start)};
  }

 private:
  /// The iterations end at a quarter of the run's tolerance, or at the least that floats can meet.
  static constexpr double margin = 0.25, least_tol = 1e-11;

  /// A centre waits while a move would gain less than this share of the mean gain.
  static constexpr double worth_moving = 0.5;

  /// Iterations from one search for new nearest centres to the next.
  static constexpr Index period = 4;

  /// One guess weighs each row at most 16 + 0.4 K times, which takes as long as some exact
  /// iterations.
  static constexpr double spare_visits = 16, visits_for_cluster = 0.4;

  /// Finding that a row needs no weighing costs about this share of weighing it.
  static constexpr double cost_of_skipping = 1.0 / 32;

  /// It gives up if the frozen pull alone would lower the objective by over 0.1%, as in a collapse.
  static constexpr double most_far_gain = 1e-3;

  /// Each centre has its own Nesterov's extrapolation: most settle early, while a few travel on.
  struct Motion {
    explicit Motion(Index d) : speed(Vector<float>::Zero(d)), far_pull(speed) {}

    float inertia() const { return streak / (streak + 3); }

    Vector<float> speed;
    float streak = 0;
    Vector<float> far_pull;  // the exact move, less the one that nearby rows cause
  };

  Index size() const { return std::ssize(motions_); }

  /// Returns what that pull alone would gain.
  double freeze_far_pull(const Matrix<float>& start, const Matrix<float>& exact) {
    for (Index j = 0; j < size(); ++j) sums_.move(j, start.col(j) - sums_.centers().col(j));
    sums_.catch_up(true);
    double gain = 0;
    for (Index j = 0; j < size(); ++j) {
      Motion& own = motions_[j];
      own.far_pull = exact.col(j) - sums_.share(j) * sums_.pull(j);
      gain += sums_.total(j) * own.far_pull.squaredNorm();
      own.streak = 0;
    }
    return gain;
  }

  /// Returns about what the objective gains.
  double settle() {
    Vector<float> move;
    double least = slight_;
    double taken = 0;
    double visits = 0;
    for (Index done = 0; visits < spare_visits + visits_for_cluster * size(); ++done) {
      double total = 0;
      double largest = 0;
      for (Index j = 0; j < size(); ++j) {
        const double gain = advance(j, least, move);
        total += gain;
        largest = std::max(largest, gain);
        if (gain > least) taken += gain;
      }
      if (largest <= slight_) break;
      least = std::max(slight_, worth_moving * total / size());
      visits += sums_.catch_up(done % period == 0) + cost_of_skipping;
    }
    return taken;
  }

  /// Moves centre j, if that gains more than `least`. Returns the gain.
  double advance(Index j, double least, Vector<float>& move) {
    Motion& own = motions_[j];
    move = sums_.share(j) * sums_.pull(j) + own.far_pull;
    own.speed = own.inertia() * own.speed + move;
    const float along = move.dot(own.speed);
    const double gain = sums_.total(j) * std::max(along, move.dot(move));
    own.streak = along > 0 && gain > least ? own.streak + 1 : 0;
    if (gain <= least) return gain;
    move = own.inertia() * own.speed + move;
    sums_.move(j, move);
    return gain;
  }

  FloatRows rows_;
  IncrementalSums<T> sums_;
  std::vector<Motion> motions_;
  double slight_;  // a gain that one centre need not take
};

/// Uses Momentum until a run looks like taking longer than a guess. From then on it guesses by a
/// NearbyIteration, which takes a copy of the table.
template <class T>
class LookAhead final : public Accelerator<T> {
 public:
  LookAhead(const BlockScanner<T>& table, const MembershipStep<T>& step, Index k, double tol)
      : table_(table),
        step_(step),
        tol_(tol),
        cost_(std::min(most_cost, equal_clusters / static_cast<double>(k))),
        chances_(applies(table, k) ? most_chances : 0) {}

  /// Improves a start that was found on all rows, if even the shortest run costs more than that.
  void hurry(Matrix<T>& centers) {
    constexpr double shortest_run = 3;
    constexpr Index many_columns = 16;  // with fewer, the pull of distant rows may be large
    is_on_ = chances_ > 0 && cost_ <= shortest_run && centers.cols() >= many_columns;
    if (!is_on_) return;
    centers = nearby(centers)(centers, nullptr).value().guess.value();
    table_.geometry().project(centers);
  }

  Advice<T> advise(const Iteration<T>& last) override {
    if (std::exchange(guessed_, false)) chances_ = most_chances;
    if (chances_ == 0 || last.is_slight()) return momentum_.advise(last);
    is_on_ = is_on_ || (++n_falls_ > 2 && will_be_slow(last));
    last_fall_ = last.fall;
    if (!is_on_) return momentum_.advise(last);
    momentum_.restart();
    std::optional<Advice<T>> advice = nearby(last.from)(last.from, &last.to);
    guessed_ = advice.has_value();
    if (!guessed_) chances_ = 0;
    return std::move(advice).value_or(Advice<T>());
  }

  void restart() override {
    if (std::exchange(guessed_, false)) --chances_;
    momentum_.restart();
  }

 private:
  /// A guess takes about as long as one exact iteration with 384 clusters. Where few clusters are
  /// worth it, the columns are many, and it takes about 6 iterations.
  static constexpr double equal_clusters = 384, most_cost = 6;

  /// It ends after so many guesses in a row that overshoot.
  static constexpr Index most_chances = 2;

  static bool applies(const BlockScanner<T>& table, Index k) {
    constexpr double least_cycles = 600;  // for a row; it cannot beat quicker exact iterations
    const Points<T>& points = table.points();
    return k >= n_nearest && table.cycles_for_row(k) >= least_cycles &&
           has_k_means_distances(table) && !points.is_sparse() && points.settings().resident &&
           points.ranks().size() == 1;
  }

  /// Whether falls that go on shrinking like the last two would still matter after `cost_` more.
  bool will_be_slow(const Iteration<T>& last) const {
    return last.fall >= last_fall_ ||
           last.fall * std::pow(last.fall / last_fall_, cost_) > last.slight_fall;
  }

  NearbyIteration<T>& nearby(const Matrix<T>& centers) {
    if (!nearby_) nearby_.emplace(table_, step_, centers, tol_);
    return *nearby_;
  }

  const BlockScanner<T>& table_;
  const MembershipStep<T>& step_;
  double tol_;
  double cost_;  // of a guess, in exact iterations
  Index chances_;
  Momentum<T> momentum_;
  std::optional<NearbyIteration<T>> nearby_;
  bool is_on_ = false, guessed_ = false;
  Index n_falls_ = 0;
  double last_fall_ = 0;
};

}  // namespace soft_clustering::detail
