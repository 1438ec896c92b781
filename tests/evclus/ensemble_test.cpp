// The default scaling: shapes, calibration, ignorance, and the inputs that are hard for it.
#include <atomic>

#include "support/evclus.hpp"

namespace {

/// Three unit Gaussians, about 8 apart in the first two of d features.
Dataset three_gaussians(Index n, Index d, Random& random, double apart = 8) {
  MatrixXd centers = MatrixXd::Zero(3, d);
  centers.leftCols(2) = MatrixXd{{0, 0}, {8, 0}, {4, 7}} * apart / 8;
  return datasets::blobs(centers, std::vector<Index>(3, n / 3), 1, random);
}

}  // namespace

TEST_CASE("the default follows spirals, in every form of input", "[evclus]") {
  const Dataset data = datasets::spirals(900, 1.5, 0.08);
  sc::EVCLUSOptions options{.n_clusters = 2, .random_state = 0, .allow_missing = true};
  const auto is_right = [&](const auto& input) {
    const auto ev = sc::EVCLUS(options).fit(input);
    return ev.scaling() == sc::Scaling::ensemble() && ari_of(ev.labels(), data) > 0.99;
  };
  Random random(0);
  const MatrixXd d = datasets::distances(data.x, data.x);
  CHECK(is_right(data.x));
  CHECK(sc::EVCLUS(options).fit(data.x).memberships().rowwise().maxCoeff().mean() > 0.99);
  CHECK(is_right(sc::random_partners(900, 800, [&](Index i, Index j) { return d(i, j); })));
  CHECK(is_right(with_missing_cells(data.x.replicate(1, 8), 0.1, random)));
  for (const auto& sets : {sc::FocalSets::full(), sc::FocalSets::neighbouring_pairs()}) {
    options.focal_sets = sets;
    CHECK(is_right(data.x));
  }
  options.metric = sc::Metric::manhattan;
  CHECK(is_right(data.x));
  options.metric = sc::Metric::cosine;
  CHECK(is_right((MatrixXd(900, 3) << data.x, VectorXd::Constant(900, 20)).finished()));
  options.metric = sc::Metric::precomputed;
  CHECK(is_right(with_unknown_pairs(d, 0.2, random)));
}

TEST_CASE("fine shapes survive landmarks, and new objects follow them", "[evclus]") {
  const Dataset data = datasets::spirals(30000, 4, 0.08);
  const auto ev = sc::EVCLUS({.n_clusters = 2, .random_state = 0}).fit(data.x);
  CHECK(ev.stress_is_estimate());
  CHECK(ari_of(ev.labels(), data) > 0.999);
  CHECK(ev.ignorance().mean() < 0.01);
  const Dataset fresh = datasets::spirals(100, 4, 0.08, 1);
  CHECK(ev.extend(fresh.x).labels() == fresh.labels);
  CHECK(ev.extend_dissimilarities(datasets::distances(fresh.x, data.x)).labels() == fresh.labels);
  CHECK(gap(ev.extend(data.x.topRows(40)).masses(), ev.masses().topRows(40)) < 1e-9);
}

TEST_CASE("memberships are near the true posterior", "[evclus]") {
  const datasets::Mixture mixture(1500, GENERATE(2, 10, 50), 3, GENERATE(3.5, 6), GENERATE(1, 5),
                                  7);
  const MatrixXd& x = mixture.data.x;
  const auto ev = sc::EVCLUS({.random_state = 0}).fit(x);
  CHECK(mixture.distance(ev.memberships()) < 0.06);
  CHECK(mixture.distance(ev.extend(x.array() + 1e-3).pignistic()) < 0.06);
}

TEST_CASE("an object is sure inside a cluster, and ignorant between or beyond them", "[evclus]") {
  const Index d = GENERATE(2, 10, 50);
  Random random(d);
  const Dataset data = three_gaussians(600, d, random, 10);
  const MatrixXd distant = MatrixXd::Constant(1, d, -12);
  const MatrixXd between = data.x.topRows(400).colwise().mean();
  sc::EVCLUSOptions options{.random_state = 0};
  const auto ev = sc::EVCLUS(options).fit(stacked(data.x, distant));
  CHECK(ev.memberships().topRows(600).rowwise().maxCoeff().mean() > 0.99);
  CHECK(ev.ignorance().head(600).mean() < 0.01);
  CHECK(ev.ignorance()[600] > 0.9);
  CHECK(ev.labels()[600] == 0);
  CHECK(ev.extend(-3 * distant).ignorance()[0] > 0.9);
  CHECK(ev.extend(three_gaussians(600, d, random, 10).x).ignorance().mean() < 0.01);
  CHECK(ev.extend(between).ignorance()[0] > 0.1);

  options.focal_sets = sc::FocalSets().with_empty_set();
  const auto open = sc::EVCLUS(options).fit(stacked(data.x, distant));
  CHECK(open.partition().outliers() == std::vector<Index>{600});
  CHECK(open.extend(-3 * distant).empty_mass()[0] > 0.9);
}

