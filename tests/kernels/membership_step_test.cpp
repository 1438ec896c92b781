#include "soft_clustering/cmwf/weights/membership_step.hpp"

#include "soft_clustering/cmwf/weights.hpp"
#include "support/helpers.hpp"

namespace {

using namespace sc::weights;

template <class T>
sc::detail::MembershipStep<T> step_named(const std::string& name, double parameter) {
  using sc::detail::make_step;
  if (name == "g1") return make_step<T>(G1(parameter));
  if (name == "g2") return make_step<T>(G2());
  if (name == "g3") return make_step<T>(G3(parameter));
  if (name == "g4") return make_step<T>(G4());
  if (name == "g5") return make_step<T>(G5());
  if (name == "g6") return make_step<T>(G6(parameter));
  return make_step<T>(G7(parameter));
}

/// The memberships for each row of squared distances, and the total objective.
template <class T>
std::pair<MatrixXd, double> solve_rows(const sc::detail::MembershipStep<T>& step,
                                       const MatrixXd& d) {
  const sc::detail::Panels<T> table(d), ones(MatrixXd::Ones(d.rows(), 1)), scratch(128, d.cols());
  const double objective = step({table.span(), ones.span().data, scratch.span().data, true});
  MatrixXd u(d.rows(), d.cols());
  table.span().copy_to(u.data(), d.rows(), d.rows());
  return {u, objective};
}

/// Hides a weight's closed form.
template <class Weight>
struct Plain {
  Weight weight;
  double value(double u) const { return weight.value(u); }
  double derivative(double u) const { return weight.derivative(u); }
};

template <class T, class Weight>
void check_against_bisection(const Weight& weight) {
  const double tolerance = sizeof(T) == 8 ? 1e-9 : 1e-4;
  const auto step = sc::detail::make_step<T>(weight);
  Random random(5);
  for (const Index k : {2, 7, 35}) {
    MatrixXd d = datasets::normal(24, k, random);
    for (Index i = 0; i < d.rows(); ++i)
      d.row(i) *= 0.01 * std::pow(1.35, i);  // near ties to 1e10 apart
    d = d.array().exp().matrix().cast<T>().template cast<double>();
    MatrixXd expected = d;
    double objective = 0;
    for (Index i = 0; i < d.rows(); ++i) {
      expected.row(i) = oracle::memberships(weight, d.row(i));
      for (Index j = 0; j < k; ++j)
        objective += expected(i, j) > 1e-16 ? weight.value(expected(i, j)) * d(i, j) : 0;
    }
    at_every_vector_size([&] {
      const auto [u, total] = solve_rows(step, d);
      CHECK(gap(u, expected) <= tolerance);
      CHECK(total == Approx(objective).epsilon(10 * tolerance));
    });
  }
}

}  // namespace

TEMPLATE_TEST_CASE("the 91 exact memberships", "[kernel]", float, double) {
  const double tolerance = sizeof(TestType) == 8 ? 1e-9 : 1e-4;
  const MatrixXd cases =
      datasets::read_csv(SOFT_CLUSTERING_TESTS_DIR "/data/memberships.csv", true);
  std::ifstream names(SOFT_CLUSTERING_TESTS_DIR "/data/memberships.csv");
  std::string line;
  std::getline(names, line);
  REQUIRE(cases.rows() == 91);
  for (Index c = 0; std::getline(names, line); ++c) {
    CAPTURE(line);
    const auto step = step_named<TestType>(line.substr(0, 2), cases(c, 1));
    at_every_vector_size([&] {
      const auto [u, objective] = solve_rows(step, cases.block(c, 2, 1, 4));
      CHECK(gap(u, cases.block(c, 6, 1, 4)) <= tolerance);
      CHECK(std::abs(objective - cases(c, 10)) <= tolerance * cases(c, 10));
    });
  }
}

TEMPLATE_TEST_CASE("every membership step matches bisection", "[kernel]", float, double) {
  SECTION("G1") {
    check_against_bisection<TestType>(G1(GENERATE(1.05, 2.0, 2.5)));
  }
  SECTION("G2") {
    check_against_bisection<TestType>(G2());
  }
  SECTION("G3") {
    check_against_bisection<TestType>(G3(GENERATE(1.05, 1.15, 1.5, 2.0, 4.0)));
  }
  SECTION("G4") {
    check_against_bisection<TestType>(G4());
  }
  SECTION("G5") {
    check_against_bisection<TestType>(G5());
  }
  SECTION("G6") {
    check_against_bisection<TestType>(G6(GENERATE(0.1, 0.9)));
  }
  SECTION("G7") {
    check_against_bisection<TestType>(G7(GENERATE(0.009, 0.5, 20.0)));
  }
  SECTION("a circle") {
    check_against_bisection<TestType>(CircleWeight());
  }
  SECTION("G6 by root finding") {
    check_against_bisection<TestType>(Plain<G6>{G6(0.3)});
  }
  SECTION("G7 by root finding") {
    check_against_bisection<TestType>(Plain<G7>{G7(5)});
  }
}

