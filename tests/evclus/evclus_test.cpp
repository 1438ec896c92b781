#include "support/evclus.hpp"

TEST_CASE("the stress is that of the masses", "[evclus]") {
  const auto scaling =
      GENERATE(sc::Scaling::automatic(), sc::Scaling::max(), sc::Scaling::gaussian(4));
  const auto sets =
      GENERATE(sc::FocalSets::simple(), sc::FocalSets::pairs(), sc::FocalSets::full());
  const MatrixXd x = datasets::blobs(GENERATE(12, 800), 3, 3, 0, 4).x;
  const auto ev = sc::EVCLUS({.random_state = 0, .scaling = scaling, .focal_sets = sets}).fit(x);
  CHECK(ev.stress() ==
        Approx(true_stress(ev, datasets::distances(x, x))).epsilon(1e-9).margin(1e-13));
  CHECK_FALSE(ev.stress_is_estimate());
  CHECK(on_simplex(ev.masses()));
  CHECK(gap(ev.ignorance(), ev.masses().col(3)) == 0);
  MatrixXd shared = MatrixXd::Zero(x.rows(), 3);
  for (Index a = 0; a < ev.masses().cols(); ++a) {
    const sc::FocalSet& set = ev.partition().focal_sets()[a];
    for (const int k : set) shared.col(k) += ev.masses().col(a) / static_cast<double>(set.size());
  }
  CHECK(gap(ev.betp(), shared.array().colwise() / shared.rowwise().sum().array()) < 1e-12);
}

TEST_CASE("every form of the same dissimilarities gives the same masses", "[evclus]") {
  const MatrixXd x = datasets::blobs(GENERATE(100, 900), 2, 3).x;
  const MatrixXd d = datasets::distances(x, x);
  std::vector<double> triangle;
  for (Index i = 0; i < d.rows(); ++i) {
    for (Index j = i + 1; j < d.rows(); ++j) triangle.push_back(d(i, j));
  }
  sc::EVCLUS ev({.random_state = 0});
  const MatrixXd expected = sc::EVCLUS(precomputed()).fit(d).masses();
  CHECK(gap(ev.fit(sc::condensed(triangle)).masses(), expected) == 0);
  CHECK(gap(ev.fit(sc::pairwise(d.rows(), [&](Index i, Index j) { return i < j ? d(i, j) : -1; }))
                .masses(),
            expected) == 0);
  CHECK(gap(ev.fit(x).masses(), expected) < 1e-3);
  triangle.pop_back();
  CHECK_THROWS_WITH(sc::condensed(triangle), says("fits no n"));
}

TEST_CASE("it does not stall", "[evclus]") {
  // An ensemble starts at the answer here. Under a formula, the optimiser has to get there.
  SECTION("on ten exact groups") {
    const auto scaling = GENERATE(sc::Scaling::automatic(), sc::Scaling::max());
    const auto ev = sc::EVCLUS({.n_clusters = 10, .random_state = 0, .scaling = scaling})
                        .fit(sc::pairwise(300, [](Index i, Index j) { return i / 30 != j / 30; }));
    for (Index i = 0; i < 300; ++i) REQUIRE(ev.labels()[i] == i / 30);
    CHECK(ev.stress() < 1e-6);
  }
  SECTION("at size") {
    const Dataset data = datasets::blobs(GENERATE(2000, 5000), 2, 4);
    sc::EVCLUSOptions options{.n_clusters = 4, .random_state = 0};
    CHECK(sc::EVCLUS(options).fit(data.x).labels() == data.labels);
    Random random(0);
    options.init_masses =
        0.9 * random_masses(data.x.rows(), 5, random) + 0.1 * dense({data.labels, 5});
    const auto ev = sc::EVCLUS(options).fit(data.x);
    CHECK(ev.labels() == data.labels);
    CHECK(ev.stress() < 1e-6);
    options.scaling = sc::Scaling::gaussian(8);
    options.init_masses.reset();
    CHECK(sc::EVCLUS(options).fit(data.x).labels() == data.labels);
  }
}

