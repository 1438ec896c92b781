#pragma once

#include <algorithm>

namespace soft_clustering::detail {

/// The length and the momentum of the sweeps' steps, and when to stop taking them.
class StepControl {
 public:
  double rate() const { return rate_; }

  /// Nesterov's schedule, over the sweeps in a row that lowered the objective.
  double momentum() const { return streak_ / (streak_ + 3); }

  /// Takes in how a sweep went, and returns whether the run has settled.
  bool settled_after(bool improved, bool small_change) {
    if (!improved && streak_ == 0) rate_ /= 2;
    if (improved) rate_ = std::min(1.0, rate_ * recovery);
    streak_ = improved ? streak_ + 1 : 0;
    // One small change may be the turning point of the momentum; two in a row are not.
    const bool calm = small_change && was_small_;
    was_small_ = small_change;
    return calm || rate_ < least_rate;
  }

 private:
  static constexpr double recovery = 1.2;     // slower than the halving, so that the rate settles
  static constexpr double least_rate = 1e-4;  // only rounding makes a step this short fail

  double rate_ = 1, streak_ = 0;
  bool was_small_ = false;
};

}  // namespace soft_clustering::detail
