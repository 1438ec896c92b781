// K-means and Ward's method, against plain loops.
#include "soft_clustering/partition/k_means.hpp"

#include "soft_clustering/core/source.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "support/helpers.hpp"

namespace {

/// The labels are the nearest centres, and those are the weighted means.
void check_fixed_point(const sc::detail::KMeansResult& found, const MatrixXd& x,
                       const std::vector<double>& weights) {
  const MatrixXd centers = found.centers.cast<double>();
  const MatrixXd squares = datasets::distances(x, centers).cwiseAbs2();
  MatrixXd sums = MatrixXd::Zero(centers.rows(), x.cols());
  VectorXd totals = VectorXd::Zero(centers.rows());
  double inertia = 0;
  for (Index i = 0; i < x.rows(); ++i) {
    const int j = found.labels[i];
    REQUIRE(squares(i, j) <= squares.row(i).minCoeff() * (1 + 1e-5) + 1e-9);
    sums.row(j) += weights[i] * x.row(i);
    totals[j] += weights[i];
    inertia += weights[i] * squares(i, j);
  }
  CHECK(totals.minCoeff() > 0);
  CHECK(gap(sums.array().colwise() / totals.array(), centers) < 1e-4);
  CHECK(found.inertia == Approx(inertia).epsilon(1e-4));
}

}  // namespace

TEST_CASE("k-means ends at a fixed point of Lloyd's, with the same bits on any threads") {
  using namespace sc::detail;
  const auto [n, d, k] =
      GENERATE(table<Index, Index, Index>({{5, 1, 1}, {300, 3, 4}, {200, 70, 7}, {700, 37, 90}}));
  CAPTURE(n, d, k);
  const MatrixXd x = datasets::blobs(n, d, k, 0, 4).x;
  Random random(0);
  KMeansOptions options{.tol = 0};
  for (Index i = 0; i < n; ++i) options.weights.push_back(i % 7 == 3 ? 0 : 1 + random.uniform());
  at_every_vector_size([&, k = k] {
    options.threads = Threads(1);
    const KMeansResult found = k_means(x.cast<float>(), k, options);
    REQUIRE(found.centers.rows() == k);
    check_fixed_point(found, x, options.weights);
    options.threads = Threads(3);
    CHECK(k_means(x.cast<float>(), k, options).centers == found.centers);
  });
}

TEST_CASE("k-means finds uneven clusters, and many, in any unit") {
  using namespace sc::detail;
  const std::uint64_t seed = GENERATE(0, 1, 2);
  const auto finds = [&](const Dataset& data, double unit) {
    const sc::Matrix<float> x = (unit * data.x).cast<float>();
    return sc::adjusted_rand_index(k_means(x, data.n_clusters(), {.seed = seed}).labels,
                                   data.labels) > 0.999;
  };
  Random random(seed);
  CHECK(finds(datasets::blobs(datasets::spaced_centers(5, 2, 14, random), {600, 300, 30, 20, 20}, 1,
                              random),
              1e-30));
  CHECK(finds(datasets::blobs(800, 2, 40, seed, 10), 1e30));
  CHECK(finds(datasets::blobs(800, 30, 100, seed, 14), 1));
}

TEST_CASE("k-means gives each distinct row a cluster if K allows") {
  const MatrixXd distinct = datasets::blobs(6, 30, 6).x;
  const sc::detail::KMeansResult found =
      sc::detail::k_means(distinct.replicate(40, 1).cast<float>(), GENERATE(6, 7, 200));
  CHECK(found.centers.rows() == 6);
  CHECK(found.inertia == 0);
}

TEST_CASE("Lloyd's iteration refines centres, and fills an empty cluster") {
  using namespace sc::detail;
  const Index k = GENERATE(4, 90);
  const Dataset data = datasets::blobs(8 * k, 37, k, 0, 20);
  const FloatRows rows = float_rows(data.x.cast<float>(), {});
  MatrixXd start = MatrixXd::Constant(k, 37, 0.5);
  for (Index i = 0; i < 8 * k; ++i) start.row(data.labels[i]) += data.x.row(i) / 8;
  start.row(2) = start.row(1);
  const KMeansResult found = run_lloyd(rows, rows.enter(start), {.tol = 0});
  CHECK(found.labels == data.labels);
  check_fixed_point(found, data.x, std::vector<double>(8 * k, 1));
}

TEST_CASE("Ward's method joins what the greedy loop joins") {
  const Index k = GENERATE(1, 3, 40, 89, 90);
  Random random(k);
  const MatrixXd start = datasets::normal(5, 90, random);
  std::vector<double> start_weights(90);
  for (double& weight : start_weights) weight = 1 + 20 * random.uniform();

  MatrixXd centers = start;
  std::vector<double> weights = start_weights;
  std::vector<Index> open = sc::detail::all_indices(90);
  std::vector<Index> owner = open;
  while (std::ssize(open) > k) {
    std::tuple<double, Index, Index> best{infinity, 0, 0};
    for (const Index a : open) {
      for (const Index b : open) {
        const double apart = (centers.col(a) - centers.col(b)).squaredNorm();
        if (a < b) best = std::min(best, {apart / (1 / weights[a] + 1 / weights[b]), a, b});
      }
    }
    const auto [cost, a, b] = best;
    weights[a] += weights[b];
    centers.col(a) += weights[b] / weights[a] * (centers.col(b) - centers.col(a));
    std::replace(owner.begin(), owner.end(), b, a);
    std::erase(open, b);
  }
  at_every_vector_size([&] {
    const std::vector<int> groups =
        sc::detail::Ward(start.cast<float>(), start_weights, sc::detail::Threads()).cut(k);
    for (Index j = 0; j < 90; ++j) REQUIRE(open.at(groups[j]) == owner[j]);
  });
}

TEST_CASE("Ward's method joins the same when its centres are long") {
  Random random(0);
  sc::Matrix<float> padded = sc::Matrix<float>::Zero(3000, 20);
  padded.topRows(5) = datasets::normal(5, 20, random).cast<float>();
  const auto groups = [](const sc::Matrix<float>& centers) {
    return sc::detail::Ward(centers, std::vector<double>(20, 1), sc::detail::Threads()).cut(4);
  };
  CHECK(groups(padded) == groups(padded.topRows(5)));
}

TEST_CASE("k-means on sparse rows is that on their cells, and shuffling keeps each column") {
  using namespace sc::detail;
  const MatrixXd x = (datasets::blobs(300, 70, 20, 0, 8).x.array() - 1).cwiseMax(0);
  const FloatRows cells = float_rows(x.cast<float>(), {});
  const FloatRows entries(cells.weights, SparseRows(StridedSource<double>(x)), Threads());
  at_every_vector_size([&] {
    Random first(0), second(0);
    CHECK(gap(KMeansSearch(entries, 20, first).best_centers(1).cast<double>(),
              KMeansSearch(cells, 20, second).best_centers(1).cast<double>()) < 1e-5);
  });
  Random random(0);
  MatrixXd before = dense(*entries.sparse), after = dense(*entries.shuffled(300, random).sparse);
  CHECK(before != after);
  for (MatrixXd* table : {&before, &after}) {
    for (Index f = 0; f < x.cols(); ++f) std::sort(table->col(f).begin(), table->col(f).end());
  }
  CHECK(before == after);
}
