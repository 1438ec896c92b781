// C-means on rows that are mostly zeros, against the naive iteration and the dense kernels.
#include <Eigen/SparseCore>

#include "soft_clustering/any_fuzzy_c_means.hpp"
#include "soft_clustering/scan.hpp"
#include "support/helpers.hpp"

namespace {

/// A derived geometry may measure otherwise, so it never gets sparse rows.
template <class Geometry>
struct InPanels : Geometry {};

/// Each row has 12 draws from the 20 columns of its topic, and 3 from all.
Dataset word_counts(Index n, Index k, std::uint64_t seed = 0) {
  Random random(seed);
  Dataset data{MatrixXd::Zero(n, 20 * k + 200), sc::Labels(n)};
  for (Index i = 0; i < n; ++i) {
    data.labels[i] = static_cast<int>(i % k);
    for (Index e = 0; e < 15; ++e) {
      const Index f = e < 12 ? i % k * 20 + random.below(20) : random.below(data.x.cols());
      data.x(i, f) += 1 + random.uniform();
    }
  }
  return data;
}

using ByColumns = Eigen::SparseMatrix<double>;
using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

}  // namespace

TEMPLATE_TEST_CASE("an iteration on sparse rows matches the naive one", "[cmwf]", float, double) {
  const Index k = GENERATE(1, 3, 8, 19);
  const auto [noise, offset] = GENERATE(table<double, double>({{0, 0}, {6, 0}, {0, 1000}}));
  CAPTURE(k, noise, offset);
  MatrixXd x = word_counts(300, k).x;
  x.col(7).array() += offset;  // which the frame takes away
  x.row(50).setZero();
  Random random(1);
  const VectorXd weights = datasets::normal(300, 1, random).cwiseAbs();
  const MatrixXd start = x.topRows(k).array() + 0.01;
  const auto first = oracle::c_means_iteration(sc::weights::G1(), x, weights, start, noise);
  const auto second =
      oracle::c_means_iteration(sc::weights::G1(), x, weights, first.centers, noise);
  sc::CMWFOptions options{.n_clusters = k, .max_iter = 1, .init_centers = start};
  if (noise > 0) options.noise_distance = noise;
  const double tolerance = sizeof(TestType) == 8 ? 1e-9 : 1e-3;
  at_every_vector_size([&] {
    const auto fcm = sc::CMWFFuzzyCMeans<sc::weights::G1, TestType>(options).fit(
        ByRows(x.sparseView()), weights);
    REQUIRE(fcm.model().frame.sparse);
    CHECK(gap(fcm.centers().template cast<double>(), first.centers) < tolerance);
    CHECK(fcm.objective() == Approx(second.objective).epsilon(tolerance));
  });
}

TEMPLATE_TEST_CASE("a fit of sparse rows is that of the dense kernels", "[cmwf]",
                   sc::geometry::Euclidean, sc::geometry::Cosine) {
  const auto [n, k, scale] =
      GENERATE(table<Index, Index, double>({{200, 4, 1}, {600, 10, 1e-30}, {9000, 3, 1e30}}));
  CAPTURE(n, k, scale);
  const Dataset data = word_counts(n, k);
  const MatrixXd x = data.x * scale;
  const ByRows rows = x.sparseView(0, 0);
  const sc::CMWFOptions options{.n_clusters = k, .tol = 1e-13, .random_state = 0};
  const auto fcm = sc::CMWFFuzzyCMeans(options, TestType()).fit(rows);
  const auto panels = sc::CMWFFuzzyCMeans(options, InPanels<TestType>()).fit(x);
  REQUIRE(fcm.model().frame.sparse);
  REQUIRE_FALSE(panels.model().frame.sparse);
  CHECK(fcm.labels() == data.labels);
  CHECK(gap(fcm.memberships(), panels.memberships()) < 1e-5);
  CHECK(gap(fcm.typicality(), panels.typicality()) < 1e-5);
  CHECK(sc::xie_beni(rows, fcm) == Approx(sc::xie_beni(x, panels)));
  CHECK(sc::fuzzy_silhouette(rows, fcm, {.max_objects = 300}) ==
        Approx(sc::fuzzy_silhouette(x, panels, {.max_objects = 300})));
}

