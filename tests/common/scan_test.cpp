#include <atomic>

#include "soft_clustering/scan/structure.hpp"
#include "soft_clustering/soft_clustering.hpp"
#include "support/helpers.hpp"

namespace {

template <class Check>
void for_both_scans(const Check& check) {
  check(sc::CMWFFuzzyCMeans({.random_state = 0}));
  check(sc::EVCLUS({.random_state = 0}));
}

MatrixXd uniform_noise(Index n, Index d, Random& random) {
  MatrixXd x(n, d);
  for (Index e = 0; e < x.size(); ++e) x(e) = random.uniform();
  return x;
}

/// Clusters of 20 objects, in groups of four that lie far apart.
Dataset groups_of_four(Index n_groups) {
  Random random(0);
  MatrixXd centers(4 * n_groups, 2);
  for (Index k = 0; k < centers.rows(); ++k) {
    const Index group = k / 4, level = k / 2 % 2;
    centers.row(k) << group * 100 + k % 2 * 25, level * 25;
  }
  return datasets::blobs(centers, std::vector<Index>(centers.rows(), 20), 1, random);
}

}  // namespace

TEST_CASE("a scan recommends the true K", "[metrics]") {
  const Dataset data = datasets::blobs(200, 4, 4);
  for_both_scans([&](const auto& prototype) {
    const auto scan = sc::scan_clusters(prototype, data.x, 2, 6);
    REQUIRE(scan.rows.size() == 5);
    CHECK(scan.recommended == 4);
    CHECK(scan.has_structure);
    CHECK_FALSE(scan.at_edge);
    CHECK(scan.best.labels() == data.labels);
    CHECK(scan.rows[2].silhouette == Approx(sc::silhouette(data.x, data.labels)).epsilon(1e-12));
    CHECK(sc::scan_clusters(prototype, data.x, 2, 4).at_edge);
    CHECK(sc::scan_clusters(prototype, data.x, 4, 6).at_edge);
    CHECK_THROWS_WITH(sc::scan_clusters(prototype, data.x, 1, 3), says("k_min"));
    CHECK_THROWS_WITH(sc::scan_clusters(prototype, data.x, 3, 2), says("k_max"));
    CHECK_THROWS_WITH(sc::scan_clusters(prototype, data.x, 2, 201), says("201"));
  });
  const auto fuzzy = sc::scan_clusters(sc::CMWFFuzzyCMeans({.random_state = 0}), data.x, 2, 6);
  CHECK(fuzzy.rows[2].objective == fuzzy.best.objective());
  CHECK(fuzzy.rows[2].xie_beni < fuzzy.rows[3].xie_beni);
}

TEST_CASE("a scan finds no structure in noise", "[metrics]") {
  Random random(0);
  const Index d = GENERATE(2, 20);
  for (const MatrixXd& x : {uniform_noise(100, d, random), datasets::normal(100, d, random)}) {
    for_both_scans([&](const auto& prototype) {
      const auto scan = sc::scan_clusters(prototype, x, {.k_max = 3});
      CHECK_FALSE(scan.has_structure);
      CHECK(scan.rows.size() == 2);
    });
    for (const sc::Metric metric : {sc::Metric::precomputed, sc::Metric::manhattan}) {
      const sc::EVCLUS ev({.metric = metric, .random_state = 0});
      const MatrixXd input = metric == sc::Metric::manhattan ? x : datasets::distances(x, x);
      CHECK_FALSE(sc::scan_clusters(ev, input, 2, 2).has_structure);
    }
  }
}

TEST_CASE("the verdict heeds unequal sizes, and neither units nor unknown pairs", "[metrics]") {
  Random random(0);
  const MatrixXd x = datasets::Mixture(400, 5, 2, 5, 5, 0).data.x;
  const sc::EVCLUS ev(
      {.metric = sc::Metric::precomputed, .random_state = 0, .allow_missing = true});
  for (const double unit : {1e-100, 1.0, 1e100}) {
    CHECK(sc::scan_clusters(sc::CMWFFuzzyCMeans({.random_state = 0}), MatrixXd(unit * x), 2, 2)
              .has_structure);
  }
  const MatrixXd blobs = datasets::blobs(200, 3, 3).x;
  const MatrixXd thin = with_unknown_pairs(datasets::distances(blobs, blobs), 0.7, random);
  const auto scan = sc::scan_clusters(ev, thin, 2, 4);
  CHECK(scan.has_structure);
  CHECK(scan.recommended == 3);
}

