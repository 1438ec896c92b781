// Ways to start an iteration from better centres than the last one gave.
#pragma once

#include <optional>
#include <utility>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering::detail {

/// One exact iteration.
template <class T>
struct Iteration {
  const Matrix<T>& from;
  const Matrix<T>& to;
  double fall;         // of the objective, since the iteration before
  double slight_fall;  // the run may end after a fall of at most this

  bool is_slight() const { return fall <= slight_fall; }
};

template <class T>
struct Advice {
  bool converged = false;
  std::optional<Matrix<T>> guess{};  // the centres to go on from; the next iteration checks them
};

/// This one makes no guess, which leaves the textbook iteration.
template <class T>
class Accelerator {
 public:
  virtual ~Accelerator() = default;

  virtual Advice<T> advise(const Iteration<T>& last) { return {last.is_slight()}; }

  /// Called in place of `advise` if the guess raised the objective, or a centre was reseeded.
  virtual void restart() {}
};

/// Nesterov's extrapolation, from when the objective starts to fall slowly, as it does where two
/// centres share a cluster.
template <class T>
class Momentum final : public Accelerator<T> {
 public:
  Advice<T> advise(const Iteration<T>& last) override {
    if (last.is_slight()) {
      const bool converged = streak_ == 0;  // under momentum, it may be only a turning point
      restart();
      return {converged};
    }
    if (streak_ > 0 || (last_fall_ && last.fall > slow * *last_fall_)) ++streak_;
    last_fall_ = last.fall;
    const Matrix<T> before = std::exchange(centers_, last.to);
    if (streak_ == 0) return {};
    return {false, last.to + static_cast<T>(streak_ / (streak_ + 2)) * (last.to - before)};
  }

  void restart() override {
    streak_ = 0;
    last_fall_.reset();
  }

 private:
  static constexpr double slow = 0.5;  // falls that shrink faster than this need no help

  double streak_ = 0;
  std::optional<double> last_fall_;
  Matrix<T> centers_;
};

}  // namespace soft_clustering::detail
