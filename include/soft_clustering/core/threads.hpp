#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>

#include "soft_clustering/core/interruption.hpp"
#include "soft_clustering/core/types.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(_OPENMP) && !defined(_WIN32)
#include <pthread.h>
#endif

namespace soft_clustering::detail {

/// Whether Linux says that this process was forked, and has started no other program since.
inline bool was_forked() {
  constexpr int fields_before_flags = 6;  // after the program's name, which may hold spaces
  constexpr unsigned forked_without_exec = 0x40;
  std::string text;
  std::getline(std::ifstream("/proc/self/stat"), text, '\0');
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  for (int f = 0; f < fields_before_flags; ++f) fields >> text;
  unsigned flags = 0;
  fields >> flags;
  return (flags & forked_without_exec) != 0;
}

/// True in the child of a fork, where GCC's OpenMP would wait for ever for its parent's threads.
/// A child that loads this code only after the fork has missed the handler below.
inline bool is_forked_child = was_forked();

#if defined(_OPENMP) && !defined(_WIN32)
/// Set when the program starts, because the parent's threads need not be ours.
[[gnu::used]] inline const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
#endif

/// One of `count` nearly equal parts of the items [0, n).
struct Task {
  Index index;
  Index begin;
  Index end;
  int worker;  // no two running tasks share it
};

/// How many tasks to make of n items that take `cycles` in all. It never depends on the number of
/// threads, so sums taken in task order have the same bits on any number of them.
inline Index task_count(Index n, double cycles) {
  constexpr double least_cycles = 3e4;  // below this, waking a thread costs more than it saves
  constexpr Index most_tasks = 64;      // each has its own sums, which are then added one by one
  Index count = 1;
  while (count < most_tasks && 2 * count <= n &&
         2 * static_cast<double>(count) * least_cycles <= cycles) {
    count *= 2;
  }
  return count;
}

class Threads {
 public:
  /// 0 asks for OpenMP's default.
  explicit Threads([[maybe_unused]] Index requested = 0) {
#ifdef _OPENMP
    constexpr Index most = 1024;  // OpenMP ends the program if it cannot start as many as asked
    size_ = requested > 0 ? static_cast<int>(std::min(requested, most)) : omp_get_max_threads();
#endif
  }

  int size() const { return size_; }

  /// If tasks throw, the caller gets the exception of the first of them.
  void run(Index n, Index count, const std::function<void(const Task&)>& body) const {
    const auto run_task = [&](Index index, int worker) {
      Interruption::poll();
      body({index, part_begin(n, index, count), part_begin(n, index + 1, count), worker});
    };
    if (size_ == 1 || count == 1 || is_forked_child) {
      for (Index index = 0; index < count; ++index) run_task(index, 0);
      return;
    }
#ifdef _OPENMP
    std::exception_ptr error;
    std::atomic<Index> first_failed = count;
    std::atomic<Index> next = 0;
#pragma omp parallel num_threads(size_)
    for (Index index = next++; index < first_failed; index = next++) {
      try {
        run_task(index, omp_get_thread_num());
      } catch (...) {
#pragma omp critical(soft_clustering_error)
        if (index < first_failed) {
          first_failed = index;
          error = std::current_exception();
        }
      }
    }
    if (error) std::rethrow_exception(error);
#endif
  }

  /// Calls body(i) for each i in [0, n).
  template <class Body>
  void for_each(Index n, double cycles_each, const Body& body) const {
    run(n, task_count(n, cycles_each * static_cast<double>(n)), [&](const Task& task) {
      for (Index i = task.begin; i < task.end; ++i) body(i);
    });
  }

 private:
  int size_ = 1;
};

}  // namespace soft_clustering::detail
