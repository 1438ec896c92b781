// The parts of an EVCLUS run, each by its defining conditions.
#include "soft_clustering/evclus/optimise/lbfgs.hpp"
#include "soft_clustering/evclus/optimise/simplex_qp.hpp"
#include "soft_clustering/evclus/optimise/step_control.hpp"
#include "support/helpers.hpp"

namespace {

/// Rosenbrock's valley, which has no value beyond x₀ = `wall`.
struct Valley {
  double operator()(const VectorXd& x, VectorXd& gradient) {
    const double across = x[1] - x[0] * x[0];
    gradient = Eigen::Vector2d(-400 * across * x[0] - 2 * (1 - x[0]), 200 * across);
    const double value = x[0] > wall ? missing : 100 * across * across + (1 - x[0]) * (1 - x[0]);
    if (value < least) std::tie(least, best) = std::pair(value, x);
    return value;
  }
  bool is_first_step() const { return steps == 0; }
  bool accept_step(double /*before*/, double /*after*/) { return ++steps < most_steps; }

  double wall = infinity, least = infinity;
  int most_steps = 200, steps = 0;
  VectorXd best{};
};

}  // namespace

TEST_CASE("the simplex programme ends where no move lowers it", "[kernel]") {
  Random random(0);
  for (int trial = 0; trial < 300; ++trial) {
    const Index size = 2 + random.below(12);
    const MatrixXd root =
        datasets::normal(1 + random.below(2 * size), size, random);  // often singular
    const MatrixXd curvature = root.transpose().lazyProduct(root);
    const VectorXd linear = root.transpose().lazyProduct(datasets::normal(root.rows(), 1, random));
    VectorXd mass = random_masses(1, size, random).transpose();
    if (trial % 2 == 0) mass = VectorXd::Unit(size, random.below(size));
    sc::detail::SimplexQp qp(size);
    VectorXd slope = curvature.lazyProduct(mass) + linear;
    qp.mass.assign(mass.begin(), mass.end());
    qp.slope.assign(slope.begin(), slope.end());
    qp.minimise(curvature);
    mass = column(qp.mass);
    slope = curvature.lazyProduct(mass) + linear;
    CAPTURE(trial);
    REQUIRE(on_simplex(mass.transpose()));
    REQUIRE(gap(column(qp.slope), slope) < 1e-9);
    REQUIRE(slope.dot(mass) - slope.minCoeff() < 1e-6);
  }
}

TEST_CASE("a line search meets both of Wolfe's conditions", "[kernel]") {
  Random random(0);
  for (int trial = 0; trial < 100; ++trial) {
    Valley f{.wall = 2.5, .steps = trial % 2};
    const VectorXd origin = datasets::normal(2, 1, random).cwiseMin(2);
    VectorXd x = origin, gradient;
    const double before = f(x, gradient);
    const VectorXd direction = -gradient / gradient.norm() * std::exp(3 * random.uniform() - 2);
    const double slope = gradient.dot(direction);
    double value = before;
    double step = 1;
    sc::detail::WolfeSearch<double>::LineSearch(f, value, x, gradient, step, direction, origin, {});
    REQUIRE(f.steps == trial % 2 + 1);
    REQUIRE(gap(x, origin + step * direction) == 0);
    REQUIRE(value <= before + 1e-4 * step * slope);
    REQUIRE(gradient.dot(direction) >= 0.9 * slope);
  }
}

TEST_CASE("L-BFGS follows a curved valley, and stops when it is told", "[kernel]") {
  Valley f{.wall = 1.1};
  sc::detail::run_lbfgs(f, Eigen::Vector2d(-1.2, 1));
  CHECK(gap(f.best, Eigen::Vector2d(1, 1)) < 1e-6);
  Valley brief{.most_steps = 3};
  sc::detail::run_lbfgs(brief, Eigen::Vector2d(-1.2, 1));
  CHECK(brief.steps == 3);
}

TEST_CASE("the step shortens only when a step without momentum fails", "[kernel]") {
  sc::detail::StepControl control;
  CHECK_FALSE(control.settled_after(true, true));
  CHECK(control.momentum() == 0.25);
  CHECK_FALSE(control.settled_after(false, false));
  CHECK((control.rate() == 1 && control.momentum() == 0));
  CHECK_FALSE(control.settled_after(false, false));
  CHECK(control.rate() == 0.5);
  CHECK_FALSE(control.settled_after(false, true));
  CHECK(control.settled_after(false, true));  // the second small change in a row
}
