// Sparse rows give what their dense copy gives.
#include <Eigen/SparseCore>

#include "soft_clustering/metrics/profiles.hpp"
#include "soft_clustering/preparation.hpp"
#include "soft_clustering/scan.hpp"
#include "support/evclus.hpp"

namespace {

using SparseTable = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// Three topics. Each row has 25 words, of which a third are from any topic.
Dataset topics(Index n, Index words, std::uint64_t seed = 0) {
  Random random(seed);
  Dataset data;
  data.x.setZero(n, words);
  data.labels.resize(n);
  for (Index i = 0; i < n; ++i) {
    data.labels[i] = static_cast<int>(i % 3);
    for (int w = 0; w < 25; ++w) {
      const Index word = w % 3 == 0 ? random.below(words) : i % 3 + 3 * random.below(50);
      data.x(i, word) += 1 + random.uniform();
    }
  }
  return data;
}

sc::EVCLUSOptions under(sc::Metric metric) {
  return {.n_clusters = 3, .metric = metric, .random_state = 0};
}

}  // namespace

TEST_CASE("sparse rows have the dissimilarities of dense ones", "[evclus][sparse]") {
  using namespace sc::detail;
  const auto metric = GENERATE(sc::Metric::euclidean, sc::Metric::cosine, sc::Metric::manhattan);
  const double unit = GENERATE(1.0, 1e-200, 1e200);
  MatrixXd x = topics(150, 400).x;
  x.col(7) *= -1;
  x.col(399).head(40).setConstant(1e7);  // the norms then dwarf the differences
  x.row(9) = x.row(2);
  const auto expected = [&](Index i, Index j) {
    const VectorXd a = x.row(i), b = x.row(j);
    if (metric == sc::Metric::cosine) return (a.normalized() - b.normalized()).squaredNorm() / 2;
    return unit * (metric == sc::Metric::euclidean ? (a - b).norm() : (a - b).lpNorm<1>());
  };
  const MatrixXd scaled = x * unit;
  const SparseObjects objects(SparseRows(StridedSource<double>(scaled)), metric);
  const MatrixXd all = square_matrix(objects, Threads(2));
  std::vector<double> row(objects.n_panels() * Objects::height);
  Index wrong = 0;
  for (Index i = 0; i < x.rows(); ++i) {
    objects.measure_row(i, objects, row.data());
    for (Index j = 0; j < x.rows(); ++j)
      wrong += row[j] != all(i, j) || std::abs(row[j] - expected(i, j)) > 1e-8 * expected(i, j);
  }
  CHECK(wrong == 0);
  CHECK(all(2, 9) == 0);
}

TEST_CASE("sparse rows have the principal components of dense ones", "[evclus][sparse]") {
  using namespace sc::detail;
  const MatrixXd x = topics(200, 500).x;
  std::vector<double> weights(200, 1);
  weights[3] = 0.01;
  const Threads threads(2);
  const auto ours = principal_coordinates(
      SparseObjects(SparseRows(StridedSource<double>(x)), sc::Metric::euclidean), weights, 5,
      threads);
  const auto theirs = principal_coordinates(
      FeatureObjects(x, {sc::Metric::euclidean, false, threads}), weights, 5, threads);
  CHECK(gap(ours.points.cwiseAbs() * ours.unit, theirs.points.cwiseAbs() * theirs.unit) < 1e-2);
  CHECK(ours.total_variance * ours.unit * ours.unit ==
        Approx(theirs.total_variance * theirs.unit * theirs.unit).epsilon(1e-4));
}

TEST_CASE("a fit of sparse rows is that of their dense copy", "[evclus][sparse]") {
  auto options = under(GENERATE(sc::Metric::euclidean, sc::Metric::cosine, sc::Metric::manhattan));
  options.scaling = GENERATE(sc::Scaling::automatic(), sc::Scaling::max());
  options.coverage = GENERATE(sc::Coverage::automatic, sc::Coverage::landmarks);
  options.n_landmarks = 200;
  Dataset data = topics(300, 600);
  data.x.rightCols(2).setZero();
  data.x.col(598).head(100).setLinSpaced(1, 2);
  data.x(0, 599) = 12;  // a step that no neighbours reach across
  const MatrixXd fresh = topics(40, 600, 1).x;
  const SparseTable x = data.x.sparseView(), sparse_fresh = fresh.sparseView();
  const auto ours = sc::EVCLUS<>(options).fit(x), theirs = sc::EVCLUS<>(options).fit(data.x);
  CHECK(ours.labels() == theirs.labels());
  CHECK(gap(ours.masses(), theirs.masses()) < 1e-3);
  CHECK(ours.model().features.size() == 0);
  CHECK(ours.model().sparse_features.n_entries() <= x.nonZeros());
  const MatrixXd placed = ours.extend(sparse_fresh).masses();
  CHECK(gap(placed, theirs.extend(fresh).masses()) < 1e-3);
  CHECK(gap(placed, ours.extend(fresh).masses()) == 0);
  CHECK(gap(placed.topRows(1), ours.extend(fresh.topRows(1)).masses()) == 0);
  options.n_threads = 1;
  CHECK(gap(ours.masses(), sc::EVCLUS<>(options).fit(x).masses()) == 0);
}

TEST_CASE("the width of sparse rows costs nothing", "[evclus][sparse]") {
  const Dataset data = topics(300, 600);
  SparseTable x = data.x.sparseView();
  x.conservativeResize(300, 2'000'000'000);
  const auto ev = sc::EVCLUS<>(under(sc::Metric::cosine)).fit(x);
  CHECK(ari_of(ev.labels(), data) > 0.98);
  CHECK(ev.extend(x).labels() == ev.labels());
  CHECK(sc::scan_clusters(ev, x).recommended == 3);
  CHECK_FALSE(sc::plan_preparation(x).changes_values());
  CHECK_THROWS_WITH(sc::prepare(x, {.standardize_rows = true}), says("standardising makes sparse"));

  x.valuePtr()[0] = missing;
  auto options = under(sc::Metric::euclidean);
  CHECK_THROWS_WITH(sc::EVCLUS<>(options).fit(x), says("set allow_missing"));
  CHECK_THROWS_WITH(ev.extend(x), says("takes no missing cells"));
  CHECK_THROWS_WITH(ev.extend(data.x), says("600 columns"));
}

TEST_CASE("indices and profiles take sparse rows", "[evclus][sparse]") {
  Dataset data = topics(200, 600);
  data.x.row(5).setZero();
  const SparseTable x = data.x.sparseView();
  const auto ev = sc::EVCLUS<>(under(sc::Metric::euclidean)).fit(x);
  CHECK(sc::silhouette(x, data.labels) == Approx(sc::silhouette(data.x, data.labels)));
  const std::span<const int> labels(data.labels.data(), 200);
  const auto ours = sc::profile_clusters(x, labels, 3);
  const auto theirs = sc::profile_clusters(data.x, labels, 3);
  CHECK(gap(ours.means, theirs.means) < 1e-12);
  CHECK(gap(ours.overall_deviations, theirs.overall_deviations) < 1e-12);
  CHECK(sc::xie_beni(x, ev.memberships(), ours.means) ==
        Approx(sc::xie_beni(data.x, ev.memberships(), ours.means)));
  CHECK_THROWS_WITH(sc::EVCLUS<>(under(sc::Metric::cosine)).fit(x), says("row 5 is all zeros"));
}
