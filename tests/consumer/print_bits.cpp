// Prints every bit of both methods' memberships on a table without clear clusters.
#include <cmath>
#include <iostream>
#include <soft_clustering/cmwf_fuzzy_c_means.hpp>
#include <soft_clustering/evclus.hpp>

int main() {
  namespace sc = soft_clustering;
  Eigen::MatrixXd x(300, 5);
  for (sc::Index e = 0; e < x.size(); ++e) x(e) = std::sin(static_cast<double>(e * e));
  std::cout << std::hexfloat << sc::EVCLUS({.random_state = 0}).fit(x).masses() << '\n'
            << sc::CMWFFuzzyCMeans({.random_state = 0}).fit(x).memberships() << '\n';
}
