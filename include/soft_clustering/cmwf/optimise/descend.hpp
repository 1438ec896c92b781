// The alternating loop.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <optional>

#include "soft_clustering/cmwf/optimise/momentum.hpp"
#include "soft_clustering/cmwf/passes/distances.hpp"
#include "soft_clustering/cmwf/passes/update.hpp"
#include "soft_clustering/core/progress.hpp"

namespace soft_clustering::detail {

/// A finished descent.
template <class T>
struct PrototypeRun {
  Prototypes<T> prototypes;                               // in the frame
  double objective = std::numeric_limits<double>::max();  // in the frame, before the last update
  Index n_iter = 0;
  StopReason stop_reason = StopReason::max_iter;
};

struct DescentRules {
  Index max_iter;
  double tol;
  bool extrapolate;
};

/// The given rows of the whole table, in the frame. A missing cell lies on the origin.
template <class T>
Matrix<T> rows_as_centers(const Points<T>& points, const std::vector<Index>& rows) {
  Matrix<T> centers = converted<T>(gather_rows(points.source(), points.range(), rows));
  for (Index f = 0; points.masked() && f < centers.cols(); ++f) {
    for (T& value : centers.col(f)) {
      if (is_nan(value)) value = points.frame().origin[f];
    }
  }
  return points.frame().enter(centers);
}

/// Moves each of `spare` onto the point that is then served worst. Returns whether any moved.
template <class T>
bool reseed(BlockScanner<T>& scanner, const std::vector<Index>& spare, Prototypes<T>& prototypes) {
  bool moved = false;
  for (const Index j : spare) {
    const FarthestRow found = find_farthest_row(scanner, prototypes);
    if (found.distance == 0) break;
    prototypes.centers.row(j) = rows_as_centers(scanner.points(), {found.row});
    moved = true;
  }
  return moved;
}

/// Where further iterations would lead.
template <class T>
struct Guess {
  Matrix<T> centers;
  bool is_slight;  // whether all of them together gain less than the tolerance
};

template <class T>
struct LookAhead {
  double cost = 0;       // in iterations
  bool at_once = false;  // otherwise it waits until a run looks like taking longer than that

  /// Takes centres, and their update if that is known. That may show it that it cannot help.
  std::function<std::optional<Guess<T>>(const Matrix<T>& centers, const Matrix<T>* updated)>
      guess{};

  /// Whether falls that go on shrinking like these would still matter after `cost` iterations.
  bool is_worthwhile(double last_fall, double fall, double slight_fall) const {
    return guess && (fall >= last_fall || fall * std::pow(fall / last_fall, cost) > slight_fall);
  }
};

/// What a run may be given besides its rules.
template <class T>
struct DescentAids {
  LookAhead<T> look_ahead{};
  std::optional<PrototypeUpdate<T>> first_update{};  // if the caller has it already

  /// Ends a long run whose result will be of no use. It is asked ever more seldom.
  std::function<bool(const Prototypes<T>&)> is_futile{};
};

/// If the rules extrapolate, it is by momentum until the look-ahead takes over. A guess that raises
/// the objective is taken back.
template <class T>
PrototypeRun<T> descend(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                        Prototypes<T> trial, const DescentRules& rules, Monitor& monitor,
                        DescentAids<T> aids = {}) {
  const Points<T>& points = scanner.points();
  const LookAhead<T>& look_ahead = aids.look_ahead;
  bool looks_ahead = look_ahead.at_once;
  if (rules.extrapolate && looks_ahead && !aids.first_update) {
    trial.centers = look_ahead.guess(trial.centers, nullptr).value().centers;
    scanner.geometry().project(trial.centers);
  }
  PrototypeRun<T> run{trial};
  Momentum momentum;
  bool guessed = false;
  constexpr Index most_chances = 2;  // for the look-ahead to overshoot in a row
  Index chances = most_chances;
  double last_fall = 0;
  Index next_check = 8;  // of futility, which costs about an iteration
  while (run.n_iter < rules.max_iter) {
    PrototypeUpdate<T> update = aids.first_update && run.n_iter == 0
                                    ? std::move(*aids.first_update)
                                    : update_prototypes(scanner, scanner.geometry(), step, trial);
    const double fall = run.objective - update.objective;
    const bool overshot = guessed && (!is_finite(fall) || fall < 0 || !update.idle.empty());
    // An idle centre has no part in the objective, so moving it cannot raise that.
    const bool reseeded = !overshot && reseed(scanner, update.idle, update.prototypes);
    const bool slight = fall <= rules.tol * update.objective;
    // With momentum, a small fall may be only a turning point.
    bool settled = slight && !reseeded && !overshot && !momentum.is_on();
    const bool guesses = rules.extrapolate && !slight && !overshot && !reseeded;
    const Matrix<T> last = std::move(trial.centers);
    trial = overshot ? run.prototypes : update.prototypes;
    if (guessed && !momentum.is_on()) chances = overshot ? chances - 1 : most_chances;
    std::optional<Guess<T>> guess;
    if (guesses && !looks_ahead && run.n_iter > 1) {
      looks_ahead = look_ahead.is_worthwhile(last_fall, fall, rules.tol * update.objective);
    }
    if (guesses) last_fall = fall;
    if (guesses && looks_ahead && chances > 0) {
      guess = look_ahead.guess(last, &trial.centers);
      if (!guess) chances = 0;
    }
    if (!guesses || guess) momentum.stop();
    if (guess) {
      trial.centers = std::move(guess->centers);
      settled = guess->is_slight;
    } else if (guesses && run.n_iter > 0) {
      trial.centers += static_cast<T>(momentum.after(fall)) *
                       (update.prototypes.centers - run.prototypes.centers);
    }
    guessed = guess || momentum.is_on();
    if (guessed) scanner.geometry().project(trial.centers);
    if (!overshot) {
      run.prototypes = std::move(update.prototypes);
      run.objective = update.objective;
    }
    if (!monitor.report(++run.n_iter, points.to_objective(run.objective), points.ranks())) {
      run.stop_reason = StopReason::cancelled;
      break;
    }
    if (settled && rules.tol > 0) {
      run.stop_reason = StopReason::converged;
      break;
    }
    if (run.n_iter == next_check) {
      if (aids.is_futile && aids.is_futile(run.prototypes)) break;
      next_check *= 2;
    }
  }
  return run;
}

}  // namespace soft_clustering::detail
