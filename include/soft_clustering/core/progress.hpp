#pragma once

#include <functional>

#include "soft_clustering/core/collective.hpp"
#include "soft_clustering/core/interruption.hpp"

namespace soft_clustering {

/// Why the run that a fit kept has ended.
enum class StopReason {
  converged,  ///< the objective fell by less than `tol`
  max_iter,   ///< it used up `max_iter` iterations
  cancelled,  ///< by the observer; the fit holds the best state that it had reached
};

/// What an Observer is told.
struct Progress {
  Index run;         ///< counts every descent of a fit from 0, those on a sample included
  Index iteration;   ///< within the run, from 1
  double objective;  ///< or the stress; it never rises within a run
};

/// Called after each iteration, on the thread that called `fit`. Returning false cancels the fit.
using Observer = std::function<bool(const Progress&)>;

namespace detail {

/// Numbers the runs of one fit for its observer, and remembers a cancellation.
class Monitor {
 public:
  explicit Monitor(Observer observer = {}) : observer_(std::move(observer)) {}

  bool cancelled() const { return cancelled_; }

  /// Returns whether to go on. `ranks` are those that make this same call.
  bool report(Index iteration, double objective, const Collective& ranks = Collective::alone()) {
    if (iteration == 1) ++run_;
    jointly(ranks, [&] {
      Interruption::poll();
      if (observer_ && !cancelled_) cancelled_ = !observer_({run_, iteration, objective});
    });
    return !cancelled_;
  }

  /// Runs work that each rank does by itself, then shares any error or cancellation.
  void jointly(const Collective& ranks, const std::function<void()>& work) {
    ranks.together(work);
    cancelled_ = ranks.total(cancelled_ ? 1 : 0) > 0;
  }

 private:
  Observer observer_;
  Index run_ = -1;
  bool cancelled_ = false;
};

}  // namespace detail
}  // namespace soft_clustering