TEST_CASE("the signs of clumping match their definitions", "[metrics]") {
  // The centres are 0 and 10. The points 4 and 6 are at depth 1/5, so each counts 3/5.
  std::vector<double> values{4, 6};
  for (int copy = 0; copy < 40; ++copy) values.insert(values.end(), {-0.1, 10.1});
  const MatrixXd x = column(values);
  at_every_vector_size([&] {
    const auto signs = sc::detail::clumping(x, 2);
    CHECK(signs[0] == Approx(-std::log(2 * 16 + 80 * 0.01)));
    CHECK(signs[1] == Approx(-2 * 0.6 / 82));
  });
}

TEST_CASE("far outliers neither choose K nor pass for structure", "[metrics]") {
  Random random(0);
  const Index count = GENERATE(1, 3);
  Dataset data = datasets::blobs(300, 2, 3);
  MatrixXd noise = uniform_noise(300, 2, random);
  data.x.col(0).head(count).array() += 9999;
  noise.col(0).head(count).array() += 9999;
  for_both_scans([&](const auto& prototype) {
    const auto scan = sc::scan_clusters(prototype, data.x, 2, 5);
    CHECK(scan.has_structure);
    CHECK(sc::adjusted_rand_index(scan.best.labels().tail(297), data.labels.tail(297)) == 1);
    CHECK(scan.recommended == 3);
    CHECK_FALSE(sc::scan_clusters(prototype, noise, 2, 3).has_structure);
  });
  // The textbook method has to spend a cluster on them.
  const sc::CMWFFuzzyCMeans textbook({.random_state = 0}, sc::weights::G1{2});
  const auto scan = sc::scan_clusters(textbook, data.x, 2, 5);
  CHECK(scan.rows[0].has_stray_cluster);
  CHECK(scan.recommended == 4);
}

TEST_CASE("one remote value hides no clusters", "[metrics]") {
  MatrixXd x = datasets::blobs(90, 3, 3).x;
  x(0, 0) = GENERATE(1e12, 1e30);
  for_both_scans([&](const auto& prototype) {
    const auto scan = sc::scan_clusters(prototype, x);
    CHECK(scan.recommended == 3);
    CHECK(scan.has_structure);
  });
}

TEST_CASE("a scan without any known pair finds nothing", "[metrics]") {
  MatrixXd d = MatrixXd::Constant(30, 30, std::numeric_limits<double>::quiet_NaN());
  d.diagonal().setZero();
  const sc::EVCLUS ev(
      {.metric = sc::Metric::precomputed, .random_state = 0, .allow_missing = true});
  CHECK_FALSE(sc::scan_clusters(ev, d).has_structure);
}

TEST_CASE("an open range looks past groups of clusters, and fits only the best K", "[metrics]") {
  const Dataset data = groups_of_four(2);
  for_both_scans([&](const auto& prototype) {
    const auto scan = sc::scan_clusters(prototype, data.x, {.k_max = 4});
    CHECK(scan.recommended == 8);
    CHECK_FALSE(scan.at_edge);
    CHECK(scan.rows.back().n_clusters == 50);
    for (const sc::ScanRow& row : scan.rows) {
      CHECK(row.is_fitted == (row.n_clusters == 8));
      CHECK(sc::detail::is_nan(row.silhouette) != row.is_fitted);
      const double entropy = (row.score - (1 - 0.5 / row.n_clusters) * row.agreement) /
                             (3 * std::log(row.separation.value_or(0)));
      const double of_equal_sizes = std::log(row.n_clusters);
      CHECK((entropy > 0 && entropy < of_equal_sizes + 1e-6));
      if (row.n_clusters == 2 || row.is_fitted)
        CHECK(entropy == Approx(of_equal_sizes).epsilon(1e-3));
    }
    CHECK(sc::scan_clusters(prototype, data.x, {.k_max = 4, .k_limit = 8}).at_edge);
    CHECK(sc::scan_clusters(prototype, data.x.topRows(5)).rows.size() == 4);
  });
}

