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

/// Nesterov's extrapolation, from when the objective starts to fall slowly, as it does where two
/// centres share a cluster.
class Momentum {
 public:
  bool is_on() const { return streak_ > 0; }
  void stop() { *this = {}; }

  /// How far beyond this step to look, as a fraction of it.
  double after(double fall) {
    if (is_on() || fall > last_fall_ / 2) ++streak_;
    last_fall_ = fall;
    return streak_ / (streak_ + 2);
  }

 private:
  double streak_ = 0, last_fall_ = std::numeric_limits<double>::max();
};

struct DescentRules {
  Index max_iter;
  double tol;
  bool extrapolate;
};

template <class T>
Descent<T> descend(BlockScanner<T>& scanner, const MembershipStep<T>& step, Matrix<T> centers,
                   const DescentRules& rules, Monitor& monitor) {
  const Points<T>& points = scanner.points();
  Descent<T> run{centers};
  Momentum momentum;
  while (run.n_iter < rules.max_iter) {
    CenterUpdate<T> update = update_centers(scanner, step, centers);
    const double fall = run.objective - update.objective;
    const bool overshot = momentum.is_on() && (fall < 0 || !update.idle.empty());
    // An idle centre has no part in the objective, so moving it cannot raise that.
    const bool reseeded = !overshot && reseed(scanner, update.idle, update.centers);
    const bool slight = fall <= rules.tol * update.objective;
    // With momentum, a small fall may be only a turning point.
    const bool settled = rules.tol > 0 && slight && !reseeded && !momentum.is_on();
    centers = overshot ? run.centers : update.centers;
    if (slight || overshot || reseeded) {
      momentum.stop();
    } else if (rules.extrapolate && run.n_iter > 0) {
      centers += static_cast<T>(momentum.after(fall)) * (update.centers - run.centers);
    }
    if (!overshot) {
      run.centers = std::move(update.centers);
      run.objective = update.objective;
    }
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