TEST_CASE("a point amid three clusters is the most ignorant", "[evclus]") {
  int by_default = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Dataset data = triangle_of({40, 40, 40}, 0.5, seed);
    const auto is_found = [&](const sc::Scaling& scaling) {
      const auto ev =
          sc::EVCLUS({.random_state = seed, .scaling = scaling}).fit(with_point(data.x, 3, 1.6));
      REQUIRE(ev.labels().head(120) == data.labels);
      return ev.ignorance()[120] == ev.ignorance().maxCoeff();
    };
    REQUIRE(is_found(sc::Scaling::max()));
    by_default += is_found(sc::Scaling::automatic()) ? 1 : 0;
  }
  CHECK(by_default >= 85);
}

TEST_CASE("neither a far outlier nor unequal sizes mislead the default", "[evclus]") {
  const std::uint64_t seed = GENERATE(0, 1, 2, 3, 4);
  const Dataset data = triangle_of({40, 40, 40}, 0.5, seed);
  const MatrixXd x = with_point(data.x, 200, 200);
  CHECK(sc::EVCLUS({.random_state = seed}).fit(x).labels().head(120) == data.labels);
  const auto ev =
      sc::EVCLUS({.random_state = seed, .focal_sets = sc::FocalSets().with_empty_set()}).fit(x);
  CHECK(ev.labels().head(120) == data.labels);
  CHECK(ev.partition().empty_mass()[120] > 0.5);
  CHECK(ev.partition().outliers() == std::vector<Index>{120});

  const Dataset unequal = triangle_of({400, 40, 20}, 0.6, seed);
  CHECK(sc::adjusted_rand_index(sc::EVCLUS({.random_state = seed}).fit(unequal.x).labels(),
                                unequal.labels) > 0.95);
}

TEST_CASE("a thousand features of noise do not mislead the default", "[evclus]") {
  const Dataset data = datasets::blobs(1200, 1000, 5, GENERATE(0, 1), 7);
  const auto ev = sc::EVCLUS({.n_clusters = 5, .random_state = 0}).fit(data.x);
  CHECK(sc::adjusted_rand_index(ev.labels(), data.labels) > 0.95);
}

TEST_CASE("degenerate inputs", "[evclus]") {
  const auto same = sc::EVCLUS({.random_state = 0}).fit(MatrixXd::Ones(GENERATE(5, 900, 6000), 2));
  CHECK(same.ignorance().minCoeff() == 1);
  CHECK(gap(same.memberships(), MatrixXd::Constant(same.labels().size(), 3, 1.0 / 3)) == 0);
  CHECK(same.stress() == 0);
  CHECK(sc::EVCLUS({.n_clusters = 1, .random_state = 0}).fit(column({0, 1, 5})).stress() == 1);

  MatrixXd rare = MatrixXd::Zero(2000, 1);
  rare(1234) = 1;
  CHECK(sc::EVCLUS({.n_clusters = 2, .random_state = 0}).fit(rare).labels().sum() == 1);
}

TEST_CASE("subnormal dissimilarities are refused, not taken for 0", "[evclus]") {
  const MatrixXd x = datasets::blobs(GENERATE(30, 900), 2, 3).x;
  CHECK_THROWS_WITH(sc::EVCLUS().fit(1e-310 * x), says("too small"));
  CHECK_THROWS_WITH(sc::EVCLUS(precomputed()).fit(1e-310 * datasets::distances(x, x)),
                    says("too small"));
}