TEMPLATE_TEST_CASE("a row has the same bits alone and among many", "[kernel]", float, double) {
  const auto [name, parameter] = GENERATE(
      table<std::string, double>({{"g1", 2}, {"g1", 1.2}, {"g3", 1.1}, {"g3", 1.5}, {"g5", 0}}));
  const Index k = GENERATE(1, 5, 40);
  CAPTURE(name, parameter, k);
  const auto step = step_named<TestType>(name, parameter);
  Random random(k);
  MatrixXd d = datasets::normal(300, k, random).array().exp();
  d.col(0).head(100) *= 1e-3;  // where G5 drops centres
  d(150, 0) = 0;
  at_every_vector_size([&] {
    const MatrixXd u = solve_rows(step, d).first;
    CHECK((u.rowwise().sum().array() - 1).abs().maxCoeff() < (sizeof(TestType) == 8 ? 1e-9 : 1e-4));
    for (const Index i : {0, 99, 149, 151, 299})
      CHECK(gap(solve_rows(step, d.row(i)).first, u.row(i)) == 0);
  });
}

TEST_CASE("the classical step is exact where a product of distances leaves the range", "[kernel]") {
  const double scale = GENERATE(1e-290, 1e-80, 1e-55, 1.0, 1e55, 1e80, 1e290);
  const MatrixXd d{{4, 1, 2, 8, 8}};
  at_every_vector_size([&] {
    const auto [u, objective] =
        solve_rows(sc::detail::make_step<double>(G1()), scale * d.replicate(32, 1));
    CHECK(gap(u.row(0), d.cwiseInverse() / 2) < 1e-15);
    CHECK(objective / scale == Approx(16).epsilon(1e-14));
  });
}

TEST_CASE("a very steep weight is exact, or refused where its derivative underflows", "[kernel]") {
  check_against_bisection<double>(G3(GENERATE(20.0, 60.0)));
  CHECK_THROWS_WITH(solve_rows(sc::detail::make_step<float>(G3(20)), MatrixXd::Ones(1, 40)),
                    says("too steep for 40 clusters"));
}

TEST_CASE("root finding is exact where a centre is about to drop out", "[kernel]") {
  const G7 weight(3);
  const auto closed_form = sc::detail::make_step<double>(weight);
  Random random(0);
  MatrixXd d = MatrixXd::Ones(2000, 3);
  d.col(1) = VectorXd::LinSpaced(d.rows(), 1, 15);
  const MatrixXd of_two = solve_rows(closed_form, d.leftCols(2)).first;
  for (Index i = 0; i < d.rows(); ++i) {
    d(i, 2) = weight.derivative(of_two(i, 0)) / weight.derivative(0) *
              (1 + 2e-6 * (random.uniform() - 0.5));
  }
  CHECK(gap(solve_rows(sc::detail::make_step<double>(Plain<G7>{weight}), d).first,
            solve_rows(closed_form, d).first) < 1e-9);
}

TEMPLATE_TEST_CASE("a point on centres is shared among those alone", "[kernel]", float, double) {
  const auto [name, parameter] = GENERATE(table<std::string, double>({{"g1", 2},
                                                                      {"g1", 30},
                                                                      {"g2", 0},
                                                                      {"g3", 3},
                                                                      {"g4", 0},
                                                                      {"g5", 0},
                                                                      {"g6", 0.5},
                                                                      {"g7", 900}}));
  CAPTURE(name, parameter);
  const auto step = step_named<TestType>(name, parameter);
  at_every_vector_size([&] {
    const auto [u, objective] = solve_rows(step, MatrixXd{{1e-20, 0, 4}, {0, 3, 0}});
    CHECK(gap(u.row(0), MatrixXd{{0, 1, 0}}) == 0);
    CHECK(gap(u.row(1), MatrixXd{{0.5, 0, 0.5}}) < 1e-6);
    CHECK(objective == 0);
  });
}

TEST_CASE("a weight that breaks an axiom is refused", "[kernel]") {
  struct Formula {
    std::function<double(double)> value, derivative;
  };
  const auto check = [](const Formula& weight) { sc::detail::make_step<double>(weight); };
  const auto square = [](double u) { return u * u; };
  const auto twice = [](double u) { return 2 * u; };
  CHECK_NOTHROW(check({square, twice}));
  CHECK_THROWS_WITH(check({square, square}), says("slope of value()"));
  CHECK_THROWS_WITH(check({[](double u) { return u; }, [](double) { return 1.0; }}),
                    says("convex"));
  CHECK_THROWS_WITH(
      check({[](double u) { return 2 * u * u - u; }, [](double u) { return 4 * u - 1; }}),
      says("increasing"));
  CHECK_THROWS_WITH(check({[](double u) { return u * u + 0.1; }, twice}), says("g(0) must be 0"));
  CHECK_THROWS_WITH(check({[](double u) { return u * u / 2; }, [](double u) { return u; }}),
                    says("g(1) must be 1"));
  CHECK_THROWS_WITH(check({[](double) { return missing; }, twice}), says("not finite"));
  STATIC_REQUIRE_FALSE(sc::WeightFunction<int>);
}

TEST_CASE("a bad parameter is refused with its range", "[kernel]") {
  for (const double m : {1.0, 0.8, missing}) CHECK_THROWS_WITH(G1(m), says("greater than 1"));
  CHECK_THROWS_WITH(G3(1), says("greater than 1"));
  for (const double beta : {0.0, 1.0, missing}) CHECK_THROWS_WITH(G6(beta), says("less than 1"));
  for (const double beta : {0.0, infinity}) CHECK_THROWS_WITH(G7(beta), says("greater than 0"));
}
