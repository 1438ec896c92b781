#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "soft_clustering/simd/dispatch.hpp"

namespace soft_clustering::detail::simd {

// NOLINTBEGIN(modernize-use-using): GCC drops vector_size from a dependent alias
template <class T, int Bytes>
struct Register {
  typedef T Type __attribute__((vector_size(Bytes)));
  typedef T InMemory __attribute__((vector_size(Bytes), aligned(sizeof(T))));
};
// NOLINTEND(modernize-use-using)

/// The sum of a register's lanes, by halves.
template <class T, int Bytes, int... Lane>
SOFT_CLUSTERING_INLINE T sum_lanes(const typename Register<T, Bytes>::Type& x,
                                   std::integer_sequence<int, Lane...> /*half*/) {
  constexpr int half = sizeof...(Lane);
  if constexpr (half == 1) {
    return x[0] + x[1];
  } else {
    const typename Register<T, Bytes / 2>::Type folded =
        __builtin_shufflevector(x, x, Lane...) + __builtin_shufflevector(x, x, (half + Lane)...);
    return sum_lanes<T, Bytes / 2>(folded, std::make_integer_sequence<int, half / 2>());
  }
}

template <class T, int Bytes>
SOFT_CLUSTERING_INLINE T sum_lanes(const typename Register<T, Bytes>::Type& x) {
  return sum_lanes<T, Bytes>(x, std::make_integer_sequence<int, Bytes / sizeof(T) / 2>());
}

/// The sums of neighbouring lanes: those of a, and then those of b.
template <class Native, int... Lane>
SOFT_CLUSTERING_INLINE void sum_pairs(const Native& a, const Native& b, Native& out,
                                      std::integer_sequence<int, Lane...> /*lanes*/) {
  out = __builtin_shufflevector(a, b, (2 * Lane)...) +
        __builtin_shufflevector(a, b, (2 * Lane + 1)...);
}

/// The sum of each of four registers, in fewer steps than one at a time.
template <class T, int Bytes>
SOFT_CLUSTERING_INLINE void sum_four(const typename Register<T, Bytes>::Type* x, T* sums) {
  constexpr int size = Bytes / sizeof(T);
  constexpr auto lanes = std::make_integer_sequence<int, size>();
  typename Register<T, Bytes>::Type low, high;
  sum_pairs(x[0], x[1], low, lanes);
  sum_pairs(x[2], x[3], high, lanes);
  SOFT_CLUSTERING_UNROLL
  for (int each = size / 2; each > 1; each /= 2) sum_pairs(low, high, low, lanes);
  SOFT_CLUSTERING_UNROLL
  for (int s = 0; s < 4; ++s) sums[s] = s < size ? low[s % size] : high[s % size];
}

/// Keeps a loaded value in its register. GCC would read it from memory again for each use.
template <class Native>
SOFT_CLUSTERING_INLINE void hold([[maybe_unused]] Native& x) {
#if defined(__x86_64__) && !defined(__clang__)
  Native copy = x;  // as an operand, a member or an element would stay in memory
  asm("" : "+v"(copy));
  x = copy;
#endif
}

/// Two vector registers that act as one number. Two, so that a chain of dependent operations
/// keeps the processor busy. Always passed by reference: by value, the calling convention would
/// depend on the instruction set.
template <class T, int Bytes>
struct Pack {
  using Scalar = T;
  using Native = typename Register<T, Bytes>::Type;
  using Bits = Pack<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>, Bytes>;
  static constexpr int half = Bytes / sizeof(T);
  static constexpr int size = 2 * half;

  Native lo, hi;

  Pack() = default;
  SOFT_CLUSTERING_INLINE Pack(const Native& low, const Native& high) : lo(low), hi(high) {}
  SOFT_CLUSTERING_INLINE Pack(T value) : Pack(value, std::make_integer_sequence<int, half>()) {}

  SOFT_CLUSTERING_INLINE static Pack load(const T* from) {
    using InMemory = typename Register<T, Bytes>::InMemory;
    Pack loaded;
    loaded.lo = *reinterpret_cast<const InMemory*>(from);
    loaded.hi = *reinterpret_cast<const InMemory*>(from + half);
    return loaded;
  }

