#include "soft_clustering/soft_clustering.hpp"
#include "support/helpers.hpp"

namespace {

using namespace sc::weights;
using Weights = std::tuple<G1, G2, G3, G4, G5, G6, G7, CircleWeight>;

MatrixXd six_points() {
  return column({0, 1, 2, 10, 11, 12});
}

sc::CMWFOptions two_clusters() {
  return {.n_clusters = 2, .tol = 1e-14, .random_state = 0};
}

Dataset many_features(std::uint64_t seed = 0) {
  Random random(seed);
  return datasets::blobs(0.45 * datasets::normal(10, 200, random), std::vector<Index>(10, 150), 1,
                         random);
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("an iteration matches the naive one", "[cmwf]", Weights) {
  const auto [weighted, noise, gaps] = GENERATE(table<bool, double, bool>({{false, 0, false},
                                                                           {true, 0, false},
                                                                           {false, 2.5, false},
                                                                           {false, 0, true},
                                                                           {true, 2.5, true}}));
  CAPTURE(weighted, noise, gaps);
  Random random(7);
  const MatrixXd whole = datasets::blobs(45, 5, 3, 0, 3).x;
  const MatrixXd x = with_missing_cells(whole, gaps ? 0.2 : 0, random);
  const MatrixXd start = sc::detail::take_rows(whole, {0, 20, 40}).array() + 0.1;
  const VectorXd weights =
      weighted ? VectorXd(datasets::normal(45, 1, random).cwiseAbs()) : VectorXd::Ones(45);
  const auto first = oracle::c_means_iteration(TestType(), x, weights, start, noise);
  const auto second = oracle::c_means_iteration(TestType(), x, weights, first.centers, noise);

  sc::CMWFOptions options{.max_iter = 1, .init_centers = start, .allow_missing = gaps};
  if (noise > 0) options.noise_distance = noise;
  at_every_vector_size([&, weighted = weighted, noise = noise] {
    const auto fcm = sc::CMWFFuzzyCMeans<TestType>(options).fit(x, weighted ? weights : VectorXd());
    CHECK(gap(fcm.centers(), first.centers) < 1e-9);
    CHECK(fcm.objective() == Approx(second.objective).epsilon(1e-9));
    CHECK(on_simplex(fcm.memberships()));
    MatrixXd u = fcm.memberships();
    if (noise > 0) {
      CHECK(gap(fcm.noise(), second.memberships.col(3)) < 1e-9);
      u.array().colwise() *= 1 - fcm.noise().array();
    }
    CHECK(gap(u, second.memberships.leftCols(3)) < 1e-9);
    CHECK(gap(fcm.predict_proba(x), fcm.memberships()) == 0);
  });
}

TEMPLATE_LIST_TEST_CASE("the objective never rises", "[cmwf]", Weights) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const MatrixXd x = datasets::blobs(200, 1 + random.below(6), 4, seed, 3).x;
    std::vector<double> history;
    const auto record = [&](const sc::Progress& progress) {
      history.push_back(progress.objective);
      return true;
    };
    // Some of these centres start so far out that they lose all their points.
    sc::CMWFFuzzyCMeans<TestType> fcm({.n_clusters = 6,
                                       .max_iter = 60,
                                       .tol = 0,
                                       .init_centers = 10 * datasets::normal(6, x.cols(), random),
                                       .observer = record});
    history.push_back(fcm.fit(x).objective());
    REQUIRE(history.size() == 61);
    for (std::size_t t = 1; t < history.size(); ++t)
      REQUIRE(history[t] <= history[t - 1] * (1 + 1e-11));
  }
}

TEST_CASE("extrapolation finds the plain iteration's optimum, sooner", "[cmwf]") {
  using namespace sc::detail;
  const MatrixXd x = datasets::blobs(3000, 2, 3, GENERATE(0, 1, 2), 6).x;
  const StridedSource<double> source(x);
  const Points<double> points(source, {}, {false, true, Threads()});
  const auto euclidean = share_geometry<double>(sc::geometry::Euclidean());
  BlockScanner<double> scanner(points, *euclidean, std::nullopt);
  const auto run = [&](Accelerator<double>&& accelerator) {
    double last = infinity;
    Monitor monitor([&](const sc::Progress& progress) {
      CHECK(progress.objective <= last * (1 + 1e-13));
      last = progress.objective;
      return true;
    });
    // One centre too many, which makes the plain iteration slow.
    return descend(scanner, make_step<double>(G1()), {rows_as_centers(scanner, {0, 1, 1500, 2999})},
                   {10000, 1e-13}, accelerator, monitor);
  };
  const PrototypeRun<double> plain = run(Accelerator<double>()), fast = run(Momentum<double>());
  CHECK(fast.stop_reason == sc::StopReason::converged);
  CHECK(gap(fast.prototypes.centers, plain.prototypes.centers) < 1e-3);
  CHECK(2 * fast.n_iter < plain.n_iter);
}

