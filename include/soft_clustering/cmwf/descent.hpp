// The alternating loop.
#pragma once

#include <limits>

#include "soft_clustering/cmwf/passes.hpp"
#include "soft_clustering/core/progress.hpp"

namespace soft_clustering::detail {

template <class T>
struct Descent {
  Matrix<T> centers;                                      // in the frame
  double objective = std::numeric_limits<double>::max();  // in the frame, before the last update
  Index n_iter = 0;
  StopReason stop_reason = StopReason::max_iter;
};

/// The given rows of the whole table, in the frame. A missing cell lies on the origin.
template <class T>
Matrix<T> rows_as_centers(const Points<T>& points, const std::vector<Index>& rows) {
  Matrix<T> centers = gather_rows(points.source(), points.range(), rows).template cast<T>();
  for (Index f = 0; points.masked() && f < centers.cols(); ++f) {
    for (T& value : centers.col(f)) {
      if (is_nan(value)) value = points.frame().origin[f];
    }
  }
  return points.frame().enter(centers);
}

/// Moves each of `spare` onto the point that is then served worst. Returns whether any moved.
template <class T>
bool reseed(BlockScanner<T>& scanner, const std::vector<Index>& spare, Matrix<T>& centers) {
  bool moved = false;
  for (const Index j : spare) {
    const Survey found = survey(scanner, centers);
    if (found.farthest == 0) break;
    centers.row(j) = rows_as_centers(scanner.points(), {found.farthest_row});
    moved = true;
  }
  return moved;
}

template <class T>
Descent<T> descend(BlockScanner<T>& scanner, const MembershipStep<T>& step, Matrix<T> centers,
                   Index max_iter, double tol, Monitor& monitor) {
  const Points<T>& points = scanner.points();
  Descent<T> run{std::move(centers)};
  while (run.n_iter < max_iter) {
    CenterUpdate<T> update = update_centers(scanner, step, run.centers);
    // An idle centre has no part in the objective, so moving it cannot raise that.
    const bool reseeded = reseed(scanner, update.idle, update.centers);
    const bool settled =
        tol > 0 && !reseeded && run.objective - update.objective <= tol * update.objective;
    run.centers = std::move(update.centers);
    run.objective = update.objective;
    if (!monitor.report(++run.n_iter, points.to_objective(run.objective), points.ranks())) {
      run.stop_reason = StopReason::cancelled;
      break;
    }
    if (settled) {
      run.stop_reason = StopReason::converged;
      break;
    }
  }
  return run;
}

}  // namespace soft_clustering::detail
