#include "soft_clustering/dissimilarity/census.hpp"
#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/evclus/objective/dense_stress.hpp"
#include "soft_clustering/evclus/objective/gapped_stress.hpp"
#include "soft_clustering/evclus/objective/list_stress.hpp"
#include "soft_clustering/evclus/objective/low_rank_matrix.hpp"
#include "soft_clustering/evclus/optimise/descend.hpp"
#include "soft_clustering/evclus/scaling/ensemble_scale.hpp"
#include "support/helpers.hpp"

namespace {

using sc::detail::MatrixObjects;
using sc::detail::Scale;
using sc::detail::StridedSource;
using sc::detail::Threads;

MatrixXd random_distances(Index n, Random& random) {
  const MatrixXd x = datasets::normal(n, 3, random);
  return datasets::distances(x, x);
}

/// Checks the objective that L-BFGS sees against the definition, and its gradient against central
/// differences in every softmax parameter.
void check_gradient(sc::Stress& stress, const std::vector<sc::FocalSet>& sets,
                    const MatrixXd& delta, const sc::detail::Links& links = {}) {
  Random random(2);
  const MatrixXd masses = random_masses(delta.rows(), std::ssize(sets), random);
  const sc::ClosedFormConflict conflict(sets);
  const sc::AnalyticGradient policy;
  const sc::detail::LinkPenalty penalty(links, 3, sets);
  sc::detail::Monitor monitor;
  sc::detail::Incumbent state(
      sc::detail::Objective<sc::ClosedFormConflict, sc::AnalyticGradient>{stress, conflict, policy,
                                                                          penalty},
      masses, {1, 0}, monitor);
  sc::detail::SoftmaxPhase objective(state);
  const double link_cost = 2 * stress.partners() / stress.norm() *
                           oracle::link_cost(masses, sets, links.must, links.cannot);
  const VectorXd parameters = masses.array().log().matrix().reshaped();
  VectorXd gradient, unused, measured = parameters;
  CHECK(objective(parameters, gradient) ==
        Approx(oracle::stress(masses, sets, delta) + link_cost).epsilon(1e-11));
  for (Index p = 0; p < parameters.size(); ++p) {
    const VectorXd step = 1e-4 * VectorXd::Unit(parameters.size(), p);
    measured[p] =
        (objective(parameters + step, unused) - objective(parameters - step, unused)) / 2e-4;
  }
  CHECK(gap(gradient, measured) < 1e-6 * gradient.cwiseAbs().maxCoeff());
}

}  // namespace

TEMPLATE_TEST_CASE("the tiled triangle multiplies as the full matrix does", "[kernel]", float,
                   double) {
  const double tolerance = sizeof(TestType) == 8 ? 1e-11 : 1e-4;
  const Index n = GENERATE(1, 2, 33, 64, 65, 130, 600);
  const auto scaling = GENERATE(sc::Scaling::max(), sc::Scaling::gaussian(2));
  Random random(n);
  const MatrixXd d = random_distances(n, random);
  MatrixXd x = datasets::normal(n, 2 + n % 5, random);
  x.col(n % 2).setZero();
  x.col(1 - n % 2).head(n - 1) *= n % 3;
  const MatrixXd delta = n == 1 ? d : oracle::scaled(d, scaling);
  at_every_vector_size([&] {
    sc::detail::Triangle<TestType> triangle(MatrixObjects(StridedSource<double>(d), false),
                                            Scale(scaling, d.maxCoeff()), Threads(2));
    const sc::detail::Panels<double> factors(x), sums(x);
    triangle.add_product(factors.span(), sums.span());
    MatrixXd product = x;
    sums.span().copy_to(product.data(), n, n);
    CHECK(gap(product, x + delta.lazyProduct(x)) < tolerance);
    CHECK(triangle.sum_of_squares() == Approx(delta.squaredNorm() / 2).epsilon(tolerance / 100));
  });
}

TEST_CASE("the gradient matches central differences", "[kernel]") {
  const auto sets = GENERATE(sc::FocalSets::simple(), sc::FocalSets::simple().with_empty_set(),
                             sc::FocalSets::pairs({{2, 0}}), sc::FocalSets::full())
                        .list(3);
  const auto scaling = sc::Scaling::gaussian(3);
  Random random(1);
  const MatrixXd d = random_distances(35, random);
  const auto triangle_in_double = [&](const MatrixXd& square) {
    return make_triangle(MatrixObjects(StridedSource<double>(square), true), Scale(scaling, 0),
                         Threads(1), true);
  };
  SECTION("over all pairs") {
    sc::detail::DenseStress stress(triangle_in_double(d), Threads(1));
    at_every_vector_size([&] { check_gradient(stress, sets, oracle::scaled(d, scaling)); });
  }
  SECTION("with links") {
    sc::detail::DenseStress stress(triangle_in_double(d), Threads(1));
    check_gradient(stress, sets, oracle::scaled(d, scaling), {{{0, 1}, {7, 1}}, {{2, 0}, {9, 30}}});
  }
  SECTION("over all but a few pairs") {
    MatrixXd some = with_unknown_pairs(d, 0.05, random);
    some.row(3).tail(20) = some.col(3).tail(20).setConstant(missing).transpose();
    const sc::detail::PairGraph unknown(
        list_pairs(MatrixObjects(StridedSource<double>(some), true), false), false);
    sc::detail::GappedStress stress(triangle_in_double(some), unknown, Threads(1));
    check_gradient(stress, sets, oracle::scaled(some, scaling));
  }
  SECTION("over the low-rank δ of an ensemble") {
    const auto shares = [&]() -> VectorXd {
      return 0.1 + 0.9 * random_masses(35, 2, random).col(0).array();
    };
    const VectorXd typicality = shares();
    const MatrixXd first = random_masses(35, 3, random);
    std::vector<sc::detail::Vote> votes;
    MatrixXd expected = MatrixXd::Zero(35, 35);
    for (const double weight : {0.3, 0.7}) {
      const MatrixXd chances = 0.9 * first + 0.1 * random_masses(35, 3, random);
      const VectorXd reliability = shares();
      votes.push_back(
          {sc::detail::chances_from(chances, 3), weight, {reliability.begin(), reliability.end()}});
      expected += weight * oracle::scaled_by_vote(chances, typicality, reliability, sets);
    }
    const sc::detail::LowRank delta =
        sc::detail::EnsembleScale(votes, sc::detail::entries(typicality),
                                  sc::detail::row_argmax(first), sets, 3)
            .delta();
    CHECK(delta(3, 20) == Approx(expected(3, 20)));
    at_every_vector_size([&] {
      sc::detail::DenseStress stress(std::make_unique<sc::detail::LowRankMatrix>(delta, Threads(2)),
                                     Threads(2));
      check_gradient(stress, sets, expected);
    });
  }
  SECTION("over the known pairs") {
    const MatrixXd some = with_unknown_pairs(d, 0.5, random);
    const sc::detail::PairGraph graph(list_pairs(MatrixObjects(StridedSource<double>(some), true)),
                                      false);
    at_every_vector_size([&] {
      sc::detail::ListStress stress(graph, Scale(scaling, 0), Threads(1));
      check_gradient(stress, sets, oracle::scaled(some, scaling));
    });
  }
}