TEST_CASE("six points on a line", "[cmwf]") {
  const MatrixXd low = column({0.991839, 1, 0.987761, 0.012239, 0, 0.008161});
  const auto fcm = sc::CMWFFuzzyCMeans(two_clusters()).fit(six_points());
  CHECK(gap(fcm.centers(), column({0.997976, 11.002024})) < 1e-6);
  CHECK(fcm.objective() == Approx(3.959193).epsilon(1e-6));
  CHECK(gap(fcm.memberships().col(0), low) < 1e-6);
  CHECK(sc::partition_coefficient(fcm.memberships()) == Approx(0.986545).margin(1e-6));
  CHECK(sc::partition_entropy(fcm.memberships()) == Approx(0.037807).margin(1e-6));
  CHECK(sc::xie_beni(six_points(), fcm.memberships(), fcm.centers()) ==
        Approx(0.006593).margin(1e-6));

  SECTION("in any unit") {
    const auto [factor, offset] = GENERATE(table<double, double>(
        {{1e-8, 0}, {1e150, 0}, {1e-300, 0}, {1e-310, 0}, {1e300, 0}, {1, 1e9}}));
    const MatrixXd x = six_points().array() * factor + offset;
    CHECK(gap(sc::CMWFFuzzyCMeans(two_clusters()).fit(x).memberships().col(0), low) < 1e-6);
  }
  SECTION("with the objective in the caller's unit") {
    CHECK(1e16 * sc::CMWFFuzzyCMeans(two_clusters()).fit(1e-8 * six_points()).objective() ==
          Approx(fcm.objective()));
  }
  SECTION("nearly crisp") {
    const auto crisp = sc::CMWFFuzzyCMeans(two_clusters(), G1(1.001)).fit(six_points() / 100);
    CHECK(gap(crisp.centers(), column({0.01, 0.11})) < 1e-12);
    CHECK(on_simplex(crisp.memberships()));
  }
  SECTION("with sample weights") {
    const auto weighted =
        sc::CMWFFuzzyCMeans(two_clusters()).fit(six_points(), column({3, 1, 1, 1, 1, 2}));
    const auto repeated =
        sc::CMWFFuzzyCMeans(two_clusters()).fit(column({0, 0, 0, 1, 2, 10, 11, 12, 12}));
    CHECK(gap(weighted.centers(), column({0.589679, 11.256592})) < 1e-6);
    CHECK(weighted.objective() == Approx(repeated.objective()).epsilon(1e-12));
  }
  SECTION("given centres keep their order") {
    sc::CMWFFuzzyCMeans given({.n_clusters = 2, .init_centers = column({9, 3})});
    CHECK(given.fit(six_points()).labels() == sc::Labels{{1, 1, 1, 0, 0, 0}});
  }
}

TEST_CASE("bytes do not wrap around", "[cmwf]") {
  const Eigen::Matrix<std::uint8_t, 6, 1> x{0, 1, 3, 250, 252, 255};
  CHECK(gap(sc::CMWFFuzzyCMeans(two_clusters()).fit(x).centers(), column({1.333311, 252.333274})) <
        1e-6);
}

TEST_CASE("prediction from given centres", "[cmwf]") {
  const sc::CMWFModel<G1> classical{.centers = column({0, 8})};
  CHECK(gap(classical.predict(column({0, 1e300})).memberships, MatrixXd{{1, 0}, {0.5, 0.5}}) == 0);
  CHECK(classical.predict(column({4})).labels[0] == 0);
  const MatrixXd u =
      sc::CMWFModel<G6>{.centers = column({0, 10})}.predict(column({2, 4.5})).memberships;
  CHECK(gap(u.row(0), MatrixXd{{1, 0}}) == 0);
  CHECK(gap(u.row(1), MatrixXd{{0.797030, 0.202970}}) < 1e-6);
  CHECK_THROWS_WITH(classical.predict(MatrixXd::Ones(1, 2)),
                    says("2 columns, but the fit needs 1"));
  CHECK_THROWS_WITH(classical.predict(column({1, missing})), says("row 1, column 0"));
}