TEST_CASE("one wild cell takes no cluster", "[evclus]") {
  const Index n = GENERATE(30, 60, 300, 3000, 12000);
  Random random(n);
  const Dataset data = three_gaussians(n, GENERATE(2, 4), random);
  MatrixXd x = stacked(data.x, data.x.row(0));
  x(n, 1) = GENERATE(100, 9999);
  const auto ev = sc::EVCLUS({.random_state = 0}).fit(x);
  CHECK(ari_of(ev.labels(), data) > 0.95);
  CHECK(ev.ignorance()[n] > 0.9);
  CHECK(ev.outliers().back() == n);
  CHECK(std::ssize(ev.outliers()) <= 2 + n / 500);
}

TEST_CASE("groups that are far, heavy-tailed or copied", "[evclus]") {
  Random random(GENERATE(0, 1, 2));
  const auto fit = [](const MatrixXd& x, Index k) {
    return sc::EVCLUS({.n_clusters = k, .random_state = 0}).fit(x);
  };
  const auto size_of_last = [](const sc::Labels& labels) {
    return (labels.array() == labels[labels.size() - 1]).count();
  };
  SECTION("sentinel rows get a cluster only if K leaves room") {
    const Dataset data = three_gaussians(990, 2, random);
    MatrixXd x = stacked(data.x, three_gaussians(12, 2, random).x);
    x.col(0).tail(12).setConstant(-999);
    CHECK(ari_of(fit(x, 3).labels(), data) > 0.95);
    CHECK(fit(x, 3).ignorance().tail(12).minCoeff() > 0.9);
    CHECK(ari_of(fit(x, 4).labels(), data) > 0.95);
    CHECK(size_of_last(fit(x, 4).labels()) == 12);
  }
  SECTION("Cauchy noise") {
    Dataset data = three_gaussians(1500, 2, random, 12);
    const MatrixXd centers{{0, 0}, {12, 0}, {6, 10.5}};
    for (Index e = 0; e < data.x.size(); ++e)
      data.x(e) = centers(e % 1500 / 500, e / 1500) + std::tan(std::numbers::pi * random.uniform());
    CHECK(ari_of(fit(data.x, 3).labels(), data) > 0.6);
  }
  SECTION("many copies") {
    const Dataset data = three_gaussians(300, 2, random);
    const auto ev = fit(stacked(data.x, MatrixXd::Constant(700, 2, 20)), 4);
    CHECK(ev.labels().head(300) == data.labels);
    CHECK(size_of_last(ev.labels()) == 700);
    CHECK(ev.ignorance().tail(700).maxCoeff() < 0.01);
    CHECK(ev.extend(MatrixXd{{30, 30}}).ignorance()[0] > 0.9);
  }
  SECTION("rare but real") {
    const Dataset data = datasets::blobs(100000, 3, 4, random.next());
    const MatrixXd rare = datasets::normal(25, 3, random).array() + 60;
    const sc::Labels labels = fit(stacked(data.x, rare), 5).labels();
    CHECK(ari_of(labels, data) > 0.99);
    CHECK(size_of_last(labels) == 25);
  }
}

TEST_CASE("a cluster is empty only for want of distinct objects, and the fit says so", "[evclus]") {
  const auto scaling = GENERATE(sc::Scaling::automatic(), sc::Scaling::walks());
  const auto fit = [&](const MatrixXd& x, Index k) {
    return sc::EVCLUS({.n_clusters = k, .random_state = 0, .scaling = scaling}).fit(x);
  };
  CHECK(fit(column({0, 0, 0, 1, 1, 1}), 3).collapsed());
  CHECK(fit(column({2, 2, 2}), 2).ignorance().minCoeff() == 1);
  Random random(0);
  for (int trial = 0; trial < 200; ++trial) {
    const Index distinct = 2 + random.below(30);
    const MatrixXd x = (3 * datasets::normal(distinct, 1 + random.below(3), random)).array().exp();
    const Index k = 2 + random.below(distinct - 1);
    CAPTURE(trial, distinct, k);
    REQUIRE_FALSE(fit(x.replicate(1 + random.below(3), 1), k).collapsed());
  }
}

