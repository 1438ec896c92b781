// Defaults that wild rows and noise cannot fool.
#include <iterator>

#include "soft_clustering/any_fuzzy_c_means.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "support/helpers.hpp"

namespace {

/// Unit Gaussians at (0, 0), (8, 0) and (4, 7).
Dataset triangle_of_blobs(Index n, std::uint64_t seed) {
  Random random(seed);
  return datasets::blobs(MatrixXd{{0, 0}, {8, 0}, {4, 7}}, {n / 3, n / 3, n - 2 * (n / 3)}, 1,
                         random);
}

/// Over the rows of `data` that are not outliers.
template <class Estimator>
double agreement_of_kept(const Estimator& fitted, const Dataset& data) {
  std::vector<Index> kept = sc::detail::all_indices(data.labels.size());
  for (const Index row : fitted.outliers()) std::erase(kept, row);
  return sc::adjusted_rand_index(fitted.labels()(kept), data.labels(kept));
}

std::vector<Index> sorted_sizes(const sc::Labels& labels) {
  std::vector<Index> sizes(labels.maxCoeff() + 1);
  for (const int label : labels) ++sizes[label];
  std::sort(sizes.begin(), sizes.end());
  return sizes;
}

/// SOFT_CLUSTERING_CASES in the environment asks for more.
int outlier_seeds() {
  const char* wanted = std::getenv("SOFT_CLUSTERING_CASES");
  return wanted != nullptr ? std::stoi(wanted) / 100 + 1 : 2;
}

}  // namespace

TEMPLATE_TEST_CASE("one wild cell takes no centre", "[cmwf]", float, double) {
  const Index n = GENERATE(15, 30, 3000, 8192, 8193, 20000);
  const double cell = GENERATE(100.0, 9999.0, 1e30, sizeof(TestType) == 8 ? 1e300 : 1e37);
  const int seed = GENERATE(range(0, outlier_seeds()));
  CAPTURE(n, cell, seed);
  Dataset data = triangle_of_blobs(n, seed);
  const Index row = Random(seed).below(n);
  data.x(row, seed % 2) = cell;
  const auto fcm =
      sc::CMWFFuzzyCMeans<sc::weights::G1, TestType>({.random_state = seed}).fit(data.x);
  CHECK(fcm.outliers() == std::vector<Index>{row});
  CHECK(fcm.set_aside() == fcm.outliers());
  CHECK(agreement_of_kept(fcm, data) > 0.95);
  CHECK(fcm.centers().cwiseAbs().maxCoeff() < 11);
  CHECK(on_simplex(fcm.memberships().template cast<double>(), 1e-5));
}

TEST_CASE("a wild row changes nothing else, even where K has room", "[cmwf]") {
  const Dataset data = triangle_of_blobs(300, 0);
  const MatrixXd x = stacked(data.x, MatrixXd{{9999, 0}});
  const auto clean = sc::CMWFFuzzyCMeans({.tol = 1e-14, .random_state = 0}).fit(data.x);
  sc::CMWFFuzzyCMeans fcm({.tol = 1e-14, .random_state = 0});
  CHECK(clean.outliers().empty());
  CHECK(gap(fcm.fit(x).centers(), clean.centers()) < 1e-6);
  CHECK(fcm.objective() == Approx(clean.objective()));
  CHECK(gap(fcm.fit_in_blocks(x).centers(), clean.centers()) < 1e-6);
  CHECK(fcm.outliers() == std::vector<Index>{300});
  for (const Index k : {1, 2, 4, 8}) {
    const auto other = sc::CMWFFuzzyCMeans({.n_clusters = k, .random_state = 0}).fit(x);
    CHECK(other.outliers() == std::vector<Index>{300});
    CHECK(other.centers().maxCoeff() < 11);
  }
}