TEST_CASE("c-means refuses bad weights, centres and columns", "[cmwf]") {
  sc::CMWFFuzzyCMeans fcm(two_clusters());
  CHECK_THROWS_WITH(fcm.fit(six_points(), column({1, 1})), says("2 sample weights for 6 rows"));
  CHECK_THROWS_WITH(fcm.fit(six_points(), column({1, 1, -1, 1, 1, 1})), says("row 2"));
  CHECK_THROWS_WITH(fcm.fit(six_points(), VectorXd::Zero(6)), says("all sample weights are zero"));
  CHECK_THROWS_WITH(sc::CMWFFuzzyCMeans({.init_centers = column({1, 2})}), says("2 rows"));
  CHECK_THROWS_WITH(sc::CMWFFuzzyCMeans({.init_centers = column({1, 2, missing})}),
                    says("not finite"));
  CHECK_THROWS_WITH(sc::CMWFFuzzyCMeans({.init_centers = MatrixXd::Ones(3, 2)}).fit(six_points()),
                    says("2 columns"));
  CHECK_THROWS_WITH(sc::CMWFFuzzyCMeans({.noise_distance = 0}), says("noise_distance"));
  MatrixXd blank = six_points().replicate(1, 2);
  blank.col(1).setConstant(missing);
  CHECK_THROWS_WITH(sc::CMWFFuzzyCMeans({.allow_missing = true}).fit(blank),
                    says("column 1 has no values"));
}

TEST_CASE("an outlier goes to the noise cluster, and a blank row nowhere", "[cmwf]") {
  sc::CMWFFuzzyCMeans<G6> fcm(
      {.n_clusters = 2, .random_state = 0, .noise_distance = 4, .allow_missing = true});
  fcm.fit(column({0, 1, 2, 10, 11, 12, 1000, missing}));
  CHECK(gap(fcm.centers(), column({1, 11})) < 1e-9);
  CHECK(gap(fcm.noise(), column({0, 0, 0, 0, 0, 0, 1, 0})) == 0);
  CHECK(gap(fcm.memberships().bottomRows(2), MatrixXd{{0, 1}, {0.5, 0.5}}) == 0);
}

TEST_CASE("a noise distance within which no two rows lie still gives a fit", "[cmwf]") {
  sc::CMWFFuzzyCMeans fcm({.n_clusters = 2, .random_state = 0, .noise_distance = 1e-3});
  CHECK(on_simplex(fcm.fit(six_points()).memberships()));
  CHECK((fcm.noise().array() > 0.99).count() == 4);
}

TEST_CASE("a centre that loses all its points is reseeded", "[cmwf]") {
  sc::CMWFFuzzyCMeans<G6> fcm({.n_clusters = 2, .init_centers = column({5, 1000})});
  CHECK(fcm.fit(six_points()).objective() == Approx(4));
  CHECK_FALSE(fcm.collapsed());
}

TEST_CASE("a run does not end on a centre that has just been reseeded", "[cmwf]") {
  // The middle centre loses its two points in the second iteration.
  sc::CMWFFuzzyCMeans fcm({.tol = 1e6, .init_centers = column({-2.1, 0, 2.1})}, G6(0.999));
  CHECK(fcm.fit(column({-1.1, -1.1, -1, 1, 1.1, 1.1})).n_iter() == 3);
}

TEST_CASE("ten pairs in ten dimensions do not collapse", "[cmwf]") {
  MatrixXd x(20, 10);
  x << 0.9 * MatrixXd::Identity(10, 10), 1.1 * MatrixXd::Identity(10, 10);
  const auto fcm =
      sc::CMWFFuzzyCMeans({.n_clusters = 10, .random_state = GENERATE(0, 1, 2)}, G1(2)).fit(x);
  CHECK(fcm.labels().head(10) == fcm.labels().tail(10));
  CHECK(sc::partition_coefficient(fcm.memberships()) == Approx(0.9156).margin(1e-4));
}

TEMPLATE_TEST_CASE("with many features the default weight becomes crisper", "[cmwf]", G1, G6, G7) {
  const Dataset data = many_features(GENERATE(0, 1, 2, 3));
  sc::CMWFFuzzyCMeans<TestType> fcm({.n_clusters = 10, .random_state = 0});
  CHECK(sc::adjusted_rand_index(fcm.fit(data.x).labels(), data.labels) > 0.99);
  CHECK_FALSE(fcm.collapsed());
  CHECK(fcm.weight().value(0.5) > TestType().value(0.5));
  CHECK(fcm.fit(datasets::blobs(200, 2, 10).x).weight().value(0.5) == TestType().value(0.5));
}

TEST_CASE("a collapse that cannot be avoided is reported", "[cmwf]") {
  const MatrixXd x = many_features().x;
  const auto fixed = sc::CMWFFuzzyCMeans({.n_clusters = 10, .random_state = 0}, G1(2)).fit(x);
  CHECK(fixed.collapsed());
  CHECK(fixed.weight().m() == 2);
  CHECK(sc::CMWFFuzzyCMeans<G4>({.n_clusters = 10, .random_state = 0}).fit(x).collapsed());
  const auto crowded = sc::CMWFFuzzyCMeans().fit(column({1, 1, 5, 5, 5}));
  CHECK(crowded.collapsed());
  CHECK(crowded.objective() == 0);
  CHECK(on_simplex(crowded.memberships()));
}

