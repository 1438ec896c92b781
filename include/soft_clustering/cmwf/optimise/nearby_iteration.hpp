#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/optimise/contest.hpp"
#include "soft_clustering/cmwf/optimise/descend.hpp"
#include "soft_clustering/cmwf/passes/float_copy.hpp"

namespace soft_clustering::detail {

/// Looks ahead for many round clusters. What takes many iterations there is the contest between
/// neighbours, while the pull of all other rows hardly changes. So this iterates with each row's
/// few nearest clusters alone, and holds the rest of the exact update as it was.
template <class T>
class NearbyIteration {
 public:
  NearbyIteration(const BlockScanner<T>& sample, const MembershipStep<T>& step,
                  const Matrix<T>& centers, double tol)
      : rows_(float_copy(sample)),
        contest_(rows_, step, rows_.enter(centers)),
        travellers_(centers.rows(), Traveller(rows_.d)),
        slight_(margin * std::max(tol, least_tol) * contest_.first_objective() / size()) {}

  /// Without `updated`, the other rows have no pull.
  std::optional<Guess<T>> operator()(const Matrix<T>& centers, const Matrix<T>* updated) {
    const Matrix<float> start = rows_.enter(centers);
    if (updated != nullptr) {
      const double rest = measure_rest(start, rows_.enter(Matrix<T>(*updated - centers)));
      if (rest > most_rest * contest_.first_objective()) return std::nullopt;
    }
    const double gain = settle();
    return Guess<T>{centers + rows_.leave<T>(contest_.centers() - start), gain <= slight_ * size()};
  }

 private:
  /// The iterations end at this share of the run's tolerance, but floats cannot meet just any.
  static constexpr double margin = 0.25, least_tol = 1e-11;

  /// A centre waits while a move would gain less than this share of the mean gain.
  static constexpr double worth_moving = 0.5;

  /// Iterations from one search for new rivals to the next.
  static constexpr Index period = 4;

  /// Weighing each row this often for each cluster takes as long as some exact iterations.
  static constexpr double most_visits = 0.4;

  /// Finding that a row needs no weighing costs about this share of weighing it.
  static constexpr double glance = 1.0 / 32;

  /// Where the rest alone would gain more of the objective, as in a collapse, it cannot be held.
  static constexpr double most_rest = 1e-3;

  /// Each centre has its own Nesterov's extrapolation: most settle early, while a few travel on.
  struct Traveller {
    explicit Traveller(Index d) : speed(Vector<float>::Zero(d)), rest(speed) {}

    float inertia() const { return streak / (streak + 3); }

    Vector<float> speed;
    float streak = 0;
    Vector<float> rest;  // the exact move, less that among rivals
  };

  Index size() const { return std::ssize(travellers_); }

  /// Returns what it would gain.
  double measure_rest(const Matrix<float>& start, const Matrix<float>& exact) {
    for (Index j = 0; j < size(); ++j) contest_.move(j, start.col(j) - contest_.centers().col(j));
    contest_.catch_up(true);
    double gain = 0;
    for (Index j = 0; j < size(); ++j) {
      Traveller& own = travellers_[j];
      own.rest = exact.col(j) - contest_.share(j) * contest_.pull(j);
      gain += contest_.total(j) * own.rest.squaredNorm();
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
    for (Index done = 0; visits < most_visits * size(); ++done) {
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
      visits += contest_.catch_up(done % period == 0) + glance;
    }
    return taken;
  }

  /// Moves centre j, if that gains more than `least`. Returns the gain.
  double advance(Index j, double least, Vector<float>& move) {
    Traveller& own = travellers_[j];
    move = contest_.share(j) * contest_.pull(j) + own.rest;
    own.speed = own.inertia() * own.speed + move;
    const float along = move.dot(own.speed);
    const double gain = contest_.total(j) * std::max(along, move.dot(move));
    own.streak = along > 0 && gain > least ? own.streak + 1 : 0;
    if (gain <= least) return gain;
    move = own.inertia() * own.speed + move;
    contest_.move(j, move);
    return gain;
  }

  FloatRows rows_;
  Contest<T> contest_;
  std::vector<Traveller> travellers_;
  double slight_;  // a gain that one centre need not take
};

/// Where it applies. `rows` are all of the table's, and it copies them when it starts.
template <class T>
LookAhead<T> look_ahead_among_rivals(const BlockScanner<T>& rows, bool is_sample,
                                     const MembershipStep<T>& step, Index k, double tol) {
  // It takes about as long as one exact iteration with this many clusters.
  constexpr double equal_clusters = 384;
  // From a start that was found on the same rows, a run takes at least so many iterations.
  constexpr double fewest_iterations = 3;
  // With fewer columns the rest may be large, so it has to be measured first.
  constexpr Index many_columns = 16;
  // It can never catch up with exact iterations that take fewer cycles for a row.
  constexpr double least_cycles = 600;
  const Points<T>& points = rows.points();
  const bool at_hand = points.settings().resident && points.ranks().size() == 1;
  if (!has_many_round_clusters(rows, k) || !is_plain(rows) || !at_hand) return {};
  if (rows.cycles_for_row(k) < least_cycles) return {};
  const double cost = equal_clusters / static_cast<double>(k);
  const auto nearby = std::make_shared<std::optional<NearbyIteration<T>>>();
  return {cost, is_sample && points.dims() >= many_columns && cost <= fewest_iterations,
          [nearby, &rows, &step, tol](const Matrix<T>& centers, const Matrix<T>* updated) {
            if (!*nearby) nearby->emplace(rows, step, centers, tol);
            return (**nearby)(centers, updated);
          }};
}

}  // namespace soft_clustering::detail