TEST_CASE("a small far group does not hide the clusters of the rest", "[metrics]") {
  Random random(0);
  const MatrixXd centers{{0, 0}, {4, 0}, {0, 4}, {4, 4}, {40, 40}};
  const Dataset data = datasets::blobs(centers, {200, 200, 200, 200, 30}, 1, random);
  for_both_scans(
      [&](const auto& prototype) { CHECK(sc::scan_clusters(prototype, data.x).recommended == 5); });
}

TEST_CASE("rounded and repeated values do not push K up", "[metrics]") {
  Random random(0);
  const MatrixXd answers{{1, 2, 4, 5}, {5, 4, 1, 2}, {2, 5, 5, 1}};
  const MatrixXd survey = datasets::blobs(answers, {200, 200, 200}, GENERATE(0.3, 0.5), random)
                              .x.array()
                              .round()
                              .max(1)
                              .min(5);
  const MatrixXd repeated = datasets::blobs(60, 2, 3).x.replicate(10, 1);
  for_both_scans([&](const auto& prototype) {
    for (const MatrixXd& x : {survey, repeated}) {
      const auto scan = sc::scan_clusters(prototype, x);
      CHECK(scan.recommended == 3);
      CHECK(scan.has_structure);
    }
    CHECK(sc::scan_clusters(prototype, MatrixXd(answers.replicate(50, 1))).recommended == 3);
  });
}

TEST_CASE("coin flips have no structure", "[metrics]") {
  Random random(1);  // the dither draws from 0, and would repeat the flips
  const MatrixXd coins = uniform_noise(1000, 10, random).array().round();
  for_both_scans([&](const auto& prototype) {
    CHECK_FALSE(sc::scan_clusters(prototype, coins).has_structure);
  });
}

TEST_CASE("the scores depend on neither the method nor the threads", "[metrics]") {
  const MatrixXd x = datasets::blobs(150, 3, 3, 0, 4).x;
  const sc::ScanRange range{.k_max = 4, .k_limit = 9};
  const auto one = sc::scan_clusters(sc::EVCLUS({.random_state = 0, .n_threads = 1}), x, range);
  const auto three =
      sc::scan_clusters(sc::CMWFFuzzyCMeans({.random_state = 1, .n_threads = 3}), x, range);
  REQUIRE(one.rows.size() == three.rows.size());
  for (std::size_t r = 0; r < one.rows.size(); ++r) CHECK(one.rows[r].score == three.rows[r].score);
}

TEST_CASE("a scan names a bad cell by its row in the table", "[metrics]") {
  MatrixXd x = datasets::blobs(3000, 2, 3).x;
  x.bottomRows(100).col(1).setConstant(std::numeric_limits<double>::infinity());
  for_both_scans([&](const auto& prototype) {
    CHECK_THROWS_WITH(sc::scan_clusters(prototype, x), says("2900"));
  });
}

TEST_CASE("EVCLUS counts clusters that the silhouette does not", "[metrics]") {
  const Dataset data = datasets::spirals(2000, 2, 0.05);
  const auto scan = sc::scan_clusters(sc::EVCLUS({.random_state = 0}), data.x);
  CHECK(scan.rows[0].silhouette < 0.1);
  CHECK(scan.recommended == 2);
  CHECK(scan.has_structure);
  CHECK(scan.best.labels() == data.labels);
}

TEST_CASE("a scan asks a callable for each pair about once", "[metrics]") {
  const MatrixXd x = datasets::blobs(120, 3, 3).x;
  std::atomic<Index> calls = 0;
  const auto distance = [&](Index i, Index j) {
    ++calls;
    return (x.row(i) - x.row(j)).norm();
  };
  CHECK(sc::scan_clusters(sc::EVCLUS({.random_state = 0}), sc::pairwise(120, distance), 2, 4)
            .recommended == 3);
  CHECK(calls < 1.1 * 120 * 119 / 2);
}

