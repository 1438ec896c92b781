// The paths for many clusters and many features.
#include "soft_clustering/any_fuzzy_c_means.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "support/helpers.hpp"

TEMPLATE_TEST_CASE("wide distances are exact, on a centre too, and for a lone row", "[cmwf]", float,
                   double) {
  const auto [d, k] = GENERATE(table<Index, Index>({{45, 93}, {261, 17}, {350, 101}}));
  const double offset = GENERATE(0.0, 1e4);
  CAPTURE(d, k, offset);
  Random random(0);
  const auto rounded = [](const MatrixXd& x) -> sc::Matrix<TestType> { return x.cast<TestType>(); };
  const sc::CMWFModel<sc::weights::G1, TestType> model{
      .centers = rounded(datasets::normal(k, d, random).array() + offset)};
  const MatrixXd centers = model.centers.template cast<double>();
  MatrixXd x = datasets::normal(70, d, random).array() + offset;
  for (Index i = 0; i < 10; ++i) {
    x.row(i) = centers.row(i) + std::pow(0.1, i) * i * datasets::normal(1, d, random);
  }
  x = rounded(x).template cast<double>();
  const Eigen::ArrayXXd expected = datasets::distances(x, centers).cwiseAbs2();
  at_every_vector_size([&] {
    const MatrixXd found = model.distances(x);
    const double tolerance = sizeof(TestType) == 8 ? 1e-11 : 1e-5;
    CHECK(((found.array() - expected).abs() <= tolerance * expected).all());
    const auto all = model.predict(x).memberships;
    for (const Index i : {0, 1, 4, 69}) {
      CHECK((model.predict(x.row(i)).memberships - all.row(i)).norm() < tolerance / 10);
    }
  });
}

TEST_CASE("a wide iteration matches the naive one", "[cmwf]") {
  Random random(0);
  const MatrixXd x = datasets::normal(30, 200, random);
  const MatrixXd start = datasets::normal(22, 200, random);
  const auto expected =
      oracle::c_means_iteration(sc::weights::G1(), x, VectorXd::Ones(30), start, 0);
  at_every_vector_size([&] {
    sc::CMWFFuzzyCMeans fcm({.n_clusters = 22, .max_iter = 1, .init_centers = start});
    CHECK(gap(fcm.fit(x).centers(), expected.centers) < 1e-9);
  });
}

TEST_CASE("the search among many clusters finds each", "[cmwf]") {
  const auto [n, d, k, unit, geometry] =
      GENERATE(table<Index, Index, Index, double, std::string>({{1600, 2, 40, 1, "euclidean"},
                                                                {9000, 3, 32, 1e100, "euclidean"},
                                                                {1000, 37, 50, 1e-100, "euclidean"},
                                                                {700, 20, 35, 1, "cosine"},
                                                                {40, 5, 40, 1, "euclidean"}}));
  CAPTURE(n, d, k, geometry);
  const Dataset data = datasets::blobs(n, d, k, 0, 12);
  const sc::CMWFOptions options{.n_clusters = k, .random_state = 0};
  at_every_vector_size([&, unit = unit, geometry = geometry] {
    const auto fcm = sc::make_fuzzy_c_means(options, {.geometry = geometry}).fit(unit * data.x);
    CHECK(fcm.labels() == data.labels);
    CHECK_FALSE(fcm.collapsed());
  });
}

