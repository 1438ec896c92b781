// Giving the GIL up for the library's work, and taking it back for Python's.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <optional>
#include <soft_clustering/core/interruption.hpp>
#include <thread>
#include <utility>

namespace binding {

/// Runs `c_call`, a function of Python's C API that may wait for the GIL. While the interpreter
/// exits, Python before 3.14 ends such a daemon thread by unwinding its stack, which aborts in C++.
/// So the thread sleeps here until the process ends, as it does in later versions.
void unless_exiting(const auto& c_call) {
  struct Sleeper {
    bool has_returned = false;
    ~Sleeper() {
      while (!has_returned) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } sleeper;
  c_call();
  sleeper.has_returned = true;
}

/// Returns function(arguments...), in which Python may hand the GIL to other threads. Needs the
/// GIL.
nanobind::object call(nanobind::handle function, const auto&... arguments) {
  const nanobind::tuple packed = nanobind::make_tuple(arguments...);
  PyObject* result = nullptr;
  unless_exiting([&] { result = PyObject_Call(function.ptr(), packed.ptr(), nullptr); });
  if (result == nullptr) throw nanobind::python_error();
  return nanobind::steal(result);
}

/// This thread's state while it has given the GIL up, and otherwise null.
inline thread_local PyThreadState* released_thread = nullptr;

inline void release_gil() {
  released_thread = PyEval_SaveThread();
}

inline void take_gil() {
  unless_exiting([] { PyEval_RestoreThread(std::exchange(released_thread, nullptr)); });
}

/// Holds the GIL while it lives.
class WithGil {
 public:
  WithGil() {
    if (released_thread != nullptr) {
      take_gil();
    } else {
      on_other_thread_.emplace();
    }
  }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() {
    if (!on_other_thread_) release_gil();
  }

 private:
  std::optional<nanobind::gil_scoped_acquire> on_other_thread_;  // or on one that has it already
};

/// Returns work(), which runs without the GIL, and is stopped by Ctrl-C.
auto without_gil(const auto& work) {
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds pause{100};  // taking the GIL can cost 5 ms
  const soft_clustering::detail::Interruption on_signal([next = Clock::now() + pause]() mutable {
    if (Clock::now() < next) return;
    const WithGil gil;
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    next = Clock::now() + pause;
  });
  struct Released {
    Released() { release_gil(); }
    ~Released() { take_gil(); }
  } const released;
  return work();
}

}  // namespace binding
