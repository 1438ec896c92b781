// EVCLUS on two groups of points, one point between them and one far away.
#include <iomanip>
#include <iostream>
#include <limits>
#include <soft_clustering/evclus.hpp>

namespace sc = soft_clustering;

int main() {
  const Eigen::MatrixXd X{{0, 0}, {1, 0}, {0, 1}, {1, 1},     {6, 0},
                          {7, 0}, {6, 1}, {7, 1}, {3.5, 0.5}, {3, 30}};
  std::cout << std::fixed << std::setprecision(2);

  sc::EVCLUS ev({.n_clusters = 2,
                 .random_state = 0,
                 .scaling = sc::Scaling::gaussian(6),
                 .focal_sets = sc::FocalSets::simple().with_empty_set()});
  ev.fit(X);
  std::cout << "Masses on {0}, {1}, both and neither:\n"
            << ev.masses() << "\nStress: " << ev.stress() << '\n';

  const sc::CredalPartition<double>& partition = ev.partition();
  for (const sc::Index i : partition.outliers()) std::cout << "Point " << i << " is an outlier\n";
  std::cout << "Point 8 is in cluster 0 with belief " << partition.belief()(8, 0)
            << " and plausibility " << partition.plausibility()(8, 0) << '\n';
  std::cout << "A new point at (6, 0.5) gets " << ev.extend(Eigen::MatrixXd{{6, 0.5}}).masses()
            << '\n';

  // Any function is a dissimilarity. This one does not know every third pair.
  const auto distance = [&](sc::Index i, sc::Index j) {
    return (i + j) % 3 == 0 ? std::numeric_limits<double>::quiet_NaN()
                            : (X.row(i) - X.row(j)).lpNorm<1>();
  };
  sc::EVCLUS partial({.n_clusters = 2, .random_state = 0, .allow_missing = true});
  std::cout << "Labels of the first 8 from some pairs: "
            << partial.fit(sc::pairwise(8, distance)).labels().transpose() << '\n';
}