TEST_CASE("looking ahead ends at the plain iteration's optimum, with the same bits everywhere",
          "[cmwf]") {
  const MatrixXd x = datasets::blobs(1300, 20, 130, 0, 5).x;
  Random random(0);
  const VectorXd weights = datasets::normal(GENERATE(0, 1300), 1, random).cwiseAbs();
  double last = 0;
  const auto falls = [&](const sc::Progress& progress) {
    return std::exchange(last, progress.objective) >= progress.objective || progress.iteration == 1;
  };
  sc::CMWFOptions options{.n_clusters = 130, .random_state = 0, .n_threads = 1, .observer = falls};
  const auto fast = sc::CMWFFuzzyCMeans(options).fit(x, weights);
  CHECK(fast.converged());
  options.n_threads = 3;
  sc::CMWFFuzzyCMeans blocks(options);
  CHECK(gap(blocks.fit_in_blocks(x, weights).centers(), fast.centers()) == 0);
  sc::CMWFFuzzyCMeans plain(
      {.n_clusters = 130, .max_iter = 20, .tol = 0, .init_centers = fast.centers()}, fast.weight());
  CHECK(plain.fit(x, weights).objective() == Approx(fast.objective()).epsilon(1e-6));
}

TEST_CASE("many clusters: a wild row, too few distinct rows, and noise", "[cmwf]") {
  sc::CMWFFuzzyCMeans fcm({.n_clusters = 36, .random_state = 0});
  Dataset data = datasets::blobs(720, 4, 36);
  data.x(5, 2) = GENERATE(9999.0, 1e200);
  CHECK(fcm.fit(data.x).outliers() == std::vector<Index>{5});
  CHECK(sc::adjusted_rand_index(fcm.labels(), data.labels) > 0.99);

  const MatrixXd copies = data.x.bottomRows(36).replicate(10, 1);
  CHECK(fcm.fit(copies).objective() < 1e-20);
  CHECK_FALSE(fcm.collapsed());
  CHECK(fcm.fit(data.x.bottomRows(20).replicate(10, 1)).collapsed());

  Random random(0);
  CHECK(fcm.fit(datasets::normal(1500, 16, random)).collapsed());
}

TEST_CASE("a slow collapse of many clusters is found on the sample", "[cmwf]") {
  const Dataset data = datasets::blobs(9000, 64, 32, 0, 24);
  Index on_table = 0;
  const double least_on_table =
      0.6 * sc::CMWFModel<>{.centers = data.x.topRows(32)}.predict(data.x).objective;
  const auto count = [&](const sc::Progress& progress) {
    on_table += progress.objective > least_on_table ? 1 : 0;
    return true;
  };
  sc::CMWFFuzzyCMeans fcm({.n_clusters = 32, .random_state = 0, .observer = count});
  CHECK(fcm.fit(data.x).labels() == data.labels);
  CHECK(fcm.weight().m() < 2);
  CHECK(on_table == fcm.n_iter());
}

TEST_CASE("many clusters with missing cells, or among scattered rows", "[cmwf]") {
  constexpr Index n = 1600, d = 12, k = 40;
  const Dataset data = datasets::blobs(n, d, k, 0, 10);
  MatrixXd gaps = data.x;
  for (Index e = 0; e < gaps.size(); e += 13) gaps(e) = datasets::missing;
  sc::CMWFFuzzyCMeans masked({.n_clusters = k, .random_state = 0, .allow_missing = true});
  CHECK(sc::adjusted_rand_index(masked.fit(gaps).labels(), data.labels) > 0.99);

  Random random(0);
  MatrixXd littered(n + n / 10, d);
  littered << data.x, GENERATE(10.0, 300.0) * datasets::normal(n / 10, d, random);
  sc::CMWFFuzzyCMeans robust({.n_clusters = k, .random_state = 0, .noise_distance = 6.5});
  CHECK(sc::adjusted_rand_index(robust.fit(littered).labels().head(n), data.labels) > 0.99);
}

TEST_CASE("looking ahead survives a row beyond the range of float", "[cmwf]") {
  Dataset data = datasets::blobs(1300, 20, 130, 0, 8);
  data.x(5, 2) = 1e60;
  sc::CMWFFuzzyCMeans fcm({.n_clusters = 131, .random_state = 0}, sc::weights::G1(1.1));
  CHECK(fcm.fit(data.x).converged());
  CHECK(fcm.centers().col(2).maxCoeff() == Approx(1e60));
  CHECK(sc::adjusted_rand_index(fcm.labels(), data.labels) > 0.99);
}

