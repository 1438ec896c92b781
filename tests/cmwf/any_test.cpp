// The choice of a weight and a geometry at run time.
#include "soft_clustering/any_fuzzy_c_means.hpp"
#include "soft_clustering/scan.hpp"
#include "support/helpers.hpp"

TEST_CASE("a choice by name gives the bits of the type that it names", "[cmwf]") {
  using namespace sc::weights;
  const MatrixXd x = datasets::blobs(120, 4, 3).x;
  const sc::CMWFOptions options{.random_state = 0};
  const auto same = [&](auto typed, const sc::CMWFChoice& choice) {
    const auto any = sc::make_fuzzy_c_means(options, choice).fit(x);
    CHECK(any.weight().name() == choice.weight);
    CHECK(any.geometry().name() == choice.geometry);
    CHECK(any.adapts_weight() == typed.adapts_weight());
    CHECK(gap(any.memberships(), typed.fit(x).memberships()) == 0);
    CHECK(gap(any.model().predict(x).memberships, typed.memberships()) == 0);
  };
  same(sc::CMWFFuzzyCMeans(options), {});
  same(sc::CMWFFuzzyCMeans(options, G1(1.5)), {.m = 1.5});
  same(sc::CMWFFuzzyCMeans<G4>(options), {.weight = "g4"});
  same(sc::CMWFFuzzyCMeans(options, G6(0.3)), {.weight = "g6", .beta = 0.3});
  same(sc::CMWFFuzzyCMeans(options, sc::geometry::Cosine()), {.geometry = "cosine"});
  same(sc::CMWFFuzzyCMeans(options, sc::geometry::Elliptic()), {.geometry = "elliptic"});

  const auto wrapped = sc::AnyFuzzyCMeans<>(options, sc::AnyWeight(CircleWeight())).fit(x);
  CHECK(wrapped.weight().name() == "custom");
  CHECK(gap(wrapped.memberships(),
            sc::CMWFFuzzyCMeans(options, CircleWeight()).fit(x).memberships()) == 0);
}

TEST_CASE("a weight chosen by name adapts within its family", "[cmwf]") {
  const Dataset data = datasets::blobs(300, 60, 6, 0, 8);
  const auto fcm = sc::make_fuzzy_c_means({.n_clusters = 6, .random_state = 0}).fit(data.x);
  CHECK(fcm.weight().m().value() < 2);
  CHECK_FALSE(fcm.weight().beta());
  CHECK(fcm.labels() == data.labels);
}

TEST_CASE("an unknown name and a stray parameter are refused", "[cmwf]") {
  CHECK_THROWS_WITH(sc::AnyWeight::named("g8"), says("g8") && says("g1, g2, g3, g4, g5, g6, g7"));
  CHECK_THROWS_WITH(sc::AnyWeight::named("g6", 2), says("m belongs to"));
  CHECK_THROWS_WITH(sc::AnyWeight::named("g1", 1), says("greater than 1"));
  CHECK_THROWS_WITH(sc::AnyGeometry::named("gk"), says("euclidean, cosine, correlation, elliptic"));
}

TEST_CASE("a scan finds K in each geometry", "[cmwf]") {
  const std::string geometry(GENERATE(from_range(sc::AnyGeometry::names)));
  CAPTURE(geometry);
  Random random(0);
  const Dataset data =
      datasets::blobs(12 * MatrixXd::Identity(4, 5), std::vector<Index>(4, 60), 1, random);
  const auto fcm = sc::make_fuzzy_c_means({.random_state = 0}, {.geometry = geometry});
  const auto scan = sc::scan_clusters(fcm, data.x, 2, 6);
  CHECK(scan.recommended == 4);
  CHECK(scan.best.labels() == data.labels);
  CHECK(scan.best.geometry().name() == geometry);
  CHECK(scan.rows[2].silhouette == sc::silhouette(data.x, scan.best));
  CHECK(scan.rows[2].xie_beni == sc::xie_beni(data.x, scan.best));
}

TEMPLATE_TEST_CASE("any default fit of an awkward table is sound", "[cmwf]", float, double) {
  const char* wanted = std::getenv("SOFT_CLUSTERING_CASES");
  for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 60); ++seed) {
    Random random(seed);
    const auto sometimes = [&] { return random.uniform() < 0.25; };
    const Index k = random.below(10) == 0 ? 32 + random.below(4) : 1 + random.below(6);
    const Index n = k + random.below(150);
    const Index d = 3 + random.below(random.below(10) == 0 ? 35 : 4);
    MatrixXd x = datasets::normal(n, d, random);
    if (sometimes()) x = x.cwiseQuotient(datasets::normal(n, d, random));  // heavy tails
    if (sometimes())
      x = x.array().round().rowwise() + Eigen::ArrayXd::LinSpaced(d, 0.1, 0.5).transpose();
    if (sometimes()) x.bottomRows(random.below(n)).rowwise() = x.row(0).eval();
    if (sometimes()) x.topRows(std::min(n, 1 + random.below(5))).col(0).array() += 1e4;
    if (sometimes()) x.rightCols(1).setConstant(3.7);
    if (sometimes())
      x *= std::pow(10, (sizeof(TestType) == 8 ? 280 : 25) * (2 * random.uniform() - 1));
    VectorXd weights = datasets::normal(sometimes() ? n : 0, 1, random).cwiseMax(0);
    if (weights.size() > 0) weights[0] = 1;
    const sc::CMWFChoice choice{.weight = std::string(sc::AnyWeight::names[random.below(7)]),
                                .geometry = std::string(sc::AnyGeometry::names[random.below(4)])};
    CAPTURE(seed, n, d, k, choice.weight, choice.geometry);
    const auto fcm =
        sc::make_fuzzy_c_means<TestType>({.n_clusters = k, .random_state = seed}, choice)
            .fit(x, weights);
    REQUIRE(on_simplex(fcm.memberships().template cast<double>(), 1e-4));
    REQUIRE(fcm.centers().allFinite());
    REQUIRE(fcm.objective() >= 0);
    REQUIRE(fcm.predict_proba(x) == fcm.memberships());
    REQUIRE(2 * std::ssize(fcm.set_aside()) <= n);
    REQUIRE(fcm.typicality().minCoeff() >= 0);
    REQUIRE(fcm.typicality().maxCoeff() <= 1);
  }
}