TEST_CASE("what is not a dissimilarity is refused", "[evclus]") {
  const MatrixXd x = datasets::blobs(70, 2, 3).x;
  const MatrixXd d = datasets::distances(x, x);
  const auto with_cell = [&](double value) {
    MatrixXd changed = d;
    changed(50, 3) = value;
    return changed;
  };
  sc::EVCLUS ev(precomputed());
  CHECK_THROWS_WITH(ev.fit(with_cell(-1)), says("row 50, column 3 is negative"));
  CHECK_THROWS_WITH(ev.fit(with_cell(infinity)), says("row 50, column 3 is infinite"));
  CHECK_THROWS_WITH(ev.fit(with_cell(missing)), says("row 50, column 3 is NaN"));
  CHECK_THROWS_WITH(ev.fit(with_cell(1.01 * d(50, 3))),
                    says("not symmetric") && says("row 50, column 3"));
  CHECK_THROWS_WITH(ev.fit(x), says("must be square") && says("70 x 2"));
  CHECK_THROWS_WITH(ev.fit((-d).array().exp()), says("row 0, column 0") && says("similarity"));
  CHECK_THROWS_WITH(ev.fit(MatrixXd(d.triangularView<Eigen::Lower>())), says("one triangle"));
  CHECK_THROWS_WITH(ev.fit(MatrixXd(d.triangularView<Eigen::Upper>())), says("one triangle"));
  CHECK_NOTHROW(ev.fit(with_cell((1 + 1e-6) * d(50, 3))));
  CHECK_THROWS_WITH(ev.predict(d), says("extend"));
  CHECK_THROWS_WITH(sc::Scaling::gaussian(0), says("d0"));
  CHECK_THROWS_WITH(sc::EVCLUS({.metric = sc::Metric::cosine}).fit(column({1, 2, 0})),
                    says("row 2 is all zeros"));
  CHECK_THROWS_WITH(ev.fit(sc::PairList{4, {{0, 4, 1}}}), says("from 0 to 3"));
  CHECK_THROWS_WITH(ev.fit(sc::PairList{4, {{0, 1, -1}}}), says("negative"));
  CHECK_THROWS_WITH(ev.fit(sc::PairList{4, {{2, 2, 1}}}), says("to itself"));
}