TEST_CASE("a row keeps its nearest centres, and the others act as one", "[cmwf]") {
  using namespace sc::detail;
  constexpr Index n = 70, k = 150, first_offer = 5;
  Random random(0);
  MatrixXd distances(n, k);
  for (Index i = 0; i < n; ++i) {
    const std::vector<Index> ranks = order_by(datasets::normal(k, 1, random));
    for (Index j = 0; j < k; ++j) distances(i, j) = 100 + static_cast<double>(ranks[j]);
  }
  const double m = GENERATE(1.1, 2.0);
  const sc::weights::G1 weight(m);
  at_every_vector_size([&] {
    const Panels<float> panels(distances);
    std::vector<NearestCenters> rows(n);
    for (const Index count : {first_offer, k}) {
      offer_centers(rows, all_indices(count), panels.span().columns(0, count), [](Index, int) {});
    }
    const float q = tail_exponent(make_step<float>(weight)).value_or(0);
    const std::vector<float> joint = far_distances(rows, panels.span(), q);
    for (Index i = 0; i < n; ++i) {
      const auto odds = [&](double distance) { return std::pow(distance / 100, 1 / (1 - m)); };
      double beyond = 0;
      for (Index j = 0; j < k; ++j) {
        REQUIRE(rows[i].has(j) == (distances(i, j) < 100 + n_nearest));
        beyond += rows[i].has(j) ? 0 : odds(distances(i, j));
      }
      REQUIRE(odds(joint[i]) == Approx(beyond).epsilon(1e-4));
    }
  });
  CHECK_FALSE(tail_exponent(make_step<double>(sc::weights::G6())));
}

TEST_CASE("incremental sums are those of a naive iteration while centres travel", "[cmwf]") {
  using namespace sc::detail;
  constexpr Index k = 40;
  const MatrixXd x = datasets::blobs(900, 21, k, 0, 5).x;
  const StridedSource<double> source(x);
  const Points<double> points(source, {}, {false, true, Threads()});
  const auto euclidean = share_geometry<double>(sc::geometry::Euclidean());
  const FloatRows rows = float_copy(BlockScanner<double>(points, *euclidean, std::nullopt),
                                    std::vector<double>(21, 1));
  const sc::weights::G1 weight(1.01);  // so crisp that rows give nothing beyond their nearest few
  const MembershipStep<double> step = make_step<double>(weight);
  const MatrixXd table = rows.by_rows.cast<double>().transpose();
  const auto iterate = [&](const MatrixXd& centers) {
    return oracle::c_means_iteration(weight, table, VectorXd::Ones(table.rows()), centers, 0);
  };
  const MatrixXd start = iterate(table.topRows(k)).centers;
  at_every_vector_size([&] {
    IncrementalSums<double> sums(rows, step, start.transpose().cast<float>());
    for (Index j = 0; j < 3; ++j) {  // each goes most of the way to another cluster
      sums.move(j, 0.8F * (sums.centers().col(k - 1 - j) - sums.centers().col(j)));
      CHECK(sums.catch_up(true) < 1);
    }
    MatrixXd centers = sums.centers().cast<double>().transpose();
    const MatrixXd expected = iterate(centers).centers;
    for (Index j = 0; j < k; ++j) {
      centers.row(j) += (sums.share(j) * sums.pull(j)).cast<double>().transpose();
    }
    CHECK(gap(centers, expected) < 1e-3);
  });
}