TEST_CASE("rare rows that the sample misses still get their centres", "[cmwf]") {
  MatrixXd x = MatrixXd::Zero(100000, 1);
  x(777) = 5;
  x(70000) = -3;
  CHECK(gap(sc::CMWFFuzzyCMeans({.random_state = 0}).fit(x).centers(), column({0, 5, -3})) == 0);
}

TEST_CASE("the start of a large weighted fit follows the weights", "[cmwf]") {
  const Dataset data = datasets::blobs(30000, 2, 6, 1, 30);
  VectorXd weights = VectorXd::Zero(30000);
  for (const Index first : {5000, 15000, 25000}) weights.segment(first, 2).setConstant(5);
  const auto fcm = sc::CMWFFuzzyCMeans({.random_state = 0}).fit(data.x, weights);
  for (const Index k : {0, 1, 2}) {
    CHECK(gap(fcm.centers().row(k), data.x.middleRows(5000 + 10000 * k, 2).colwise().mean()) <
          0.05);
  }
}

TEST_CASE("a fit in blocks equals the one in memory", "[cmwf]") {
  const MatrixXd x = 1e7 * datasets::blobs(300001, 3, 5, 0, 5).x;
  const sc::CMWFOptions options{.n_clusters = 5, .random_state = 0};
  const auto whole = sc::CMWFFuzzyCMeans(options).fit(x);
  sc::CMWFFuzzyCMeans blocks(options);
  CHECK(gap(blocks.fit_in_blocks(x).centers(), whole.centers()) == 0);
  CHECK(blocks.objective() == Approx(whole.objective()).epsilon(1e-13));
  CHECK_THROWS_WITH(blocks.labels(), says("predict_in_blocks"));
  Index seen = 0;
  blocks.predict_in_blocks(x, [&](Index first, const sc::CMWFPrediction<double>& part) {
    CHECK(first == seen);
    CHECK(part.labels.size() < x.rows());
    CHECK(gap(part.memberships, whole.memberships().middleRows(first, part.labels.size())) == 0);
    seen += part.labels.size();
  });
  CHECK(seen == x.rows());
}

TEST_CASE("clusters can be numbered by their centres", "[cmwf]") {
  const MatrixXd x{{9, 0}, {9, 1}, {0, 5}, {1, 5}, {4, 0}, {4, 1}};
  sc::CMWFOptions options{.random_state = 0, .order = sc::ClusterOrder::centers};
  CHECK(sc::CMWFFuzzyCMeans(options).fit(x).labels() == sc::Labels{{2, 2, 0, 0, 1, 1}});
  options.init_centers = MatrixXd{{4, 0}, {9, 0}, {0, 4}};
  CHECK(sc::CMWFFuzzyCMeans(options).fit(x).labels() == sc::Labels{{2, 2, 0, 0, 1, 1}});
}

TEST_CASE("dissimilarities are not taken for features", "[cmwf]") {
  const std::vector<double> triangle{1, 5, 4};
  const auto by_formula = sc::pairwise(3, [](Index i, Index j) { return j - i; });
  sc::CMWFFuzzyCMeans<G1, float> fcm(two_clusters());
  CHECK_THROWS_WITH(fcm.fit(sc::condensed(triangle)), says("needs rows of features"));
  CHECK_THROWS_WITH(fcm.fit_in_blocks(by_formula), says("needs rows of features"));
  fcm.fit(MatrixXd::Identity(3, 3));
  CHECK_THROWS_WITH(fcm.predict(by_formula), says("needs rows of features"));
  CHECK_THROWS_WITH(fcm.predict_in_blocks(by_formula, {}), says("needs rows of features"));
}

TEST_CASE("a weight that would underflow is refused, and any other is accurate", "[cmwf]") {
  const MatrixXd x = GENERATE(1.0, 1e-5) * datasets::blobs(300, 3, 10).x;
  const sc::CMWFOptions options{
      .n_clusters = 10,
      .max_iter = 3,
      .init_centers = 1.1 * sc::detail::take_rows(x, Random(0).spread_sample(300, 10))};
  const auto in_float = [&](double m) {
    return sc::CMWFFuzzyCMeans<G1, float>(options, G1(m)).fit(x);
  };
  const auto in_double = [&](const auto& weight) {
    return sc::CMWFFuzzyCMeans(options, weight).fit(x);
  };
  CHECK(in_float(25).objective() / in_double(G1(25)).objective() == Approx(1).epsilon(1e-3));
  CHECK_THROWS_WITH(in_float(45), says("too steep for 10 clusters") && says("use double"));
  CHECK(in_double(G1(45)).objective() > 0);
  CHECK_THROWS_WITH(in_double(G1(400)), says("too steep"));
  CHECK_THROWS_WITH(in_double(G7(900)), says("too steep"));
}
