// Built with -ffast-math, from two units that both include the whole library.
#include <bit>
#include <cmath>
#include <cstdio>
#include <soft_clustering/soft_clustering.hpp>

namespace sc = soft_clustering;

sc::Labels evclus_labels(const Eigen::MatrixXd& x);

namespace {

sc::Labels c_means_labels(const Eigen::MatrixXd& x) {
  const auto fcm =
      sc::CMWFFuzzyCMeans({.n_clusters = 2, .random_state = 0}, sc::weights::G1(1.5)).fit(x);
  const double ratio = (x(0) - fcm.centers()(0)) / (x(0) - fcm.centers()(1));
  const double odds = fcm.memberships()(0, 1) / fcm.memberships()(0, 0);
  return std::abs(odds / std::pow(ratio, 4) - 1) < 1e-9 ? fcm.labels() : sc::Labels::Zero(x.rows());
}

bool works(sc::Labels (*cluster)(const Eigen::MatrixXd&)) {
  Eigen::MatrixXd x{{0}, {1}, {2}, {10}, {11}, {12}};
  if (cluster(x) != sc::Labels{{0, 0, 0, 1, 1, 1}}) return false;
  const volatile std::uint64_t nan = 0x7ff8000000000000;
  x(4) = std::bit_cast<double>(std::uint64_t(nan));
  try {
    cluster(x);
  } catch (const std::invalid_argument& error) {
    std::puts(error.what());
    return std::string(error.what()).find("row 4, column 0 is NaN") != std::string::npos;
  }
  return false;
}

}  // namespace

int main() {
  return works(c_means_labels) && works(evclus_labels) ? 0 : 1;
}
