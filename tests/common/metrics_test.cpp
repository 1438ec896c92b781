#include "soft_clustering/soft_clustering.hpp"
#include "support/helpers.hpp"

namespace {

double naive_width(const MatrixXd& d, const sc::Labels& labels, Index i) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(labels.maxCoeff() + 1), counts = sums;
  for (Index j = 0; j < d.rows(); ++j) {
    if (j == i || std::isnan(d(i, j))) continue;
    sums[labels[j]] += d(i, j);
    ++counts[labels[j]];
  }
  Eigen::ArrayXd means = sums / counts;
  const double own = std::exchange(means[labels[i]], infinity);
  return (means.minCoeff() - own) / std::max(means.minCoeff(), own);
}

}  // namespace

TEST_CASE("the adjusted Rand index", "[metrics]") {
  const auto ari = [](const std::vector<double>& a, const std::vector<double>& b) {
    return sc::adjusted_rand_index(column(a).cast<int>(), column(b).cast<int>());
  };
  CHECK(ari({0, 0, 1, 1}, {7, 7, -1, -1}) == 1);
  CHECK(ari({0, 0, 1, 1}, {0, 1, 0, 1}) == Approx(-0.5));
  CHECK(ari({0, 0, 1, 2}, {0, 0, 1, 1}) == Approx(4.0 / 7));
  CHECK(ari({0, 0, 0}, {0, 1, 2}) == 0);
  CHECK(ari({0, 0, 0}, {1, 1, 1}) == 1);
  CHECK_THROWS_WITH(ari({0}, {0, 1}), says("1 and 2"));
}

TEST_CASE("the silhouettes match their definitions", "[metrics]") {
  Random random(0);
  const MatrixXd x = datasets::blobs(150, 3, 3, 0, 3).x;
  const MatrixXd u = sc::CMWFFuzzyCMeans({.random_state = 0}).fit(x).memberships();
  const sc::Labels labels = sc::detail::row_argmax(u);
  const bool gaps = GENERATE(false, true);
  const MatrixXd d = with_unknown_pairs(datasets::distances(x, x), gaps ? 0.3 : 0, random);
  VectorXd widths(150), margins(150);
  for (Index i = 0; i < 150; ++i) {
    widths[i] = naive_width(d, labels, i);
    margins[i] = 2 * u.row(i).maxCoeff() + u.row(i).minCoeff() - 1;
  }
  const sc::ValidityOptions how{.metric = gaps ? sc::Metric::precomputed : sc::Metric::euclidean,
                                .allow_missing = gaps};
  CHECK(sc::silhouette(gaps ? d : x, labels, how) == Approx(widths.mean()).epsilon(1e-12));
  CHECK(sc::fuzzy_silhouette(gaps ? d : x, u, how) ==
        Approx(widths.dot(margins) / margins.sum()).epsilon(1e-12));
  CHECK(sc::silhouette(x, sc::Labels::Zero(150)) == 0);
  CHECK_THROWS_WITH(sc::silhouette(x, labels.head(5)), says("5 rows"));
}

TEST_CASE("the indices of 100,000 points need no n x n matrix", "[metrics]") {
  const Dataset data = datasets::blobs(100000, 2, 3);
  const auto fcm = sc::CMWFFuzzyCMeans({.random_state = 0}).fit(data.x);
  const Dataset fewer = datasets::blobs(3000, 2, 3);
  CHECK(sc::silhouette(data.x, fcm.labels()) ==
        Approx(sc::silhouette(fewer.x, fewer.labels)).margin(0.01));
  const MatrixXd gaps =
      datasets::distances(fcm.centers(), fcm.centers()) + 1e9 * MatrixXd::Identity(3, 3);
  CHECK(sc::xie_beni(data.x, fcm.memberships(), fcm.centers()) ==
        Approx(fcm.objective() / 1e5 / std::pow(gaps.minCoeff(), 2)));
}

TEST_CASE("a scan recommends the true K", "[metrics]") {
  const Dataset data = datasets::blobs(200, 4, 4);
  const auto fuzzy = sc::scan_clusters(sc::CMWFFuzzyCMeans({.random_state = 0}), data.x, 2, 6);
  REQUIRE(fuzzy.rows.size() == 5);
  CHECK(fuzzy.recommended == 4);
  CHECK(fuzzy.best.labels() == data.labels);
  CHECK(fuzzy.rows[2].objective == fuzzy.best.objective());
  CHECK(fuzzy.rows[2].xie_beni < fuzzy.rows[3].xie_beni);
  CHECK(sc::scan_clusters(sc::EVCLUS({.random_state = 0}), data.x, 2, 6).recommended == 4);
  CHECK_THROWS_WITH(sc::scan_clusters(sc::EVCLUS(), data.x, 1, 3), says("k_min"));
  CHECK_THROWS_WITH(sc::scan_clusters(sc::EVCLUS(), data.x, 3, 2), says("k_max"));
}

TEST_CASE("a scan prefers a fit that has not collapsed", "[metrics]") {
  const MatrixXd x = column({0, 1, 2, 3, 20, 21, 22, 23});
  const auto make = [](Index k) {
    const MatrixXd start = k == 3 ? column({1, 1, 21}) : column({0, 3, 20, 23});
    return sc::CMWFFuzzyCMeans({.n_clusters = k, .init_centers = start});
  };
  const auto scan = sc::detail::scan_with(make, x, 3, 4, {}, [](const sc::CMWFFuzzyCMeans<>&) {});
  REQUIRE(scan.rows[0].collapsed);
  REQUIRE(scan.rows[0].silhouette > scan.rows[1].silhouette);
  CHECK(scan.recommended == 4);
}

TEST_CASE("a scan uses one weight for all K", "[metrics]") {
  const MatrixXd x = datasets::blobs(300, 40, 3).x;
  const auto scan = sc::scan_clusters(sc::CMWFFuzzyCMeans({.random_state = 0}), x, 2, 5);
  REQUIRE(scan.best.weight().m() < 2);
  for (const sc::ScanRow& row : scan.rows) {
    sc::CMWFFuzzyCMeans alone({.n_clusters = row.n_clusters, .random_state = 0},
                              scan.best.weight());
    CHECK(alone.fit(x).objective() == row.objective);
  }
}
