// Fuzzy c-means on three groups of points, one point with a gap and one far away.
#include <iomanip>
#include <iostream>
#include <limits>
#include <soft_clustering/cmwf_fuzzy_c_means.hpp>
#include <soft_clustering/scan.hpp>

namespace sc = soft_clustering;

int main() {
  const double gap = std::numeric_limits<double>::quiet_NaN();
  const Eigen::MatrixXd X{{0, 0}, {1, 0}, {0, 1}, {6, 0},   {7, 0},  {6, 1},
                          {3, 6}, {4, 6}, {3, 7}, {gap, 6}, {40, 40}};
  std::cout << std::fixed << std::setprecision(2);

  const auto scan = sc::scan_clusters(sc::CMWFFuzzyCMeans({.random_state = 0}), X.topRows(9), 2, 5);
  for (const sc::ScanRow& row : scan.rows) {
    std::cout << "K = " << row.n_clusters << ": silhouette " << row.silhouette << ", Xie-Beni "
              << row.xie_beni.value_or(0) << '\n';
  }

  sc::CMWFFuzzyCMeans fcm({.n_clusters = scan.recommended,
                           .random_state = 0,
                           .noise_distance = 5,
                           .allow_missing = true},
                          sc::weights::G6{0.5});
  Eigen::VectorXd counts = Eigen::VectorXd::Ones(X.rows());
  counts[0] = 4;
  fcm.fit(X, counts);
  std::cout << "Centres:\n"
            << fcm.centers() << "\nLabels: " << fcm.labels().transpose()
            << "\nNoise: " << fcm.noise().transpose()
            << "\nA new point at (3, 0.5): " << fcm.predict_proba(Eigen::MatrixXd{{3, 0.5}})
            << '\n';
}
