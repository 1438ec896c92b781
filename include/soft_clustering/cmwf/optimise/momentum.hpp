#pragma once

#include <limits>

namespace soft_clustering::detail {

/// Nesterov's extrapolation, from when the objective starts to fall slowly, as it does where two
/// centres share a cluster.
class Momentum {
 public:
  bool is_on() const { return streak_ > 0; }
  void stop() { *this = {}; }

  /// How far beyond this step to look, as a fraction of it.
  double after(double fall) {
    if (is_on() || fall > slow * last_fall_) ++streak_;
    last_fall_ = fall;
    return streak_ / (streak_ + 2);
  }

 private:
  static constexpr double slow = 0.5;  // falls that shrink faster than this need no help

  double streak_ = 0, last_fall_ = std::numeric_limits<double>::max();
};

}  // namespace soft_clustering::detail
