// Seeded random cases. SOFT_CLUSTERING_CASES in the environment sets how many.
#include <cstdlib>

#include "soft_clustering/soft_clustering.hpp"
#include "support/helpers.hpp"

namespace {

template <class Check>
void for_each_case(const Check& check) {
  const char* wanted = std::getenv("SOFT_CLUSTERING_CASES");
  for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 100); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    check(random);
  }
}

template <class Use>
void with_any_weight(Random& random, const Use& use) {
  using namespace sc::weights;
  const double t = random.uniform();
  switch (random.below(8)) {
    case 0:
      return use(G1(t < 0.3 ? 2 : 1.01 + 3 * (t - 0.3)));
    case 1:
      return use(G2());
    case 2:
      return use(G3(1.1 + 2 * t));
    case 3:
      return use(G4());
    case 4:
      return use(G5());
    case 5:
      return use(G6(0.01 + 0.98 * t));
    case 6:
      return use(G7(0.01 + 10 * t));
    default:
      return use(CircleWeight());
  }
}

/// Perhaps with duplicates, ties, a constant column, missing cells or an extreme magnitude.
MatrixXd awkward_table(Random& random, bool gaps, double decades) {
  MatrixXd x = datasets::blobs(6 + random.below(120), 1 + random.below(7), 3, random.next(), 4).x;
  const auto sometimes = [&] { return random.uniform() < 0.25; };
  if (sometimes()) x = x.array().round() + 0.5;
  if (sometimes()) x.bottomRows(x.rows() / 2).rowwise() = x.row(0).eval();
  if (sometimes()) x.rightCols(1).setConstant(3);
  if (sometimes()) x.row(1) *= 1e6;
  if (sometimes()) x *= std::pow(10, decades * (2 * random.uniform() - 1));
  x.bottomRows(x.rows() - 1) =
      with_missing_cells(x.bottomRows(x.rows() - 1), gaps ? 0.2 : 0, random);
  return x;
}

/// A rotation, a change of unit and a shift of the points, and a new order of the rows.
struct Motion {
  Motion(Index n, Index d, Random& random)
      : order(sc::detail::order_by(datasets::normal(n, 1, random))),
        linear(datasets::normal(d, d, random)),
        unit(std::pow(10, 12 * random.uniform() - 6)),
        shift(100 * datasets::normal(1, d, random)) {
    for (Index c = 0; c < d; ++c) {
      for (Index j = 0; j < 2 * c; ++j)
        linear.col(c) -= linear.col(j % c).dot(linear.col(c)) * linear.col(j % c);
      linear.col(c).normalize();
    }
  }

  MatrixXd move(const MatrixXd& x) const {
    return unit * (x.lazyProduct(linear).rowwise() + shift.row(0));
  }
  MatrixXd reorder(const MatrixXd& x) const { return sc::detail::take_rows(x, order); }

  std::vector<Index> order;
  MatrixXd linear;
  double unit;
  MatrixXd shift;
};

}  // namespace

TEMPLATE_TEST_CASE("c-means gives memberships on the simplex, and predicts them again",
                   "[property]", float, double) {
  for_each_case([](Random& random) {
    sc::CMWFOptions options{.n_clusters = 1 + random.below(6),
                            .random_state = random.next(),
                            .allow_missing = random.below(4) == 0};
    const MatrixXd x =
        awkward_table(random, options.allow_missing, sizeof(TestType) == 8 ? 290 : 28);
    if (random.below(4) == 0) options.noise_distance = std::abs(x(0, 0));
    const VectorXd weights =
        datasets::normal(random.below(4) == 0 ? x.rows() : 0, 1, random).array().exp();
    with_any_weight(random, [&]<class Weight>(const Weight& weight) {
      using Estimator = sc::CMWFFuzzyCMeans<Weight, TestType>;
      const auto fcm =
          (random.below(2) == 0 ? Estimator(options) : Estimator(options, weight)).fit(x, weights);
      REQUIRE(on_simplex(fcm.memberships().template cast<double>(),
                         sizeof(TestType) == 8 ? 1e-9 : 1e-4));
      REQUIRE(fcm.centers().allFinite());
      REQUIRE(fcm.predict_proba(x) == fcm.memberships());
      REQUIRE(fcm.predict(x) == fcm.labels());
    });
  });
}

