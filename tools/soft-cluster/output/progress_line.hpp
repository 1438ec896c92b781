// One line on standard error that shows how a fit is going, if that is a terminal.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <iostream>

namespace tool {

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) std::cerr << erase;
  }

  void show(std::ptrdiff_t run, std::ptrdiff_t iteration, double objective) {
    if (!is_terminal_ || Clock::now() < next_) return;
    next_ = Clock::now() + interval;
    is_shown_ = true;
    std::cerr << erase << "run " << run + 1 << ", iteration " << iteration << ": " << objective;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto interval = std::chrono::milliseconds(100);
  static constexpr const char* erase = "\r\x1B[K";

  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_shown_ = false;
  Clock::time_point next_ = Clock::now() + interval;
};

}  // namespace tool