TEST_CASE("sparse rows get the same bits in any layout, batch and number of threads", "[cmwf]") {
  const std::string geometry = GENERATE("euclidean", "cosine");
  const Index n = GENERATE(300, 9000);
  CAPTURE(geometry, n);
  const MatrixXd x = word_counts(n, 5).x;
  const ByRows rows = x.sparseView();
  sc::CMWFOptions options{.n_clusters = 5, .random_state = 0, .n_threads = 1};
  const auto one = sc::make_fuzzy_c_means(options, {.geometry = geometry}).fit(rows);
  options.n_threads = 3;
  options.allow_missing = true;
  auto many = sc::make_fuzzy_c_means(options, {.geometry = geometry});
  CHECK(many.fit(x).memberships() == one.memberships());
  CHECK(many.fit(ByColumns(rows)).memberships() == one.memberships());
  CHECK(many.fit_in_blocks(rows).centers() == one.centers());
  CHECK(many.predict_proba(rows) == one.memberships());
  CHECK(many.predict_proba(x.row(77)) == one.memberships().row(77));
}

TEST_CASE("a sparse row keeps its digits near a centre", "[cmwf]") {
  MatrixXd centers = MatrixXd::Zero(2, 100);
  centers.col(5).setConstant(1e9);
  centers(1, 9) = 4;
  MatrixXd x = centers;
  x(0, 20) = 3;
  const MatrixXd found = sc::CMWFModel<>{.centers = centers}.distances(ByRows(x.sparseView()));
  CHECK(found == MatrixXd{{9, 25}, {16, 0}});
}

TEST_CASE("among sparse rows, a wild one is set aside and a rare group is found", "[cmwf]") {
  MatrixXd x = word_counts(20000, 3).x;
  x(5, 100) = 9999;
  x.block(300, 150, 4, 1).setConstant(200);
  const auto fcm =
      sc::CMWFFuzzyCMeans({.n_clusters = 4, .random_state = 0}).fit(ByRows(x.sparseView()));
  CHECK(fcm.outliers() == std::vector<Index>{5});
  CHECK((fcm.labels().array() == fcm.labels()[300]).count() == 4);
}

TEST_CASE("few distinct sparse rows each get a cluster", "[cmwf]") {
  const MatrixXd x = word_counts(3, 3).x.replicate(50, 1);
  const Index k = GENERATE(3, 5);
  const auto fcm = sc::CMWFFuzzyCMeans({.n_clusters = k, .random_state = 0}).fit(x);
  CHECK(fcm.collapsed() == (k > 3));
  CHECK(fcm.objective() < 1e-20);
  CHECK(sc::CMWFFuzzyCMeans({.random_state = 0}).fit(ByRows(10, 100)).collapsed());
}

TEST_CASE("a scan of sparse rows finds K", "[cmwf]") {
  const std::string geometry = GENERATE("euclidean", "cosine");
  const ByRows x = word_counts(400, 4).x.sparseView();
  const auto scan = sc::scan_clusters(
      sc::make_fuzzy_c_means({.random_state = 0}, {.geometry = geometry}), x, 2, 6);
  CHECK(scan.recommended == 4);
  CHECK(scan.rows[2].silhouette == Approx(sc::silhouette(x, scan.best)));
}

TEST_CASE("bad sparse rows are refused, and so is what cannot stay sparse", "[cmwf]") {
  const auto fit = [](const ByRows& x, const std::string& geometry, bool allow_missing = false) {
    return sc::make_fuzzy_c_means({.random_state = 0, .allow_missing = allow_missing},
                                  {.geometry = geometry})
        .fit(x);
  };
  const Dataset data = word_counts(90, 3);
  ByRows x = data.x.sparseView();
  x.coeffRef(40, 9) = infinity;
  CHECK_THROWS_WITH(fit(x, "euclidean"), says("row 40, column 9 is infinite"));
  x.coeffRef(40, 9) = missing;
  CHECK_THROWS_WITH(fit(x, "euclidean"), says("row 40, column 9") && says("set allow_missing"));
  CHECK_THROWS_WITH(fit(x, "cosine", true), says("takes no missing cells"));
  CHECK(fit(x, "euclidean", true).labels() == data.labels);
  x.prune([](Index i, Index, double) { return i != 40; });
  CHECK_THROWS_WITH(fit(x, "cosine"), says("row 40 is all zeros"));

  ByRows huge(1'000'000, 3'000'000);
  huge.insert(0, 0) = missing;
  CHECK_THROWS_WITH(fit(huge, "correlation"), says("other than euclidean and cosine"));
  CHECK_THROWS_WITH(fit(huge, "elliptic"), says("makes sparse rows dense"));
  CHECK_THROWS_WITH(fit(huge, "euclidean", true), says("a missing cell makes"));
}
