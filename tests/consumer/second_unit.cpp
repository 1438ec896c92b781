#include <soft_clustering/soft_clustering.hpp>

soft_clustering::Labels evclus_labels(const Eigen::MatrixXd& x) {
  return soft_clustering::EVCLUS({.n_clusters = 2}).fit(x).labels();
}
