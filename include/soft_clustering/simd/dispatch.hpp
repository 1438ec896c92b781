// Runs a kernel at the widest vector size of this processor, whatever flags the caller used.
// A kernel is a struct with a member `template <int Bytes> static run(...)`, and everything that
// it calls is SOFT_CLUSTERING_INLINE: only inlined code takes on the wrapper's instruction set.
#pragma once

#define SOFT_CLUSTERING_INLINE [[gnu::always_inline]] inline
#define SOFT_CLUSTERING_UNROLL _Pragma("GCC unroll 16")

// On Windows, GCC cannot align the stack for vectors of more than 16 bytes.
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#define SOFT_CLUSTERING_WIDE_VECTORS
#endif

// The sanitizer checks define SOFT_CLUSTERING_AVX2_ONLY, which shortens their builds by a third.

namespace soft_clustering::detail::simd {

inline int widest_vector_bytes() {
#ifdef SOFT_CLUSTERING_AVX2_ONLY
  return 32;
#elif defined(SOFT_CLUSTERING_WIDE_VECTORS)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    return 64;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 32;
#endif
  return 16;
}

/// The size in use. The tests lower it to reach the narrower kernels.
inline int& vector_bytes() {
  static int bytes = widest_vector_bytes();
  return bytes;
}

template <class Kernel, class... Args>
[[gnu::noinline]] auto run_baseline(const Args&... args) {
  return Kernel::template run<16>(args...);
}

#ifdef SOFT_CLUSTERING_WIDE_VECTORS
template <class Kernel, class... Args>
[[gnu::noinline, gnu::target("avx2,fma")]] auto run_avx2(const Args&... args) {
  return Kernel::template run<32>(args...);
}

template <class Kernel, class... Args>
#ifdef __clang__
[[clang::min_vector_width(512)]]  // most AVX-512 -march flags would have it split each vector
#endif
[[gnu::noinline,
  gnu::target("avx512f,avx512dq,avx512vl,avx2,fma")]] auto run_avx512(const Args&... args) {
  return Kernel::template run<64>(args...);
}
#endif

#ifdef __x86_64__
/// While it lives, results too small to be normal are 0. Subnormals cost up to 150 cycles each.
class FlushSubnormals {
 public:
  FlushSubnormals() { __builtin_ia32_ldmxcsr(saved_ | flush_to_zero); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { __builtin_ia32_ldmxcsr(saved_); }

 private:
  static constexpr unsigned flush_to_zero = 0x8000;  // the bit of MXCSR

  unsigned saved_ = __builtin_ia32_stmxcsr();
};
#endif

template <class Kernel, class... Args>
auto dispatch_with_subnormals(const Args&... args) {
#ifdef SOFT_CLUSTERING_AVX2_ONLY
  return run_avx2<Kernel>(args...);
#else
#ifdef SOFT_CLUSTERING_WIDE_VECTORS
  if (vector_bytes() == 64) return run_avx512<Kernel>(args...);
  if (vector_bytes() == 32) return run_avx2<Kernel>(args...);
#endif
  return run_baseline<Kernel>(args...);
#endif
}

/// For numbers that have been scaled near 1, where a subnormal is as good as 0.
template <class Kernel, class... Args>
auto dispatch(const Args&... args) {
#ifdef __x86_64__
  const FlushSubnormals flush;
#endif
  return dispatch_with_subnormals<Kernel>(args...);
}

}  // namespace soft_clustering::detail::simd