TEST_CASE("too many clusters are refused before their focal sets are listed", "[evclus]") {
  CHECK_THROWS_WITH(sc::EVCLUS({.n_clusters = 1'000'000'000}).fit(column({0, 1})),
                    says("number of objects"));
}

TEST_CASE("an exception from a callable reaches the caller", "[evclus][threads]") {
  const auto d = [](Index i, Index j) {
    return i == 1500 && j == 1501 ? throw std::runtime_error("mine") : j - i;
  };
  CHECK_THROWS_WITH(sc::EVCLUS({.n_threads = 2}).fit(sc::pairwise(2000, d)), "mine");
}

TEST_CASE("the chosen scaling, and any seed, give the same clustering", "[evclus]") {
  const MatrixXd x = datasets::blobs(GENERATE(200, 1000, 12000), 2, 4, 0, 8).x;
  const auto chosen = sc::EVCLUS({.n_clusters = 4, .random_state = 3}).fit(x);
  REQUIRE_FALSE(chosen.scaling() == sc::Scaling::automatic());
  CHECK(gap(sc::EVCLUS({.n_clusters = 4, .random_state = 3, .scaling = chosen.scaling()})
                .fit(x)
                .masses(),
            chosen.masses()) == 0);
  CHECK(sc::EVCLUS({.n_clusters = 4, .random_state = 4, .scaling = chosen.scaling()})
            .fit(x)
            .labels() == chosen.labels());
}

TEST_CASE("restarts differ, and the lowest stress is kept", "[evclus]") {
  Random random(0);
  std::vector<double> first, last;
  sc::EVCLUSOptions options{.n_clusters = 5, .max_iter = 8, .n_init = 4, .random_state = 0};
  options.observer = [&](const sc::Progress& progress) {
    if (progress.iteration == 1) first.push_back(last.emplace_back(progress.objective));
    CHECK(progress.objective <= last[progress.run]);
    last[progress.run] = progress.objective;
    return true;
  };
  const double stress = sc::EVCLUS(options).fit(datasets::normal(80, 4, random)).stress();
  CHECK(std::set(first.begin(), first.end()).size() == 4);
  const auto [lowest, highest] = std::minmax_element(last.begin(), last.end());
  CHECK(*highest > 1.01 * *lowest);
  CHECK(stress == Approx(*lowest).epsilon(1e-4));
  CHECK(stress > 1e-4);
}

TEST_CASE("a warm start keeps its order", "[evclus]") {
  const MatrixXd x = datasets::blobs(90, 2, 3, 0, 3).x;
  const auto cold = sc::EVCLUS({.random_state = 0}).fit(x);
  MatrixXd start = cold.masses();
  start.col(0).swap(start.col(2));
  const auto warm = sc::EVCLUS({.random_state = 0, .init_masses = start}).fit(x);
  CHECK(gap(warm.masses(), start) < 1e-3);
  CHECK(warm.stress() <= cold.stress() * (1 + 1e-6));
  CHECK_THROWS_WITH(sc::EVCLUS({.init_masses = 2 * start}), says("sum to 1"));
  CHECK_THROWS_WITH(sc::EVCLUS({.init_masses = start}).fit(x.topRows(9)), says("90 rows for 9"));
}

TEST_CASE("unknown pairs are left out of the stress", "[evclus]") {
  Random random(0);
  const Dataset data = datasets::blobs(150, 2, 3);
  MatrixXd d = with_unknown_pairs(datasets::distances(data.x, data.x), 0.7, random);
  d.row(149).setConstant(missing);
  d.col(149).setConstant(missing);
  sc::EVCLUSOptions options = precomputed();
  options.allow_missing = true;
  const auto ev = sc::EVCLUS(options).fit(d);
  CHECK(ev.stress() == Approx(true_stress(ev, d)).epsilon(1e-9));
  CHECK(ev.labels().head(149) == data.labels.head(149));
  CHECK(ev.ignorance()[149] == 1);
  d(149, 0) = 1;
  CHECK_THROWS_WITH(sc::EVCLUS(options).fit(d), says("not symmetric"));

  const Dataset wide = datasets::blobs(150, 12, 3, 0, 15);
  CHECK(sc::EVCLUS({.random_state = 0, .allow_missing = true})
            .fit(with_missing_cells(wide.x, 0.1, random))
            .labels() == wide.labels);
}

TEST_CASE("a few unknown pairs leave a dense fit dense, and nearly the same", "[evclus]") {
  const MatrixXd x = datasets::blobs(GENERATE(150, 2100), 2, 3, 0, 6).x;
  MatrixXd d = datasets::distances(x, x);
  sc::EVCLUSOptions options = precomputed();
  options.scaling = GENERATE(sc::Scaling::automatic(), sc::Scaling::gaussian(7));
  options.allow_missing = true;
  const MatrixXd whole = sc::EVCLUS(options).fit(d).masses();
  d.row(0).setConstant(missing);
  d.col(0).setConstant(missing);
  d(5, 100) = d(100, 5) = missing;
  const auto ev = sc::EVCLUS(options).fit(d);
  CHECK_FALSE(ev.stress_is_estimate());
  CHECK(ev.ignorance()[0] == Approx(1));
  CHECK((ev.masses() - whole).bottomRows(x.rows() - 1).cwiseAbs().mean() < 0.005);
  CHECK(ev.stress() == Approx(true_stress(ev, d)).epsilon(1e-9).margin(1e-13));
}

TEST_CASE("extend solves each object's programme", "[evclus]") {
  Random random(1);
  const MatrixXd x = datasets::blobs(100, 2, 3, 0, 5).x;
  const MatrixXd fresh = 4 * datasets::normal(40, 2, random);
  const auto sets = GENERATE(sc::FocalSets::simple(), sc::FocalSets::full());
  const auto ev = sc::EVCLUS({.random_state = 0,
                              .scaling = sc::Scaling::gaussian(6),
                              .focal_sets = sets,
                              .allow_missing = true})
                      .fit(x);
  MatrixXd d = datasets::distances(fresh, x);
  const auto list = sets.list(3);
  CHECK(gap(oracle::conflict(ev.extend(fresh).masses(), ev.masses(), list),
            oracle::conflict(ev.extend_dissimilarities(d).masses(), ev.masses(), list)) < 1e-5);

  d.bottomRows(10) = with_missing_cells(d.bottomRows(10), 0.5, random);
  d.row(39).setConstant(missing);
  const MatrixXd masses = ev.extend_dissimilarities(d).masses();
  REQUIRE(on_simplex(masses));
  CHECK(masses(39, 3) == 1);
  // At the optimum of a convex programme, no focal set has a lower slope than those with mass.
  const MatrixXd errors =
      (oracle::conflict(masses, ev.masses(), list) - oracle::scaled(d, ev.scaling()))
          .unaryExpr([](double e) { return std::isnan(e) ? 0 : e; });
  const MatrixXd slopes = errors.lazyProduct(
      oracle::conflict(ev.masses(), MatrixXd::Identity(masses.cols(), masses.cols()), list));
  CHECK(gap(slopes.cwiseProduct(masses).rowwise().sum(), slopes.rowwise().minCoeff()) < 1e-4);

  CHECK_THROWS_WITH(ev.extend(MatrixXd::Ones(2, 3)), says("3 columns"));
  CHECK_THROWS_WITH(ev.extend_dissimilarities(MatrixXd::Ones(2, 3)), says("100 fitted objects"));
}

TEST_CASE("the Shepard diagram pairs each dissimilarity with its conflict", "[evclus]") {
  const MatrixXd x = datasets::blobs(200, 2, 3, 0, 4).x;
  const MatrixXd d = datasets::distances(x, x);
  const auto scaling = GENERATE(sc::Scaling::ensemble(), sc::Scaling::gaussian(6));
  const auto ev = sc::EVCLUS({.random_state = 0, .scaling = scaling}).fit(x);
  const MatrixXd delta = delta_of(ev, d);
  const MatrixXd kappa = oracle::conflict(ev.masses(), ev.masses(), ev.partition().focal_sets());
  const auto points = ev.shepard(x, 300);
  CHECK(points.size() == 300);
  for (const auto& [i, j, dissimilarity, scaled, conflict] : points) {
    REQUIRE(gap(column({dissimilarity, scaled, conflict}),
                column({d(i, j), delta(i, j), kappa(i, j)})) < 1e-12);
  }
}

TEST_CASE("landmarks come close to the dense fit", "[evclus]") {
  const MatrixXd x = datasets::blobs(3000, 2, 4, 0, 6).x;
  sc::EVCLUSOptions options{
      .n_clusters = 4, .random_state = 0, .scaling = sc::Scaling::gaussian(7)};
  const auto dense = sc::EVCLUS(options).fit(x);
  options.coverage = sc::Coverage::landmarks;
  const auto sampled = sc::EVCLUS(options).fit(x);
  const MatrixXd d = datasets::distances(x, x);
  CHECK(sampled.stress_is_estimate());
  CHECK(true_stress(sampled, d) == Approx(dense.stress()).epsilon(0.02));
  CHECK(sampled.stress() == Approx(dense.stress()).epsilon(0.1));
  CHECK(gap(sampled.extend_dissimilarities(d.topRows(50)).masses(), sampled.masses().topRows(50)) <
        1e-5);
}

TEST_CASE("landmarks find a cluster of one object in five hundred", "[evclus]") {
  Random random(GENERATE(0, 1, 2));
  std::vector<Index> sizes(10, 2218);
  sizes[6] = 40;
  const Dataset data =
      datasets::blobs(datasets::spaced_centers(10, 8, 10, random), sizes, 1, random);
  const auto ev = sc::EVCLUS({.n_clusters = 10, .random_state = 0}).fit(data.x);
  CHECK(ev.stress_is_estimate());
  CHECK((ev.labels().array() != data.labels.array()).count() <= 2);
}

TEST_CASE("a rare, compact group gets several landmarks", "[evclus]") {
  const MatrixXd x = triangle_of({5000, 5000, 8}, 0.3, 0).x;
  const sc::detail::FeatureObjects pool(x, {sc::Metric::euclidean, false, sc::detail::Threads(1)});
  Random random(0);
  const std::vector<Index> rows = sc::detail::stratified_sample(pool, 200, 3, random);
  CHECK(std::count_if(rows.begin(), rows.end(), [](Index row) { return row >= 10000; }) == 5);
}

TEST_CASE("scattered outliers take no cluster for themselves", "[evclus]") {
  Random random(GENERATE(0, 1, 2));
  const Dataset data = datasets::blobs(300, 3, 6, random.next());
  MatrixXd x(312, 3);
  x << data.x, 300 * datasets::normal(12, 3, random);
  const auto ev = sc::EVCLUS({.n_clusters = 6, .random_state = 0}).fit(x);
  CHECK(sc::adjusted_rand_index(ev.labels().head(300), data.labels) == 1);
}

TEST_CASE("a few random partners for each object suffice", "[evclus]") {
  const Dataset data = datasets::blobs(2000, 2, 4);
  const auto list = sc::random_partners(
      2000, 30, [&](Index i, Index j) { return (data.x.row(i) - data.x.row(j)).norm(); });
  CHECK(list.pairs.size() == 60000);
  CHECK(sc::adjusted_rand_index(sc::EVCLUS({.n_clusters = 4, .random_state = 0}).fit(list).labels(),
                                data.labels) > 0.99);
}

TEST_CASE("many clusters with few partners get a scaling that suits them", "[evclus]") {
  const Dataset data = datasets::blobs(2000, 5, 15, 200, 7);
  const auto list = sc::random_partners(
      2000, 30, [&](Index i, Index j) { return (data.x.row(i) - data.x.row(j)).norm(); });
  CHECK(sc::adjusted_rand_index(
            sc::EVCLUS({.n_clusters = 15, .random_state = 0}).fit(list).labels(), data.labels) >
        0.99);
}

TEST_CASE("a dense fit that cannot fit in memory is refused before anything is read", "[evclus]") {
  const auto huge =
      sc::pairwise(10'000'000, [](Index, Index) -> double { throw std::logic_error("read"); });
  sc::EVCLUSOptions options{.scaling = sc::Scaling::max(), .coverage = sc::Coverage::dense};
  CHECK_THROWS_WITH(sc::EVCLUS(options).fit(huge), says("needs 200001.3 GB"));
  // An ensemble keeps no pairs, so what it needs grows as n.
  options.scaling = sc::Scaling::automatic();
  options.n_clusters = 5000;
  CHECK_THROWS_WITH(sc::EVCLUS(options).fit(huge), says("needs 10080 GB"));
  options.n_clusters = 3;
  const auto large =
      sc::pairwise(150'000, [](Index, Index) -> double { throw std::logic_error("read"); });
  CHECK_THROWS_WITH(sc::EVCLUS(options).fit(large), "read");
}

TEST_CASE("a pair that is listed twice has the mean of its values", "[evclus]") {
  const MatrixXd x = datasets::blobs(40, 2, 3, 0, 4).x;
  const MatrixXd d = (8 * datasets::distances(x, x)).array().round();
  sc::PairList once{40}, twice{40};
  for (Index e = 0; e < d.size(); ++e) {
    const Index i = e % 40, j = e / 40;
    if (i < j) once.pairs.push_back({i, j, d(e)});
    if (i < j) twice.pairs.push_back({i, j, i < 9 ? 0.5 * d(e) : d(e)});
  }
  for (const auto& [i, j, value] : once.pairs) {
    if (i < 9) twice.pairs.push_back({j, i, 1.5 * value});
  }
  sc::EVCLUS ev(
      {.random_state = 0, .scaling = GENERATE(sc::Scaling::automatic(), sc::Scaling::max())});
  const MatrixXd expected = ev.fit(once).masses();
  CHECK(gap(ev.fit(twice).masses(), expected) == 0);
}

TEST_CASE("a fit through the base class reads doubles as doubles", "[evclus]") {
  const Dataset data = datasets::blobs(90, 2, 3);
  sc::EVCLUS<float> ev({.random_state = 0});
  sc::BaseSoftClusterer<float>& base = ev;
  CHECK(base.fit(data.x.array() + 1.7e9).labels() == data.labels);
}

TEST_CASE("a gaussian scaling without d0 takes the 0.9 quantile", "[evclus]") {
  const MatrixXd x = column({0, 1, 3, 7});  // the two largest of the six distances are 6 and 7
  const sc::EVCLUSOptions options{.n_clusters = 2, .scaling = sc::Scaling::gaussian()};
  CHECK(sc::EVCLUS<>(options).fit(x).scaling().d0() == Approx(6.5));
  const sc::PairList list{5, {{0, 1, 1}, {1, 2, 2}, {3, 4, 4}}};
  CHECK(sc::EVCLUS<>(options).fit(list).scaling().d0() == Approx(3.6));
  CHECK(sc::EVCLUS<>(options).fit(MatrixXd::Ones(4, 2)).ignorance().isOnes());
}
