// Built twice, once with WIDE and wider vectors. One unit frees what the other allocated.
#include <soft_clustering/core/types.hpp>

soft_clustering::Vector<double> ones();

#ifdef WIDE
soft_clustering::Vector<double> ones() {
  return soft_clustering::Vector<double>::Ones(100);
}
#else
int main() {
  return !__builtin_cpu_supports("avx2") || ones().sum() == 100 ? 0 : 1;
}
#endif