TEST_CASE("where an ensemble cannot apply, the default takes a formula", "[evclus]") {
  const Dataset data = datasets::blobs(400, 2, 3);
  const MatrixXd d = datasets::distances(data.x, data.x);
  const auto thin = sc::random_partners(400, 20, [&](Index i, Index j) { return d(i, j); });
  const auto ev = sc::EVCLUS({.random_state = 0}).fit(thin);
  CHECK(ev.labels() == data.labels);
  CHECK(ev.scaling().is_formula());
  CHECK_THROWS_WITH(sc::EVCLUS({.scaling = sc::Scaling::walks()}).fit(thin),
                    says("half of the pairs"));
}

TEST_CASE("a callable is asked for each pair once", "[evclus]") {
  const MatrixXd x = datasets::blobs(700, 2, 3).x;
  std::atomic<Index> calls = 0;
  const auto d = sc::pairwise(700, [&](Index i, Index j) {
    ++calls;
    return (x.row(i) - x.row(j)).norm();
  });
  sc::EVCLUS({.random_state = 0,
              .scaling = GENERATE(sc::Scaling::automatic(), sc::Scaling::max()),
              .n_threads = 1})
      .fit(d);
  CHECK(calls == 700 * 699 / 2);
}

TEST_CASE("representatives lie in the middle of their clusters", "[evclus]") {
  const Dataset data = triangle_of({100, 100, 100}, 1, 0);
  const auto scaling = GENERATE(sc::Scaling::ensemble(), sc::Scaling::gaussian(6));
  const auto ev = sc::EVCLUS({.random_state = 0, .scaling = scaling}).fit(data.x);
  for (Index k = 0; k < 3; ++k) {
    const std::vector<Index> rows = ev.representatives(3)[k];
    REQUIRE(rows.size() == 3);
    for (const Index i : rows)
      CHECK((data.x.row(i) - data.x.middleRows(100 * k, 100).colwise().mean()).norm() < 0.6);
  }
}

TEST_CASE("only clusters that touch become focal pairs", "[evclus]") {
  Random random(0);
  const MatrixXd x = datasets::blobs(column({0, 4, 8, 40}), {200, 200, 200, 200}, 1, random).x;
  const auto ev =
      sc::EVCLUS(
          {.n_clusters = 4, .random_state = 0, .focal_sets = sc::FocalSets::neighbouring_pairs()})
          .fit(x);
  CHECK(ev.partition().focal_sets() == sc::FocalSets::pairs({{0, 1}, {1, 2}}).list(4));
  const MatrixXd between = ev.extend(column({2, 6})).masses();
  CHECK(between(0, 5) > 0.2);
  CHECK(between(1, 6) > 0.2);
}

TEST_CASE("the members disagree on noise, so the optimiser has work and the result is unsure",
          "[evclus]") {
  Random random(GENERATE(0, 1));
  const MatrixXd coins = (datasets::normal(1000, 10, random).array() > 0).cast<double>();
  const MatrixXd uniform = MatrixXd::NullaryExpr(500, 50, [&] { return random.uniform(); });
  for (const MatrixXd* x : {&coins, &uniform}) {
    const auto ev = sc::EVCLUS({.random_state = 0}).fit(*x);
    CHECK((ev.memberships().rowwise().maxCoeff().array() > 0.9).cast<double>().mean() < 0.35);
    CHECK(ev.converged());
    CHECK(ev.n_iter() > 5);
    CHECK(ev.stress() > 1e-3);
    CHECK(sc::EVCLUS({.max_iter = 1, .random_state = 0}).fit(*x).stress() > 1.05 * ev.stress());
    CHECK(sc::EVCLUS({.random_state = 0, .scaling = sc::Scaling::walks()}).fit(*x).stress() < 1e-9);
  }
}

TEST_CASE("a column of few values parts no clusters into layers", "[evclus]") {
  Random random(GENERATE(0, 1));
  const Dataset data = datasets::blobs(MatrixXd{{0, 0}, {4, 0}}, {1000, 1000}, 1, random);
  const auto ari_with = [&](const MatrixXd& x) {
    return ari_of(sc::EVCLUS({.n_clusters = 2, .random_state = 0}).fit(x).labels(), data);
  };
  MatrixXd x(2000, 3);
  x << data.x, (datasets::normal(2000, 1, random).array() > 0).cast<double>();
  CHECK(ari_with(x) > ari_with(data.x) - 0.05);
  x.col(2).head(1000).setZero();
  x.col(2).tail(1000).setConstant(20);  // but such a column may be what parts them
  CHECK(ari_with(x) == 1);
}

