#pragma once

#include "soft_clustering/simd/dispatch.hpp"

namespace soft_clustering::detail::simd {

/// A number that stands in for a Pack, so that a kernel's remainder needs no code of its own.
template <class T>
struct OneLane {
  static constexpr int size = 1;
  T value;

  SOFT_CLUSTERING_INLINE OneLane(T x) : value(x) {}
  SOFT_CLUSTERING_INLINE operator T() const { return value; }
  SOFT_CLUSTERING_INLINE static OneLane load(const T* from) { return *from; }
  SOFT_CLUSTERING_INLINE void store(T* to) const { *to = value; }

  SOFT_CLUSTERING_INLINE friend OneLane mul_add(OneLane a, OneLane b, OneLane c) {
    return a.value * b.value + c.value;
  }

  SOFT_CLUSTERING_INLINE friend OneLane if_less(OneLane a, OneLane b, OneLane then,
                                                OneLane otherwise) {
    return a.value < b.value ? then : otherwise;
  }
};

template <class T>
SOFT_CLUSTERING_INLINE OneLane<T> operator*(OneLane<T> a, OneLane<T> b) {
  return a.value * b.value;
}

}  // namespace soft_clustering::detail::simd