TEST_CASE("a weight object gives the textbook method, unless asked", "[cmwf]") {
  const MatrixXd x = stacked(triangle_of_blobs(300, 0).x, MatrixXd{{9999, 0}});
  const auto wild = [&](auto fcm) { return fcm.fit(x).centers().maxCoeff() > 9000; };
  const sc::weights::G1 usual;
  CHECK(wild(sc::CMWFFuzzyCMeans({.random_state = 0}, usual)));
  CHECK(wild(sc::CMWFFuzzyCMeans({.init_centers = MatrixXd{{0, 0}, {8, 0}, {9000, 0}}})));
  CHECK(wild(sc::CMWFFuzzyCMeans({.random_state = 0, .set_aside_outliers = false})));
  CHECK_FALSE(wild(sc::CMWFFuzzyCMeans({.random_state = 0, .set_aside_outliers = true}, usual)));
  CHECK_THROWS_WITH(sc::CMWFFuzzyCMeans({.noise_distance = 1, .set_aside_outliers = true}),
                    says("cannot be combined"));
}

TEST_CASE("sentinel rows get a cluster only if K leaves room", "[cmwf]") {
  const Index n = GENERATE(1000, 20000);
  const int seed = GENERATE(range(0, outlier_seeds()));
  CAPTURE(n, seed);
  Dataset data = triangle_of_blobs(n, seed);
  const std::vector<Index> rows = Random(seed).spread_sample(n, n / 100);
  for (const Index row : rows) data.x(row, 0) = -999;
  const auto three = sc::CMWFFuzzyCMeans({.random_state = seed}).fit(data.x);
  CHECK(three.outliers() == rows);
  CHECK(agreement_of_kept(three, data) > 0.95);

  for (const Index row : rows) data.labels[row] = 3;
  const auto four = sc::CMWFFuzzyCMeans({.n_clusters = 4, .random_state = seed}).fit(data.x);
  CHECK(four.outliers().empty());
  CHECK(agreement_of_kept(four, data) > 0.95);
  CHECK(sorted_sizes(four.labels())[0] == n / 100);
}

TEST_CASE("heavy tails take no centre", "[cmwf]") {
  const Index n = GENERATE(1500, 15000);
  const int seed = GENERATE(range(0, 2 * outlier_seeds()));
  CAPTURE(n, seed);
  Random random(seed);
  Dataset data =
      datasets::blobs(MatrixXd{{0, 0}, {12, 0}, {6, 10.5}}, {n / 3, n / 3, n / 3}, 0, random);
  for (double& cell : data.x.reshaped()) cell += std::tan(std::numbers::pi * random.uniform());
  const auto fcm = sc::CMWFFuzzyCMeans({.random_state = seed}).fit(data.x);
  CHECK(sc::adjusted_rand_index(fcm.labels(), data.labels) > 0.6);
}

TEST_CASE("many copies of one row make no outliers of the rest", "[cmwf]") {
  const Index copies = GENERATE(700, 7000, 30000);
  const int seed = GENERATE(range(0, outlier_seeds()));
  CAPTURE(copies, seed);
  const MatrixXd x = stacked(triangle_of_blobs(300, seed).x, MatrixXd::Constant(copies, 2, 20));
  const auto fcm = sc::CMWFFuzzyCMeans({.n_clusters = 4, .random_state = seed}).fit(x);
  CHECK(sorted_sizes(fcm.labels()) == std::vector<Index>{100, 100, 100, copies});
  CHECK(fcm.outliers().empty());
}

TEST_CASE("a rare group is found, and a wild row beside it is not", "[cmwf]") {
  const double place = GENERATE(30.0, 1000.0);
  const int seed = GENERATE(range(0, outlier_seeds()));
  const std::string geometry = seed % 2 == 0 ? "euclidean" : "elliptic";
  CAPTURE(place, seed);
  Random random(seed);
  const MatrixXd centers{{0, 0}, {10, 0}, {0, 10}, {10, 10}, {place, place}, {-500, 0}};
  const Dataset data = datasets::blobs(centers, {25000, 25000, 25000, 25000, 25, 1}, 1, random);
  const auto fcm =
      sc::make_fuzzy_c_means({.n_clusters = 5, .random_state = seed}, {.geometry = geometry})
          .fit(data.x);
  CHECK(gap(fcm.centers(), centers.topRows(5)) < 1);
  CHECK(fcm.outliers() == std::vector<Index>{100025});
}

