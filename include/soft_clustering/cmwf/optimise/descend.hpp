// The alternating loop.
#pragma once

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
  Index after = std::numeric_limits<Index>::max();  // iterations

  /// Takes centres, and their update if that is known. That may show it that it cannot help.
  std::function<std::optional<Guess<T>>(const Matrix<T>& centers, const Matrix<T>* updated)>
      guess{};
};

/// If the rules extrapolate, it is by momentum until `look_ahead` takes over. A guess that raises
/// the objective is taken back. `known` is the update of `trial`, if the caller has it already.
template <class T>
PrototypeRun<T> descend(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                        Prototypes<T> trial, const DescentRules& rules, Monitor& monitor,
                        const LookAhead<T>& look_ahead = {},
                        std::optional<PrototypeUpdate<T>> known = {}) {
  const Points<T>& points = scanner.points();
  if (rules.extrapolate && look_ahead.after == 0 && !known) {
    trial.centers = look_ahead.guess(trial.centers, nullptr).value().centers;
    scanner.geometry().project(trial.centers);
  }
  PrototypeRun<T> run{trial};
  Momentum momentum;
  bool guessed = false;
  constexpr Index most_chances = 2;  // for the look-ahead to overshoot in a row
  Index chances = most_chances;
  while (run.n_iter < rules.max_iter) {
    PrototypeUpdate<T> update = known && run.n_iter == 0
                                    ? std::move(*known)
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
    if (guesses && chances > 0 && run.n_iter >= look_ahead.after) {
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
  }
  return run;
}

}  // namespace soft_clustering::detail
