#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/optimise/contest.hpp"
#include "soft_clustering/cmwf/optimise/descend.hpp"

namespace soft_clustering::detail {

/// Looks ahead for many round clusters. What takes many iterations there is the contest between
/// neighbours, while the pull of all other rows hardly changes. So this iterates with each row's
/// few nearest clusters alone, and holds the rest of the exact update as it was.
template <class T>
class NearbyIteration {
 public:
  NearbyIteration(const BlockScanner<T>& sample, const MembershipStep<T>& step,
                  const Matrix<T>& centers, double tol)
      : rows_(sample),
        contest_(rows_, step, rows_.enter(centers)),
        travellers_(centers.rows(), Traveller(rows_.d)),
        slight_(margin * std::max(tol, least_tol) * contest_.first_objective() / size()) {}

  /// Without `updated`, the other rows have no pull.
  Guess<T> operator()(const Matrix<T>& centers, const Matrix<T>* updated) {
    const Matrix<float> start = rows_.enter(centers);
    if (updated != nullptr) measure_rest(start, rows_.enter(Matrix<T>(*updated - centers)));
    const double gain = settle();
    return {centers + rows_.leave<T>(contest_.centers() - start), gain <= slight_ * size()};
  }

 private:
  /// The iterations end at this share of the run's tolerance, but floats cannot meet just any.
  static constexpr double margin = 0.25, least_tol = 1e-11;

  /// A centre waits while a move would gain less than this share of the mean gain.
  static constexpr double worth_moving = 0.5;

  /// Iterations from one search for new rivals to the next.
  static constexpr Index period = 4;

  /// Weighing each row this often for each cluster takes about as long as ten exact iterations.
  static constexpr double most_visits = 0.4;

  /// Finding that a row needs no weighing costs about this share of weighing it.
  static constexpr double glance = 1.0 / 32;

  /// A greater stiffness than this is mostly the effect of other centres' moves.
  static constexpr float stiffest = 1;

  /// Each centre has its own Nesterov's extrapolation: most settle early, while a few travel on.
  struct Traveller {
    explicit Traveller(Index d) : speed(Vector<float>::Zero(d)), rest(speed) {}

    float inertia() const { return streak / (streak + 3); }

    Vector<float> speed;
    float streak = 0;
    Vector<float> rest;   // the exact move, less that among rivals
    float stiffness = 0;  // how much of a move the rest takes back
    Vector<float> measured_at, measured_rest;
  };

  Index size() const { return std::ssize(travellers_); }

  /// The stiffness is the secant between two exact iterations. Without it a centre that its own
  /// rows hardly hold would swing to and fro.
  void measure_rest(const Matrix<float>& start, const Matrix<float>& exact) {
    for (Index j = 0; j < size(); ++j) contest_.move(j, start.col(j) - contest_.centers().col(j));
    contest_.catch_up(true);
    for (Index j = 0; j < size(); ++j) {
      Traveller& own = travellers_[j];
      own.rest = exact.col(j) - contest_.share(j) * contest_.pull(j);
      if (own.measured_at.size() > 0) {
        const Vector<float> way = start.col(j) - own.measured_at;
        const float length = way.dot(way);
        const float loss = way.dot(own.measured_rest) - way.dot(own.rest);
        if (length > 0) own.stiffness = std::clamp(loss / length, 0.0F, stiffest);
      }
      own.measured_at = start.col(j);
      own.measured_rest = own.rest;
      own.streak = 0;
    }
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
    move /= 1 + own.stiffness;  // or the extrapolation would diverge
    own.speed = own.inertia() * own.speed + move;
    const float along = move.dot(own.speed);
    const double gain = contest_.total(j) * std::max(along, move.dot(move));
    own.streak = along > 0 && gain > least ? own.streak + 1 : 0;
    if (gain <= least) return gain;
    move = own.inertia() * own.speed + move;
    own.rest = -own.stiffness * move + own.rest;
    contest_.move(j, move);
    return gain;
  }

  FloatRows rows_;
  Contest<T> contest_;
  std::vector<Traveller> travellers_;
  double slight_;  // a gain that one centre need not take
};

/// Where it applies: at once if the sample is the whole table, and otherwise only once the run has
/// proved slow, since it copies the table.
template <class T>
LookAhead<T> look_ahead_among_rivals(const BlockScanner<T>& table, const BlockScanner<T>& sample,
                                     const MembershipStep<T>& step, Index k, double tol) {
  constexpr Index usual_iterations = 2;  // from a good start, where clusters are distinct
  // With fewer clusters an exact iteration costs little more, and with fewer columns the rows
  // beyond the rivals pull too much to be held fixed.
  constexpr Index least_clusters = 128, least_columns = 16;
  const Points<T>& points = table.points();
  if (k < least_clusters || points.dims() < least_columns) return {};
  const bool whole = sample.points().rows() == points.range().total;
  const bool at_hand = points.settings().resident && points.ranks().size() == 1;
  if (!has_many_round_clusters(table, k) || !is_plain(table) || !(whole || at_hand)) return {};
  const auto nearby = std::make_shared<std::optional<NearbyIteration<T>>>();
  return {whole ? 0 : usual_iterations, [nearby, &rows = whole ? sample : table, &step, tol](
                                            const Matrix<T>& centers, const Matrix<T>* updated) {
            if (!*nearby) nearby->emplace(rows, step, centers, tol);
            return (**nearby)(centers, updated);
          }};
}

}  // namespace soft_clustering::detail