TEST_CASE("a minority is a cluster, and no set of outliers", "[evclus]") {
  const auto [many, few, d, apart, spread] = GENERATE(table<Index, Index, Index, double, double>(
      {{950, 50, 1, 20, 1}, {4950, 50, 2, 10, 1}, {900, 100, 30, 16, 2}}));
  Random random(GENERATE(0, 1));
  Dataset data = datasets::blobs(MatrixXd::Zero(2, d), {many, few}, 1, random);
  data.x.bottomRows(few) *= spread;
  data.x.col(0).tail(few).array() += apart;
  const auto ev = sc::EVCLUS({.n_clusters = 2, .random_state = 0}).fit(data.x);
  CHECK(ari_of(ev.labels(), data) > 0.95);
  CHECK(ev.typicality().tail(few).mean() > 0.9);
}

TEST_CASE("near copies count as copies", "[evclus]") {
  const auto [copies, noise] = GENERATE(table<Index, double>({{3, 1e-6}, {20, 0.1}}));
  Random random(copies);
  const MatrixXd x = three_gaussians(150, 5, random, 6).x;
  const auto ev =
      sc::EVCLUS({.random_state = 0})
          .fit(x.replicate(copies, 1) + noise * datasets::normal(150 * copies, 5, random));
  const sc::Labels plain = sc::EVCLUS({.random_state = 0}).fit(x).labels();
  CHECK(sc::adjusted_rand_index(ev.labels(), plain.replicate(copies, 1)) > 0.9);
  CHECK(std::ssize(ev.outliers()) < 3 * copies);
}

TEST_CASE("background noise is ignorant, however much of it there is", "[evclus]") {
  const Index n_noise = GENERATE(225, 485);
  Random random(n_noise);
  const Dataset data = three_gaussians(900, 2, random, 17);
  const MatrixXd noise =
      MatrixXd::NullaryExpr(n_noise, 2, [&] { return 92 * random.uniform() - 38; });
  const auto ev = sc::EVCLUS({.random_state = 0}).fit(stacked(data.x, noise));
  CHECK(ari_of(ev.labels(), data) > 0.99);
  const MatrixXd centers = MatrixXd{{0, 0}, {8, 0}, {4, 7}} * 17 / 8;
  const Eigen::ArrayX<bool> is_far =
      datasets::distances(noise, centers).rowwise().minCoeff().array() >= 10;
  CHECK((is_far && ev.ignorance().tail(n_noise).array() > 0.5).count() > 0.9 * is_far.count());
}

TEST_CASE("one score tells the outliers, among fitted and new objects", "[evclus]") {
  const Index d = GENERATE(2, 5, 200);
  const auto scaling = GENERATE(sc::Scaling::automatic(), sc::Scaling::max());
  Random random(d);
  const MatrixXd x = stacked(three_gaussians(600, d, random, 10).x, MatrixXd::Constant(1, d, -15));
  const auto ev = sc::EVCLUS({.random_state = 0, .scaling = scaling}).fit(x);
  CHECK(ev.outliers() == ev.partition().outliers());
  CHECK(std::ssize(ev.outliers()) == (ev.typicality().array() < 0.5).count());
  CHECK(ev.outliers().back() == 600);
  CHECK(ev.outliers().size() <= 12);
  CHECK(ev.extend(three_gaussians(600, d, random, 10).x).outliers().size() <= 12);

  const MatrixXd receding = VectorXd::LinSpaced(8, -3, -24).replicate(1, d);
  const VectorXd scores = ev.extend(receding).typicality();
  CHECK(std::adjacent_find(scores.begin(), scores.end(), std::less_equal()) == scores.end());
  CHECK(scores[7] < 0.01);
  CHECK(gap(ev.extend_dissimilarities(datasets::distances(receding, x)).typicality(), scores) <
        1e-9);
}

TEST_CASE("with many features, new objects get more than their neighbours say", "[evclus]") {
  const datasets::Mixture mixture(3000, 50, 3, 4, 1, 7);
  const auto every_other = [&](const auto& rows, Index first) {
    return rows(Eigen::seq(first, Eigen::indexing::last, 2), Eigen::indexing::all).eval();
  };
  const auto ev = sc::EVCLUS({.random_state = 0}).fit(every_other(mixture.data.x, 0));
  const sc::Labels truth = every_other(mixture.data.labels, 1);
  CHECK(sc::adjusted_rand_index(ev.extend(every_other(mixture.data.x, 1)).labels(), truth) >
        sc::adjusted_rand_index(ev.labels(), every_other(mixture.data.labels, 0)) - 0.04);
}
