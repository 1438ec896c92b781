#pragma once

#include "soft_clustering/simd/dispatch.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail::simd {

/// Memory that the caller needs next. A kernel asks for it a little at a time while it computes,
/// so that the two overlap; all at once, the requests would stall it.
class Prefetch {
 public:
  Prefetch() = default;

  template <class T>
  explicit Prefetch(PanelSpan<T> next)
      : next_(reinterpret_cast<const char*>(next.data)),
        lines_(next.count * next.stride * sizeof(T) / line) {}

  SOFT_CLUSTERING_INLINE void pace(Index steps) {
    each_ = lines_ > 0 ? ceil_div(lines_, steps) : 0;
  }

  SOFT_CLUSTERING_INLINE void step() {
    for (Index count = std::min(each_, lines_); count > 0; --count, --lines_, next_ += line) {
      __builtin_prefetch(next_, 0, 2);
    }
  }

 private:
  static constexpr Index line = 64;

  const char* next_ = nullptr;
  Index lines_ = 0, each_ = 0;
};

}  // namespace soft_clustering::detail::simd