  /// Doubles times a factor, then rounded to T.
  SOFT_CLUSTERING_INLINE static Pack load_scaled(const double* from, double factor) {
    using Doubles = Pack<double, Bytes>;
    if constexpr (std::is_same_v<T, double>) {
      return load(from) * factor;
    } else {
      constexpr auto lanes = std::make_integer_sequence<int, half>();
      Pack loaded;
      narrow(Doubles::load(from) * factor, loaded.lo, lanes);
      narrow(Doubles::load(from + half) * factor, loaded.hi, lanes);
      return loaded;
    }
  }

  SOFT_CLUSTERING_INLINE void store(T* to) const {
    using InMemory = typename Register<T, Bytes>::InMemory;
    *reinterpret_cast<InMemory*>(to) = lo;
    *reinterpret_cast<InMemory*>(to + half) = hi;
  }

  SOFT_CLUSTERING_INLINE Bits bits() const {
    return {(typename Bits::Native)lo, (typename Bits::Native)hi};
  }

  SOFT_CLUSTERING_INLINE static Pack from_bits(const Bits& bits) {
    return {(Native)bits.lo, (Native)bits.hi};
  }

  SOFT_CLUSTERING_INLINE T sum() const { return sum_lanes<T, Bytes>(lo + hi); }

#define SOFT_CLUSTERING_OPERATOR(op)                                             \
  SOFT_CLUSTERING_INLINE friend Pack operator op(const Pack& a, const Pack& b) { \
    return {a.lo op b.lo, a.hi op b.hi};                                         \
  }
  SOFT_CLUSTERING_OPERATOR(+)
  SOFT_CLUSTERING_OPERATOR(-)
  SOFT_CLUSTERING_OPERATOR(*)
  SOFT_CLUSTERING_OPERATOR(/)
  SOFT_CLUSTERING_OPERATOR(&)
  SOFT_CLUSTERING_OPERATOR(|)
#undef SOFT_CLUSTERING_OPERATOR

  SOFT_CLUSTERING_INLINE Pack operator<<(int count) const { return {lo << count, hi << count}; }
  SOFT_CLUSTERING_INLINE Pack operator>>(int count) const { return {lo >> count, hi >> count}; }

  /// a * b + c, as one expression so that Clang fuses it too.
  SOFT_CLUSTERING_INLINE friend Pack mul_add(const Pack& a, const Pack& b, const Pack& c) {
    return {a.lo * b.lo + c.lo, a.hi * b.hi + c.hi};
  }

  SOFT_CLUSTERING_INLINE friend Pack if_less(const Pack& a, const Pack& b, const Pack& then,
                                             const Pack& otherwise) {
    return {a.lo < b.lo ? then.lo : otherwise.lo, a.hi < b.hi ? then.hi : otherwise.hi};
  }

  SOFT_CLUSTERING_INLINE friend bool any_less(const Pack& a, const Pack& b) {
    Pack held = b;  // GCC 12 compares lane by lane if a later branch repeats the comparison
    hold(held.lo);
    hold(held.hi);
    return if_less(a, held, 1, 0).bits().sum() != 0;
  }

  /// Like `max`, it gives b where either is NaN.
  SOFT_CLUSTERING_INLINE friend Pack min(const Pack& a, const Pack& b) {
    return if_less(a, b, a, b);
  }
  SOFT_CLUSTERING_INLINE friend Pack max(const Pack& a, const Pack& b) {
    return if_less(b, a, a, b);
  }
  SOFT_CLUSTERING_INLINE friend Pack abs(const Pack& a) {
    return from_bits(a.bits() & (~typename Bits::Scalar(0) >> 1));
  }

 private:
  template <int... Lane>
  SOFT_CLUSTERING_INLINE static void narrow(const Pack<double, Bytes>& wide, Native& out,
                                            std::integer_sequence<int, Lane...> /*lanes*/) {
    using Half = typename Register<T, Bytes / 2>::Type;
    out = __builtin_shufflevector(__builtin_convertvector(wide.lo, Half),
                                  __builtin_convertvector(wide.hi, Half), Lane...);
  }

  template <int... Lane>
  SOFT_CLUSTERING_INLINE Pack(T value, std::integer_sequence<int, Lane...> /*lanes*/) {
    const Native first{value};
    lo = hi = __builtin_shufflevector(first, first, (Lane * 0)...);
  }
};

}  // namespace soft_clustering::detail::simd
