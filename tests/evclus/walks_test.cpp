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
    return ev.scaling() == sc::Scaling::walks() && ari_of(ev.labels(), data) > 0.99;
  };
  Random random(0);
  const MatrixXd d = datasets::distances(data.x, data.x);
  CHECK(is_right(data.x));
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

TEST_CASE("where walks cannot apply, the default takes a formula", "[evclus]") {
  const Dataset data = datasets::blobs(400, 2, 3);
  const MatrixXd d = datasets::distances(data.x, data.x);
  const auto thin = sc::random_partners(400, 20, [&](Index i, Index j) { return d(i, j); });
  const auto ev = sc::EVCLUS({.random_state = 0}).fit(thin);
  CHECK(ev.labels() == data.labels);
  CHECK_FALSE(ev.scaling() == sc::Scaling::walks());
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
  const auto scaling = GENERATE(sc::Scaling::walks(), sc::Scaling::gaussian(6));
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

TEST_CASE("a start that is taken for exact has the stress that it reports", "[evclus]") {
  Random random(0);
  MatrixXd x = three_gaussians(150, 3, random, 3).x;
  x(7, 2) = 500;
  sc::EVCLUSOptions options{.n_clusters = 3, .random_state = 0};
  if (GENERATE(false, true)) options.focal_sets = sc::FocalSets().with_empty_set();
  const auto taken = sc::EVCLUS(options).fit(x);
  CHECK(taken.stress() < 1e-12);
  for (const sc::ShepardPoint& point : taken.shepard(x)) {
    REQUIRE(point.conflict == Approx(point.scaled).margin(1e-9));
  }
  options.tol = 0;  // which evaluates every step
  options.max_iter = 3;
  const auto evaluated = sc::EVCLUS(options).fit(x);
  CHECK(evaluated.stress() < 1e-12);
  CHECK(gap(evaluated.masses(), taken.masses()) < 1e-6);
}
