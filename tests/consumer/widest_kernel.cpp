// Compiled to assembly, which must use whole AVX-512 registers under any -march.
#include <soft_clustering/simd/pack.hpp>

namespace simd = soft_clustering::detail::simd;

struct Square {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(double* x) {
    using V = simd::Pack<double, Bytes>;
    (V::load(x) * V::load(x)).store(x);
  }
};

void square(double* x) {
  simd::dispatch<Square>(x);
}