TEST_CASE("an elliptic fit finds a wild cell in a column of small numbers", "[cmwf]") {
  Dataset data = triangle_of_blobs(600, 0);
  data.x.col(0) *= 1000;
  data.x(17, 1) = 999;
  const auto fcm =
      sc::make_fuzzy_c_means({.random_state = 0}, {.geometry = "elliptic"}).fit(data.x);
  CHECK(fcm.outliers() == std::vector<Index>{17});
  CHECK(agreement_of_kept(fcm, data) > 0.95);
}

TEMPLATE_TEST_CASE("typicality is the one score, of a row's least distance in radii", "[cmwf]",
                   float, double) {
  const std::string geometry = GENERATE("euclidean", "cosine", "elliptic");
  const double scale = GENERATE(1.0, 1e-9);
  CAPTURE(geometry, scale);
  const MatrixXd x = triangle_of_blobs(300, 0).x * scale;
  const auto fcm =
      sc::make_fuzzy_c_means<TestType>({.random_state = 0}, {.geometry = geometry}).fit(x);
  const auto& model = fcm.model();
  CHECK(fcm.typicality() == model.predict(x).typicality);
  const MatrixXd own = model.distances(x).cwiseSqrt();
  for (Index j = 0; j < 3; ++j) {
    const auto is_inside = own.col(j).array() <= model.spread.radii[j] * (1 + 1e-6);
    const auto is_member = fcm.labels().array() == static_cast<int>(j);
    CHECK(static_cast<double>((is_inside && is_member).count()) / is_member.count() ==
          Approx(0.5).margin(0.05));
  }

  Random random(1);
  const MatrixXd others = datasets::normal(500, 2, random) * 15 * scale;
  const auto found = model.predict(others);
  const MatrixXd roots = model.distances(others).cwiseSqrt();
  std::vector<Index> outliers;
  for (Index i = 0; i < others.rows(); ++i) {
    double ratio = std::numeric_limits<double>::max();
    for (Index j = 0; j < 3; ++j) ratio = std::min(ratio, roots(i, j) / model.spread.radii[j]);
    const double expected = sc::detail::typicality(ratio, model.spread.tolerance);
    REQUIRE(found.typicality[i] == Approx(expected).epsilon(sizeof(TestType) == 8 ? 1e-10 : 1e-4));
    if (expected < 0.5) outliers.push_back(i);
  }
  CHECK(found.outliers == outliers);
  CHECK(model.predict(others.row(7)).typicality[0] == found.typicality[7]);
}

TEST_CASE("few clean Gaussian rows are outliers, fitted or new", "[cmwf]") {
  const Index d = GENERATE(1, 2, 5, 20, 50, 200);
  const Index each = GENERATE(20, 500);
  CAPTURE(d, each);
  Random random(0);
  const MatrixXd centers = datasets::normal(3, d, random) * 5;
  const auto fcm = sc::CMWFFuzzyCMeans({.random_state = 0})
                       .fit(datasets::blobs(centers, {each, each, each}, 1, random).x);
  CHECK(std::ssize(fcm.outliers()) <= 3 * each / 50);
  CHECK(
      fcm.model().predict(datasets::blobs(centers, {100, 100, 100}, 1, random).x).outliers.size() <=
      6);
}

TEST_CASE("background noise is atypical, and a wide minority or repeated rows are not", "[cmwf]") {
  Random random(0);
  const MatrixXd centers{{0, 0}, {17, 0}, {8.5, 14.7}};
  MatrixXd noise(300, 2);
  for (double& cell : noise.reshaped()) cell = 92 * random.uniform() - 38;
  sc::CMWFFuzzyCMeans fcm({.random_state = 0});
  fcm.fit(stacked(datasets::blobs(centers, {300, 300, 300}, 1, random).x, noise));
  CHECK(fcm.typicality().head(900).minCoeff() > 0.5);
  CHECK(fcm.model().predict(MatrixXd{{-60, -60}}).outliers.size() == 1);

  const MatrixXd wide = (2 * datasets::normal(100, 30, random)).array() + 3;
  CHECK(sc::CMWFFuzzyCMeans({.n_clusters = 2, .random_state = 0})
            .fit(stacked(datasets::normal(900, 30, random), wide))
            .outliers()
            .empty());

  const MatrixXd once = datasets::blobs(6 * MatrixXd::Identity(3, 5), {50, 50, 50}, 1, random).x;
  CHECK(
      fcm.fit(once.replicate(20, 1) + 0.1 * datasets::normal(3000, 5, random)).outliers().empty());
}