TEST_CASE("sums over listed rows match plain products", "[kernel]") {
  namespace simd = sc::detail::simd;
  Random random(6);
  const MatrixXd w = datasets::normal(20, GENERATE(1, 4, 7, 19), random);
  std::vector<std::int32_t> indices = {3, 19, 0, 3, 8, 11, 5};
  indices.resize(indices.size() + simd::ListedRows::lookahead);
  const Index count = GENERATE(0, 1, 4, 7);
  const MatrixXd listed = sc::detail::take_rows(w, {indices.begin(), indices.begin() + count});
  at_every_vector_size([&] {
    const simd::PaddedRows padded(w.rows(), w.cols());
    for (Index e = 0; e < w.size(); ++e) padded.row(e % 20)[e / 20] = w(e);
    const simd::ListedRows rows{padded.row(0), padded.width(), indices.data(), count};
    VectorXd dots(8), sum(rows.width);
    MatrixXd gram(rows.width, rows.width);
    simd::dispatch<simd::DotRows>(rows, padded.row(0), dots.data());
    simd::dispatch<simd::SumRows>(rows, w.data(), sum.data());
    simd::dispatch<simd::GramOfRows>(rows, gram.data());
    CHECK(gap(dots.head(count), listed.lazyProduct(w.row(0).transpose())) < 1e-12);
    CHECK(gap(sum.head(w.cols()), listed.transpose().lazyProduct(w.col(0).head(count))) < 1e-12);
    CHECK(gap(gram.topLeftCorner(w.cols(), w.cols()), listed.transpose().lazyProduct(listed)) <
          1e-12);
  });
}

TEST_CASE("on float tiles, small changes in the stress stay accurate", "[kernel]") {
  Random random(3);
  const MatrixXd d = random_distances(200, random);
  const auto sets = sc::FocalSets::simple().list(4);
  const sc::ClosedFormConflict conflict(sets);
  sc::detail::DenseStress stress(MatrixObjects(StridedSource<double>(d), false),
                                 Scale(sc::Scaling::max(), d.maxCoeff()), Threads(1));
  const MatrixXd a = random_masses(200, 5, random);
  const MatrixXd b = a + 1e-6 * (random_masses(200, 5, random) - a);
  const MatrixXd delta = d / d.maxCoeff();
  MatrixXd residuals;
  const double before = sc::AnalyticGradient()(stress, conflict, a, residuals);
  const double change = sc::AnalyticGradient()(stress, conflict, b, residuals) - before;
  CHECK(change ==
        Approx(oracle::stress(b, sets, delta) - oracle::stress(a, sets, delta)).epsilon(1e-4));
}

TEST_CASE("each metric matches its definition, with and without missing cells", "[kernel]") {
  const auto metric = GENERATE(sc::Metric::euclidean, sc::Metric::manhattan, sc::Metric::cosine);
  const bool gaps = GENERATE(false, true);
  Random random(4);
  const MatrixXd x = with_missing_cells(1e6 * (datasets::normal(70, 5, random).array() + 0.5),
                                        gaps ? 0.2 : 0, random);
  MatrixXd expected(70, 70);
  for (Index e = 0; e < expected.size(); ++e) {
    const auto sum = [&](auto term) {
      return oracle::partial_sum(x.row(e % 70), x.row(e / 70), term);
    };
    if (metric == sc::Metric::euclidean)
      expected(e) = std::sqrt(oracle::squared_distance(x.row(e % 70), x.row(e / 70)));
    if (metric == sc::Metric::manhattan)
      expected(e) = sum([](double a, double b) { return std::abs(a - b); });
    if (metric == sc::Metric::cosine) {
      expected(e) =
          1 - sum(std::multiplies()) / std::sqrt(sum([](double a, double) { return a * a; }) *
                                                 sum([](double, double b) { return b * b; }));
    }
  }
  at_every_vector_size([&] {
    const StridedSource<double> source(x);
    const auto objects = sc::detail::make_objects(source, {metric, gaps, Threads(1)});
    const MatrixXd got = square_matrix(*objects->subset(sc::detail::all_indices(70)), Threads(1));
    CHECK(gap(got, expected) < 1e-13 * expected.maxCoeff());
  });
}
