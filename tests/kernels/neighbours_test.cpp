// What walks are built from, against plain loops.
#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/dissimilarity/memo.hpp"
#include "soft_clustering/evclus/walks/ball_fit.hpp"
#include "soft_clustering/evclus/walks/shapes.hpp"
#include "support/helpers.hpp"

namespace {

/// The arcs of a graph as a square matrix.
MatrixXd weights_of(const sc::detail::WalkGraph& graph) {
  MatrixXd weights = MatrixXd::Zero(graph.size(), graph.size());
  for (Index i = 0; i < graph.size(); ++i) {
    for (const auto& [j, weight] : graph.arcs(i)) weights(i, j) += weight;
  }
  return weights;
}

/// Joins the two groups with the highest score until `count` are left.
sc::Labels join_greedily(Index n, Index count, const auto& score) {
  MatrixXd members = MatrixXd::Identity(n, n);
  for (Index left = n; left > count; --left) {
    std::tuple<double, Index, Index> best{-infinity, 0, 0};
    for (Index a = 0; a < left; ++a) {
      for (Index b = 0; b < a; ++b)
        best = std::max(best, {score(members.col(a), members.col(b)), a, b});
    }
    members.col(std::get<2>(best)) += members.col(std::get<1>(best));
    members.col(std::get<1>(best)) = members.col(left - 1).eval();
  }
  return sc::detail::row_argmax(members, count);
}

bool same_partition(const sc::Labels& a, const sc::Labels& b) {
  for (Index e = 0; e < a.size() * a.size(); ++e) {
    if ((a[e % a.size()] == a[e / a.size()]) != (b[e % a.size()] == b[e / a.size()])) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("a memo gives any block of its source, and asks for each pair once", "[kernel]") {
  constexpr Index n = 100;
  Random random(0);
  const MatrixXd x = datasets::normal(n, 2, random);
  const MatrixXd square = datasets::distances(x, x);
  MatrixXd calls = MatrixXd::Zero(n, n);
  const auto source = sc::pairwise(n, [&](Index i, Index j) {
    ++calls(i, j);
    return square(i, j);
  });
  const sc::detail::Memo memo(source);
  for (int turn = 0; turn < 50; ++turn) {
    const Index row = random.below(n), col = random.below(n);
    MatrixXd block(1 + random.below(n - row), 1 + random.below(n - col));
    memo.copy_block(row, col,
                    sc::detail::as_block(block.data(), block.rows(), block.cols(), block.rows()));
    CHECK(block == square.block(row, col, block.rows(), block.cols()));
  }
  CHECK(calls.maxCoeff() == 1);
}

TEST_CASE("the nearest neighbours are those of a full sort", "[kernel]") {
  const Index n = GENERATE(2, 20, 33, 300);
  const Index k = GENERATE(1, 24);
  Random random(n);
  MatrixXd x = datasets::normal(n, 2, random);
  if (GENERATE(false, true)) x = (2 * x).array().round();  // ties
  const MatrixXd d = with_unknown_pairs(datasets::distances(x, x), 0.2, random);
  const sc::detail::StridedSource<double> source(d);
  const sc::detail::MatrixObjects objects(source, true);
  at_every_vector_size([&] {
    const auto found = nearest_others(objects, k, sc::detail::Threads(2));
    for (Index i = 0; i < n; ++i) {
      std::vector<std::pair<double, Index>> expected, got;
      for (Index j = 0; j < n; ++j) {
        if (j != i && !std::isnan(d(i, j))) expected.emplace_back(d(i, j), j);
      }
      std::sort(expected.begin(), expected.end());
      expected.resize(std::min<Index>(k, std::ssize(expected)));
      for (const auto& [distance, j] : found.of(i)) got.emplace_back(distance, j);
      REQUIRE(got == expected);
    }
  });
}

TEST_CASE("the triangle inequality rules out no neighbour", "[kernel]") {
  Random random(0);
  MatrixXd x = datasets::normal(1200, 2, random).array().cube();
  if (GENERATE(false, true)) x = (50 * x).array().round();
  const sc::detail::Threads threads(2);
  const sc::detail::FeatureObjects objects(x, {sc::Metric::euclidean, false, threads});
  const auto pruned = nearest_others(objects, 24, threads);
  const auto all = nearest(objects, objects, 25, threads);
  Index wrong = 0;
  for (Index i = 0; i < 1200; ++i) {
    for (Index s = 0; s < 24; ++s) wrong += pruned.slots(i)[s].d != all.slots(i)[s + 1].d;
  }
  CHECK(wrong == 0);
}

TEST_CASE("dissimilarities alone give the distances to weighted means", "[kernel]") {
  Random random(1);
  const MatrixXd x = datasets::normal(70, 4, random);
  const Index k = GENERATE(3, 37);
  const MatrixXd weights = random_masses(k, 70, random);
  const MatrixXd means = weights.lazyProduct(x);
  const MatrixXd expected = (datasets::distances(means, x) / 2).array().square();
  const MatrixXd between = (datasets::distances(means, means) / 2).array().square();
  sc::detail::Centres centres{sc::detail::Shares(k), {}};
  for (Index e = 0; e < weights.size(); ++e) centres.shares[e % k].push_back({e / k, weights(e)});
  const MatrixXd d = datasets::distances(x, x);
  const sc::detail::StridedSource<double> source(d);
  const sc::detail::Threads threads(2);
  const sc::detail::MatrixObjects given(source, false);
  const sc::detail::FeatureObjects features(x, {sc::Metric::euclidean, false, threads});
  at_every_vector_size([&] {
    for (const auto* objects : std::array<const sc::detail::Objects*, 2>{&given, &features}) {
      sc::detail::MeanSquares squares(*objects, 2, threads);
      CHECK(gap(squares.from_anchors(centres), expected) < 1e-12);
      CHECK(gap(sc::detail::MeanSquares(given, 2, threads).from(given, centres), expected) < 1e-12);
      CHECK(gap(squares.between(centres), between) < 1e-12);
    }
  });
}

TEST_CASE("a mixture is the same from features and from their distances", "[kernel]") {
  using sc::detail::BallFit, sc::detail::BallState;
  const Dataset data = datasets::blobs(400, 3, 37, 0, 3);
  const MatrixXd d = datasets::distances(data.x, data.x);
  const sc::detail::StridedSource<double> source(d);
  const sc::detail::Threads threads(2);
  const sc::detail::MatrixObjects given(source, false);
  const sc::detail::FeatureObjects features(data.x, {sc::Metric::euclidean, false, threads});
  std::vector<double> dimensions;
  for (const auto* objects : std::array<const sc::detail::Objects*, 2>{&given, &features}) {
    BallFit fit(*objects, std::vector<double>(400, 1), 1, {}, threads);
    BallState state = fit.k_means(data.labels, 37);
    // Only the centres that moved were measured again in each pass.
    MatrixXd expected = fit.squares().from(*objects, state.centres);
    for (Index k = 0; k < 37; ++k) {
      for (const auto& [i, weight] : state.centres.shares[k])
        expected(k, i) /= std::pow(std::max(1 - weight, 0.5), 2);
    }
    CHECK(gap(state.squares, expected) < 1e-9);
    dimensions.push_back(fit.dimensions(fit.mixture(std::move(state), true)));
  }
  CHECK(dimensions[1] == Approx(dimensions[0]).epsilon(1e-9));
}

TEST_CASE("round clusters give the posterior, without its negligible entries", "[kernel]") {
  const Index k = GENERATE(1, 5, 37);
  Random random(k);
  const MatrixXd squares = 10 * datasets::normal(k, 50, random).array().square();
  const VectorXd levels = datasets::normal(k, 1, random);
  const sc::detail::Balls balls{{}, {levels.begin(), levels.end()}, std::vector<double>(k, 2)};
  const MatrixXd logs = (-2 * squares).colwise() + levels;
  const MatrixXd odds = (logs.rowwise() - logs.colwise().maxCoeff()).unaryExpr([](double x) {
    return x < sc::detail::log_of_negligible ? 0 : std::exp(x);
  });
  const sc::detail::Threads threads(2);
  at_every_vector_size([&] {
    CHECK(gap(balls.chances(squares, threads).dense(k),
              odds * odds.colwise().sum().cwiseInverse().asDiagonal()) < 1e-12);
    CHECK(gap(balls.chances(squares, threads, true).dense(k), odds.array().floor()) == 0);
  });
}

TEST_CASE("the quick joins and walks are those of their definitions", "[kernel]") {
  Random random(GENERATE(0, 1, 2));
  const MatrixXd x = datasets::normal(40, 3, random);
  const sc::detail::Threads threads(1);
  const sc::detail::FeatureObjects objects(x, {sc::Metric::euclidean, false, threads});
  sc::detail::Neighbourhood around(objects, {}, threads);
  const auto& [graph, hierarchy] = *around.terrain(2).views[2];
  const MatrixXd weights = weights_of(graph);
  const VectorXd volume = column(graph.volume);

  const Index count = hierarchy.pieces(0).maxCoeff() + 6;
  const sc::Labels pieces = hierarchy.pieces(5);
  CHECK(same_partition(pieces, join_greedily(40, count, [&](const VectorXd& a, const VectorXd& b) {
                         return a.dot(weights.lazyProduct(b)) / a.dot(volume) / b.dot(volume);
                       })));

  const MatrixXd step = volume.cwiseInverse().asDiagonal() *
                        (weights + MatrixXd((volume - column(graph.degree)).asDiagonal()));
  const MatrixXd start = sc::detail::SparseChances(pieces).dense(count).transpose();
  CHECK(
      gap(step_back(graph, step_back(graph, sc::detail::SparseChances(pieces), count, 0), count, 0)
              .dense(count)
              .transpose(),
          step.lazyProduct(step.lazyProduct(start).eval())) < 1e-12);

  const MatrixXd squares = datasets::distances(x, x).array().square();
  CHECK(same_partition(sc::detail::ward(squares, std::vector<double>(40, 1), 4),
                       join_greedily(40, 4, [&](const VectorXd& a, const VectorXd& b) {
                         const VectorXd between =
                             x.transpose().lazyProduct(a / a.sum() - b / b.sum());
                         return -between.squaredNorm() * a.sum() * b.sum() / (a.sum() + b.sum());
                       })));
}