TEST_CASE("a row with gaps is judged by the cells that it has", "[cmwf]") {
  const double none = std::numeric_limits<double>::quiet_NaN();
  const auto fcm = sc::CMWFFuzzyCMeans({.n_clusters = 1, .allow_missing = true})
                       .fit(triangle_of_blobs(300, 0).x);
  const MatrixXd rows =
      MatrixXd{{50, 50}, {50, none}, {none, none}}.rowwise() + fcm.centers().row(0);
  const Eigen::VectorXd found = fcm.model().predict(rows).typicality;
  CHECK(found[1] == Approx(found[0]));
  CHECK(found[2] < 1e-9);
}

TEST_CASE("a model without radii predicts, and one with bad radii is refused", "[cmwf]") {
  sc::CMWFModel<> model{.centers = MatrixXd{{0}, {8}}};
  const MatrixXd x{{1}, {100}};
  CHECK(model.predict(x).typicality.size() == 0);
  model.spread = {{1, 0}, 3};
  CHECK(model.predict(x).outliers == std::vector<Index>{1});
  model.spread = {{1}, 3};
  CHECK_THROWS_WITH(model.predict(x), says("1 radii for 2 clusters"));
  model.spread = {{1, -1}, 3};
  CHECK_THROWS_WITH(model.predict(x), says("radius of -1"));
  model.spread = {{1, 1}, 1};
  CHECK_THROWS_WITH(model.predict(x), says("tolerance"));
}

TEST_CASE("the default weight leaves noise collapsed", "[cmwf]") {
  const auto [n, d, k, weight] = GENERATE(table<Index, Index, Index, std::string>(
      {{1000, 17, 8, "g1"}, {300, 100, 4, "g1"}, {300, 100, 4, "g6"}, {300, 100, 4, "g7"}}));
  CAPTURE(n, d, k, weight);
  Random random(0);
  const auto fcm = sc::make_fuzzy_c_means({.n_clusters = k, .random_state = 0}, {.weight = weight})
                       .fit(datasets::normal(n, d, random));
  CHECK(fcm.collapsed());
  CHECK((fcm.memberships().array() > 0.7).count() < n / 20);
}

TEST_CASE("shuffled expression profiles have under half as many confident genes", "[.public]") {
  std::ifstream file(datasets::public_folder() / "tables/yeast.txt");
  std::vector<double> cells;
  std::string line;
  for (Index number = 0; std::getline(file, line); ++number) {
    std::istringstream row(line.substr(line.find('\t')));
    const std::vector<double> read(std::istream_iterator<double>(row), {});
    if (number >= 2 && read.size() == 17) cells.insert(cells.end(), read.begin(), read.end());
  }
  MatrixXd x = MatrixXd::Map(cells.data(), 17, std::ssize(cells) / 17).transpose();
  x = (x.colwise() - x.rowwise().mean()).rowwise().normalized().eval();
  const std::string geometry = GENERATE("euclidean", "correlation");
  const auto confident = [&] {
    auto fcm =
        sc::make_fuzzy_c_means({.n_clusters = 16, .random_state = 0}, {.geometry = geometry});
    return (fcm.fit(x).memberships().array() > 0.7).count();
  };
  const Index real = confident();
  if (geometry == "euclidean") CHECK(real > 1200);  // Mfuzz's estimate of m leaves 1,691
  Random random(0);
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index f = 16; f > 0; --f) std::swap(x(i, f), x(i, random.below(f + 1)));
  }
  CHECK(2 * confident() < real);
}
