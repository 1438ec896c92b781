// The default weight: as soft as keeps the clusters, and no crisper than noise allows.
#include "soft_clustering/any_fuzzy_c_means.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "soft_clustering/scan.hpp"
#include "support/helpers.hpp"

TEST_CASE("the pull on hard centres matches its definition", "[cmwf]") {
  using namespace sc::detail;
  Random random(0);
  const MatrixXd centers{{0, 0}, {4, 0}, {0, 5}};
  const MatrixXd x = datasets::blobs(centers, {200, 30, 70}, 1, random).x;
  const VectorXd row_weights = datasets::normal(300, 1, random).cwiseAbs();
  const sc::weights::G1 weight;
  const MatrixXd u = oracle::c_means_iteration(weight, x, row_weights, centers, 0).memberships;
  const MatrixXd g = row_weights.asDiagonal() * u.cwiseAbs2();
  const sc::Labels nearest = row_argmax(u);
  Eigen::Array3d given = Eigen::Array3d::Zero();
  for (Index i = 0; i < 300; ++i) given[nearest[i]] += g.row(i).sum();

  const StridedSource<double> source(x);
  const Points<double> points(source, row_weights, {false, true, Threads()});
  const auto euclidean = share_geometry<double>(sc::geometry::Euclidean());
  BlockScanner<double> scanner(points, *euclidean, std::nullopt);
  at_every_vector_size([&] {
    const Pull pull =
        measure_pull(scanner, make_step<double>(weight), {points.frame().enter(centers)});
    CHECK(pull.foreign == Approx(1 - g.rowwise().maxCoeff().sum() / g.sum()));
    CHECK(pull.lopsided == Approx(1 - (given / g.colwise().sum().transpose().array()).minCoeff()));
  });
}

TEST_CASE("clusters of uneven size are kept", "[cmwf]") {
  const auto [sizes, d, apart] = GENERATE(table<std::vector<Index>, Index, double>(
      {{{600, 300, 100}, 10, 6}, {{900, 100}, 20, 6}, {{980, 20}, 2, 10}, {{19000, 1000}, 50, 8}}));
  const std::string weight = GENERATE("g1", "g6", "g7");
  const int seed = GENERATE(range(0, 3));
  CAPTURE(sizes, d, weight, seed);
  const Index k = std::ssize(sizes);
  Random random(seed);
  const Dataset data =
      datasets::blobs(MatrixXd::Identity(k, d) * apart / std::sqrt(2), sizes, 1, random);
  const auto fcm =
      sc::make_fuzzy_c_means({.n_clusters = k, .random_state = seed}, {.weight = weight})
          .fit(data.x);
  CHECK(sc::adjusted_rand_index(fcm.labels(), data.labels) > 0.95);
  CHECK_FALSE(fcm.collapsed());
}

TEST_CASE("under the adaptive weight too, a row of weight 3 counts as three rows", "[cmwf]") {
  const auto [n, d, k, apart] = GENERATE(table<Index, Index, Index, double>(
      {{60, 200, 3, 0}, {60, 200, 3, 12}, {200, 30, 4, 5}, {300, 8, 5, 4}, {300, 2, 3, 4}}));
  const int seed = GENERATE(range(0, 3));
  CAPTURE(n, d, apart, seed);
  const MatrixXd x = datasets::blobs(n, d, k, seed, apart).x;
  Random random(seed);
  VectorXd counts(n);
  std::vector<Index> repeated;
  for (Index i = 0; i < n; ++i) {
    const Index count = random.below(7);
    counts[i] = static_cast<double>(count);
    repeated.insert(repeated.end(), count, i);
  }
  const sc::CMWFOptions options{
      .n_clusters = k, .tol = 1e-12, .random_state = seed, .order = sc::ClusterOrder::centers};
  const auto weighted = sc::CMWFFuzzyCMeans(options).fit(x, counts);
  const auto plain = sc::CMWFFuzzyCMeans(options).fit(sc::detail::take_rows(x, repeated));
  CHECK(weighted.weight().m() == plain.weight().m());
  CHECK(weighted.objective() == Approx(plain.objective()).epsilon(1e-8));
}

TEST_CASE("weak clusters that merge where noise does get a crisper weight", "[cmwf]") {
  const Dataset data = datasets::blobs(100, 10, 10, 0, 4.2);
  const auto fcm = sc::CMWFFuzzyCMeans({.n_clusters = 10, .random_state = 0}).fit(data.x);
  CHECK_FALSE(fcm.collapsed());
  CHECK(sc::adjusted_rand_index(fcm.labels(), data.labels) > 0.7);
}

TEST_CASE("noise with more columns than rows is left collapsed", "[cmwf]") {
  Random random(0);
  const MatrixXd x = datasets::normal(GENERATE(40, 120, 240), 1000, random);
  CHECK(sc::CMWFFuzzyCMeans({.n_clusters = GENERATE(2, 3), .random_state = 0}).fit(x).collapsed());
}

TEST_CASE("a scan ends with the weight of a plain fit", "[cmwf]") {
  const MatrixXd x = datasets::blobs(600, 24, 3, 0, 8).x;
  const std::string geometry = GENERATE("euclidean", "elliptic");
  auto fcm = sc::make_fuzzy_c_means({.random_state = 0}, {.geometry = geometry});
  const auto scan = sc::scan_clusters(fcm, x, 2, 5);
  REQUIRE(scan.recommended == 3);
  CHECK(scan.best.weight().m() == fcm.fit(x).weight().m());
  CHECK(scan.best.centers() == fcm.centers());
}
