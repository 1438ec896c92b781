#include "soft_clustering/soft_clustering.hpp"
#include "support/helpers.hpp"

TEST_CASE("a fit of over a hundred clusters converges without sweeps", "[evclus]") {
  constexpr Index k = 110;
  const Dataset data = datasets::blobs(12 * k, 8, k);
  const auto ev = sc::EVCLUS({.n_clusters = k, .random_state = 0}).fit(data.x);
  CHECK(ev.converged());
  CHECK(sc::adjusted_rand_index(ev.labels(), data.labels) > 0.95);
  CHECK(ev.masses().rowwise().sum().isApproxToConstant(1));
}
