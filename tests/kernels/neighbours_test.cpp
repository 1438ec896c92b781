// The searches and coordinates that come from dissimilarities, against plain loops.
#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/dissimilarity/memo.hpp"
#include "soft_clustering/dissimilarity/nearest_others.hpp"
#include "soft_clustering/dissimilarity/principal_coordinates.hpp"
#include "support/helpers.hpp"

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

TEST_CASE("rounding in float loses no neighbour", "[kernel]") {
  const Index d = GENERATE(2, 70);
  const auto metric = GENERATE(sc::Metric::euclidean, sc::Metric::cosine);
  Random random(d);
  MatrixXd x = datasets::normal(300, d, random).array().cube();
  SECTION("with heavy tails") {}
  SECTION("with ties") {
    x = (3 * x).array().round() + 0.5;
  }
  SECTION("in a group whose own distances float cannot hold") {
    x.bottomRows(100).array() += 1e6;
  }
  SECTION("beside a wild cell") {
    x(7, 1) = 1e40;
  }
  at_every_vector_size([&] {
    const sc::detail::Threads threads(2);
    const sc::detail::FeatureObjects objects(x, {metric, false, threads});
    const auto found = nearest_others(objects, 24, threads);
    MatrixXd all = square_matrix(objects, threads), got(24, 300);
    for (Index i = 0; i < 300; ++i) {
      for (Index s = 0; s < 24; ++s) got(s, i) = all(found.slots(i)[s].who, i);
      REQUIRE(found.slots(i)[23].d == Approx(got(23, i)).epsilon(1e-12));
      std::sort(all.col(i).begin(), all.col(i).end());
    }
    CHECK(((all.middleRows(1, 24) - got).array().abs() <= 1e-12 * got.array()).all());
  });
}

TEST_CASE("principal coordinates keep the distances of points that have few axes", "[kernel]") {
  const auto [n, d] = GENERATE(table<Index, Index>({{40, 3}, {90, 60}, {1100, 5}}));
  Random random(n);
  const MatrixXd flat = datasets::normal(n, 3, random) * Eigen::Vector3d(9, 3, 1).asDiagonal();
  MatrixXd turn = datasets::normal(d, 3, random);
  sc::detail::orthonormalise(turn);
  const MatrixXd x = flat.lazyProduct(turn.transpose()).array() + 1e4;
  const MatrixXd distances = datasets::distances(x, x);
  const sc::detail::StridedSource<double> source(distances);
  const sc::detail::Threads threads(2);
  const sc::detail::MatrixObjects given(source, false);
  const sc::detail::FeatureObjects features(x, {sc::Metric::euclidean, false, threads});
  for (const auto* objects : std::array<const sc::detail::Objects*, 2>{&given, &features}) {
    const auto [points, unit, total] =
        principal_coordinates(*objects, std::vector<double>(n, 1), 3, threads);
    // From landmarks, the axes are not quite at right angles.
    const double tolerance = objects == &given && n > 1000 ? 0.01 : 1e-4;
    CHECK(gap(unit * datasets::distances(points, points), distances) <
          tolerance * distances.maxCoeff());
    const VectorXd variances = points.colwise().squaredNorm() / n;
    CHECK(std::is_sorted(variances.begin(), variances.end(), std::greater()));
    CHECK(variances.sum() == Approx(total).epsilon(5 * tolerance));
  }
}
