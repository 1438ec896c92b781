#pragma once

#include <functional>
#include <utility>

namespace soft_clustering::detail {

/// While it lives, the library calls `check` on this thread between any two pieces of its work,
/// also where no observer is called. To stop that work, `check` throws. Python's Ctrl-C uses it.
class Interruption {
 public:
  explicit Interruption(std::function<void()> check)
      : check_(std::move(check)), outer_(std::exchange(innermost(), this)) {}
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { innermost() = outer_; }

  static void poll() {
    if (const Interruption* active = innermost()) active->check_();
  }

 private:
  static const Interruption*& innermost() {
    thread_local const Interruption* active = nullptr;
    return active;
  }

  std::function<void()> check_;
  const Interruption* outer_;
};

}  // namespace soft_clustering::detail