TEST_CASE("looking ahead takes fewer iterations than momentum", "[cmwf]") {
  using namespace sc::detail;
  const auto euclidean = share_geometry<double>(sc::geometry::Euclidean());
  const MembershipStep<double> step = make_step<double>(sc::weights::G1(1.1));
  const Index d = GENERATE(12, 37);
  at_every_vector_size([&] {
    // The two may end in different optima, about 0.1% apart either way, so four draws are summed.
    double with_momentum = 0, looking_ahead = 0;
    for (const int seed : {0, 1, 2, 3}) {
      const MatrixXd x = datasets::blobs(1300, d, 130, seed, 5).x;
      const StridedSource<double> source(x);
      const Points<double> points(source, {}, {false, true, Threads()});
      BlockScanner<double> scanner(points, *euclidean, std::nullopt);
      Random random(0);
      const Prototypes<double> start{k_means_centers(scanner, 130, 1, random)};
      Monitor monitor;
      const auto run = [&](const Prototypes<double>& from, const DescentRules<double>& rules,
                           auto accelerator) {
        return descend(scanner, step, from, rules, accelerator, monitor);
      };
      const PrototypeRun<double> plain = run(start, {300, 1e-8}, Momentum<double>());
      const PrototypeRun<double> fast =
          run(start, {300, 1e-8}, LookAhead<double>(scanner, step, 130, 1e-8));
      const PrototypeRun<double> further = run(fast.prototypes, {10, 0}, Accelerator<double>());
      CHECK(further.objective == Approx(fast.objective).epsilon(2e-8));
      CHECK(3 * fast.n_iter < 2 * plain.n_iter);
      with_momentum += plain.objective;
      looking_ahead += fast.objective;
    }
    CHECK(looking_ahead < 1.001 * with_momentum);
  });
}

TEST_CASE("looking ahead declines in a collapse, where the far rows pull most", "[cmwf]") {
  using namespace sc::detail;
  const Dataset data = datasets::blobs(1300, 20, 130, 0, 8);
  const StridedSource<double> source(data.x);
  const Points<double> points(source, {}, {false, true, Threads()});
  const auto euclidean = share_geometry<double>(sc::geometry::Euclidean());
  BlockScanner<double> scanner(points, *euclidean, std::nullopt);
  Random random(0);
  const Prototypes<double> start{k_means_centers(scanner, 130, 1, random)};
  const auto guesses = [&](double m) {
    const MembershipStep<double> step = make_step<double>(sc::weights::G1(m));
    const MatrixXd updated = update_prototypes(scanner, *euclidean, step, start).prototypes.centers;
    return NearbyIteration<double>(scanner, step, start.centers, 1e-8)(start.centers, &updated)
        .has_value();
  };
  CHECK(guesses(1.1));
  CHECK_FALSE(guesses(2));
}

TEST_CASE("only a slow run looks ahead, and a futile one ends", "[cmwf]") {
  using namespace sc::detail;
  const auto euclidean = share_geometry<double>(sc::geometry::Euclidean());
  const MembershipStep<double> step = make_step<double>(sc::weights::G1(1.1));
  const auto run = [&](const MatrixXd& x, bool looks_ahead, const DescentRules<double>& rules) {
    const StridedSource<double> source(x);
    const Points<double> points(source, {}, {false, true, Threads()});
    BlockScanner<double> scanner(points, *euclidean, std::nullopt);
    Random random(0);
    Monitor monitor;
    Momentum<double> momentum;
    LookAhead<double> look_ahead(scanner, step, 64, rules.tol);
    return descend(scanner, step, {k_means_centers(scanner, 64, 1, random)}, rules,
                   looks_ahead ? static_cast<Accelerator<double>&>(look_ahead) : momentum, monitor);
  };
  const DescentRules<double> usual{300, 1e-8};
  const MatrixXd apart = datasets::blobs(2000, 32, 64, 0, 7).x;
  const PrototypeRun<double> quick = run(apart, true, usual);
  CHECK(quick.n_iter > 3);
  CHECK(quick.prototypes.centers == run(apart, false, usual).prototypes.centers);
  const MatrixXd overlapping = datasets::blobs(2000, 32, 64, 0, 4).x;
  CHECK(run(overlapping, true, usual).n_iter < run(overlapping, false, usual).n_iter);

  const auto second_time = [count = 0](const Prototypes<double>&) mutable { return ++count == 2; };
  CHECK(run(overlapping, false, {300, 1e-8, second_time}).n_iter == 16);
}
