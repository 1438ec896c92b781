// What <windows.h> defines.
// NOLINTBEGIN
#define near
#define far
#define pascal
#define small char
#define hyper long long
#define interface struct
#define IN
#define OUT
// NOLINTEND
#include <soft_clustering/soft_clustering.hpp>

soft_clustering::Labels evclus_labels(const Eigen::MatrixXd& x) {
  return soft_clustering::EVCLUS({.n_clusters = 2, .random_state = 0}).fit(x).labels();
}
