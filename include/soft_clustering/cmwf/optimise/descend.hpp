// The alternating loop.
#pragma once

#include <bit>
#include <cassert>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/optimise/accelerator.hpp"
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

template <class T>
struct DescentRules {
  Index max_iter;
  double tol;

  /// If given, it ends a long run whose result will be of no use. It is asked ever more seldom.
  std::function<bool(const Prototypes<T>&)> is_futile{};
};

/// The given rows of the whole table, in the frame. A missing cell lies on the origin.
template <class T>
Matrix<T> rows_as_centers(const BlockScanner<T>& scanner, const std::vector<Index>& rows) {
  const Points<T>& points = scanner.points();
  Matrix<T> centers = converted<T>(gather_rows(points.source(), points.range(), rows));
  for (Index f = 0; points.masked() && f < centers.cols(); ++f) {
    for (T& value : centers.col(f)) {
      if (is_nan(value)) value = points.frame().origin[f];
    }
  }
  if (points.masked()) scanner.geometry().project(centers);
  return points.frame().enter(centers);
}

/// Moves each of `spare` onto the point that is then served worst. Returns whether any moved.
template <class T>
bool reseed(BlockScanner<T>& scanner, const std::vector<Index>& spare, Prototypes<T>& prototypes) {
  bool moved = false;
  for (const Index j : spare) {
    const FarthestRow found = find_farthest_row(scanner, prototypes);
    if (found.distance == 0) break;
    prototypes.centers.row(j) = rows_as_centers(scanner, {found.row});
    moved = true;
  }
  return moved;
}

/// Updates memberships and prototypes in turn. `update` is the first update, if the caller has it.
template <class T>
PrototypeRun<T> descend(BlockScanner<T>& scanner, const MembershipStep<T>& step,
                        Prototypes<T> start, const DescentRules<T>& rules,
                        Accelerator<T>& accelerator, Monitor& monitor,
                        std::optional<PrototypeUpdate<T>> update = std::nullopt) {
  constexpr Index first_check = 8;  // of futility, which costs about an iteration
  const Points<T>& points = scanner.points();
  PrototypeRun<T> run{std::move(start)};
  for (Advice<T> advice; run.n_iter < rules.max_iter; update.reset()) {
    // While a guess is on trial, `advice` keeps the centres to go back to.
    const bool guessed = advice.guess.has_value();
    if (guessed) {
      assert(advice.guess->size() == run.prototypes.centers.size());
      scanner.geometry().project(*advice.guess);
      run.prototypes.centers.swap(*advice.guess);
    }
    if (!update) update = update_prototypes(scanner, scanner.geometry(), step, run.prototypes);
    const double fall = run.objective - update->objective;
    const bool overshot = guessed && (!is_finite(fall) || fall < 0 || !update->idle.empty());
    const Matrix<T> from = std::move(run.prototypes.centers);
    if (overshot) {
      run.prototypes.centers = std::move(*advice.guess);
    } else {
      run.prototypes = std::move(update->prototypes);
      run.objective = update->objective;
    }
    // An idle centre has no part in the objective, so moving it cannot raise that.
    if (overshot || reseed(scanner, update->idle, run.prototypes)) {
      accelerator.restart();
      advice = {};
    } else {
      advice = accelerator.advise({from, run.prototypes.centers, fall, rules.tol * run.objective});
    }

    if (!monitor.report(++run.n_iter, points.to_objective(run.objective), points.ranks())) {
      run.stop_reason = StopReason::cancelled;
      break;
    }
    if (advice.converged && rules.tol > 0) {
      run.stop_reason = StopReason::converged;
      break;
    }
    const bool checks = run.n_iter >= first_check && std::has_single_bit<std::size_t>(run.n_iter);
    if (checks && rules.is_futile && rules.is_futile(run.prototypes)) break;
  }
  return run;
}

}  // namespace soft_clustering::detail