TEST_CASE("EVCLUS gives masses on the simplex", "[property]") {
  const std::array sets{sc::FocalSets::simple(), sc::FocalSets().with_empty_set(),
                        sc::FocalSets::pairs(), sc::FocalSets::full()};
  const std::array metrics{sc::Metric::euclidean, sc::Metric::manhattan, sc::Metric::cosine,
                           sc::Metric::precomputed};
  for_each_case([&](Random& random) {
    sc::EVCLUSOptions options{.n_clusters = 1 + random.below(4),
                              .max_iter = 40,
                              .n_init = 1 + random.below(2),
                              .metric = metrics[random.below(4)],
                              .random_state = random.next(),
                              .focal_sets = sets[random.below(4)],
                              .allow_missing = random.below(4) == 0,
                              .coverage = static_cast<sc::Coverage>(random.below(3)),
                              .n_landmarks = 1};
    const bool square = options.metric == sc::Metric::precomputed;
    MatrixXd x = awkward_table(random, options.allow_missing && !square, square ? 140 : 290);
    if (square)
      x = with_unknown_pairs(datasets::distances(x, x),
                             options.allow_missing ? random.uniform() : 0, random);
    if (random.below(3) == 0)
      options.scaling = random.below(2) == 0 ? sc::Scaling::max() : sc::Scaling::gaussian(2);
    if (random.below(4) == 0) {
      options.must_link = {{0, 1}, {1, 2}};
      options.cannot_link = {{2, 3}, {3, x.rows() - 1}};
    }
    const auto ev = sc::EVCLUS(options).fit(x);
    REQUIRE(on_simplex(ev.masses()));
    REQUIRE(on_simplex(ev.memberships()));
    REQUIRE(on_simplex(ev.extend(x.topRows(3)).masses()));
    REQUIRE(std::isfinite(ev.stress()));
  });
}

TEST_CASE("moving the points does not change c-means", "[property]") {
  for_each_case([](Random& random) {
    const Index k = 2 + random.below(4);
    const MatrixXd x =
        datasets::blobs(30 + random.below(100), 1 + random.below(6), k, random.next(), 5).x;
    const MatrixXd start =
        sc::detail::take_rows(x, random.spread_sample(x.rows(), k)).array() + 0.1;
    const Motion motion(x.rows(), x.cols(), random);
    with_any_weight(random, [&](const auto& weight) {
      const auto fit = [&](const MatrixXd& points, const MatrixXd& centers) {
        return sc::CMWFFuzzyCMeans({.n_clusters = k, .init_centers = centers}, weight)
            .fit(points)
            .memberships();
      };
      CHECK(gap(fit(motion.reorder(motion.move(x)), motion.move(start)),
                motion.reorder(fit(x, start))) <= 1e-9);
    });
  });
}

TEST_CASE("moving the points does not change what an ensemble finds", "[property]") {
  for_each_case([](Random& random) {
    const Index k = 2 + random.below(4);
    const MatrixXd x =
        datasets::blobs(60 + random.below(100), 1 + random.below(6), k, random.next(), 5).x;
    const Motion motion(x.rows(), x.cols(), random);
    sc::EVCLUS ev({.n_clusters = k, .random_state = 0});
    const MatrixXd masses = ev.fit(x).masses();
    CHECK(gap(ev.fit(motion.move(x)).masses(), masses) <= 1e-3);
  });
}

TEST_CASE("moving the points does not change EVCLUS", "[property]") {
  for_each_case([](Random& random) {
    const Index k = 2 + random.below(4);
    const Dataset data =
        datasets::blobs(30 + random.below(100), 1 + random.below(6), k, random.next(), 5);
    MatrixXd start = 0.5 * random_masses(data.x.rows(), k + 1, random);
    for (Index i = 0; i < start.rows(); ++i) start(i, data.labels[i]) += 0.5;
    const Motion motion(data.x.rows(), data.x.cols(), random);
    const double d0 = random.below(2) == 0 ? 0 : 3 + 5 * random.uniform();
    const auto fit = [&](const MatrixXd& points, const MatrixXd& masses, double unit) {
      const auto scaling = d0 > 0 ? sc::Scaling::gaussian(unit * d0) : sc::Scaling::max();
      return sc::EVCLUS({.n_clusters = k, .scaling = scaling, .init_masses = masses})
          .fit(points)
          .masses();
    };
    CHECK(gap(fit(motion.reorder(motion.move(data.x)), motion.reorder(start), motion.unit),
              motion.reorder(fit(data.x, start, 1))) <= 1e-3);
  });
}