TEST_CASE("a scan judges in the fit's geometry, and takes missing cells", "[metrics]") {
  Random random(0);
  const Dataset data = datasets::blobs(150, 6, 3);
  MatrixXd rays = data.x, stretched = data.x;
  for (Index i = 0; i < 150; ++i) rays.row(i) *= std::pow(1000, random.uniform());
  stretched.col(0) = 1e4 * datasets::normal(150, 1, random);
  const auto scan_in = [](const char* geometry, const MatrixXd& x) {
    const auto fcm = sc::make_fuzzy_c_means({.random_state = 0}, {.geometry = geometry});
    auto scan = sc::scan_clusters(fcm, x, 2, 4);
    CHECK(scan.rows[scan.recommended - 2].silhouette == Approx(sc::silhouette(x, scan.best)));
    return scan;
  };
  const auto by_direction = scan_in("cosine", rays);
  CHECK(by_direction.recommended == 3);
  CHECK(by_direction.has_structure);
  CHECK(scan_in("elliptic", stretched).has_structure);
  CHECK_FALSE(scan_in("euclidean", stretched).has_structure);

  const MatrixXd holed = with_missing_cells(data.x, 0.1, random);
  for_both_scans([&](const auto& prototype) {
    auto options = prototype.options();
    options.allow_missing = true;
    const auto scan = sc::scan_clusters(std::decay_t<decltype(prototype)>(options), holed, 2, 4);
    CHECK(scan.recommended == 3);
    CHECK(scan.has_structure);
    CHECK_THROWS_WITH(sc::scan_clusters(prototype, holed), says("allow_missing"));
  });
}

TEST_CASE("a scan of identical objects finds nothing", "[metrics]") {
  for_both_scans([](const auto& prototype) {
    const auto scan = sc::scan_clusters(prototype, MatrixXd(MatrixXd::Ones(20, 2)));
    CHECK_FALSE(scan.has_structure);
    CHECK(scan.recommended == 2);
    CHECK(scan.rows[0].collapsed);
    CHECK(sc::scan_clusters(prototype, column({0, 1})).rows.size() == 1);
  });
}

TEST_CASE("a cancelled scan keeps the rows that it has", "[metrics]") {
  const auto cancel = [](const sc::Progress&) { return false; };
  const sc::CMWFFuzzyCMeans fcm({.random_state = 0, .observer = cancel});
  const auto scan = sc::scan_clusters(fcm, datasets::blobs(90, 2, 3).x);
  CHECK(scan.rows.size() == 1);
  CHECK(scan.best.stop_reason() == sc::StopReason::cancelled);
}

TEST_CASE("the runners-up score nearly as high, and have not collapsed", "[metrics]") {
  const std::vector<sc::ScanRow> rows{
      {.n_clusters = 2, .score = 0.85, .separation = 1},
      {.n_clusters = 3, .collapsed = true, .score = 2, .separation = 1},
      {.n_clusters = 4, .score = 1, .separation = 1},
      {.n_clusters = 5, .score = 0.5, .separation = 1},
      {.n_clusters = 6, .score = 0.9, .separation = 1}};
  CHECK(sc::detail::runners_up(rows, rows[2]) == std::vector<Index>{6, 2});
}

TEST_CASE("a scan uses one weight for all K", "[metrics]") {
  const MatrixXd x = datasets::blobs(300, 150, 3).x;
  const auto scan = sc::scan_clusters(sc::CMWFFuzzyCMeans({.random_state = 0}), x, 2, 5);
  REQUIRE(scan.best.weight().m() < 2);
  for (const sc::ScanRow& row : scan.rows) {
    sc::CMWFFuzzyCMeans alone({.n_clusters = row.n_clusters, .random_state = 0},
                              scan.best.weight());
    CHECK(alone.fit(x).objective() == row.objective);
  }
}

TEST_CASE("a scan of many rows fits the best K to its end", "[scan]") {
  const MatrixXd x = datasets::blobs(30000, 2, 2, 0, 4).x;
  const sc::CMWFOptions options{.n_clusters = 2, .max_iter = 20, .tol = 0, .random_state = 0};
  const auto scan = sc::scan_clusters(sc::CMWFFuzzyCMeans(options), x, 2, 3);
  const auto alone = sc::CMWFFuzzyCMeans(options).fit(x);
  CHECK(scan.best.n_iter() == 20);
  CHECK(scan.best.centers() == alone.centers());
  CHECK(scan.rows[0].objective == alone.objective());
}
