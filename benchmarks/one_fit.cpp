// The C++ side of compare.py's part `binding`, which makes the same table and the same fit.
#include <cstdio>

#include "timing.hpp"

namespace benchmarks {

void one_fit(const std::string& method, Index n, Index d, Index k) {
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> x(n, d);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < d; ++j) {
      const Index mixed = (7919 * i + 104729 * j) % 1000003;
      x(i, j) = 2.0 * (i % k >> j & 1) + mixed * mixed % 1000003 / 1000003.0;
    }
  }
  const auto fit = [&] {
    if (method == "EVCLUS") {
      sc::EVCLUS({.n_clusters = k, .random_state = 0}).fit(x);
    } else {
      sc::CMWFFuzzyCMeans({.n_clusters = k, .random_state = 0}).fit(x);
    }
  };
  std::printf("%.9g\n", seconds(fit, 2, 0.3));
}

}  // namespace benchmarks
