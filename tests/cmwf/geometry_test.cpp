// Each geometry against its definition, and at its edges.
#include <Eigen/LU>

#include "soft_clustering/any_fuzzy_c_means.hpp"
#include "soft_clustering/cmwf/validity.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "support/helpers.hpp"

namespace {

/// A geometry as its formulas give it.
struct NaiveGeometry {
  std::string name;
  MatrixXd centers;
  std::vector<MatrixXd> covariances{};
  VectorXd first_squares{};

  bool is_spherical() const { return name == "cosine" || name == "correlation"; }

  VectorXd prepared(VectorXd row) const {
    if (name == "correlation") row.array() -= row.mean();
    return is_spherical() ? row.normalized() : row;
  }

  /// From `row` to cluster j, were it centred on `center`.
  double distance(const VectorXd& row, const VectorXd& center, Index j) const {
    if (is_spherical()) return 1 - prepared(row).dot(prepared(center));
    const VectorXd offset = row - center;
    if (covariances.empty()) return offset.squaredNorm();
    const Eigen::PartialPivLU<MatrixXd> factors(covariances[j]);
    return std::pow(factors.determinant(), 1.0 / row.size()) * offset.dot(factors.solve(offset));
  }

  MatrixXd distances(const MatrixXd& x) const {
    MatrixXd d(x.rows(), centers.rows());
    for (Index i = 0; i < d.rows(); ++i) {
      for (Index j = 0; j < d.cols(); ++j) d(i, j) = distance(x.row(i), centers.row(j), j);
    }
    return d;
  }

  /// With a last column for the noise cluster, unless `noise` is 0.
  MatrixXd memberships(const sc::AnyWeight& g, const MatrixXd& x, double noise) const {
    MatrixXd d = MatrixXd::Constant(x.rows(), centers.rows() + (noise > 0 ? 1 : 0),
                                    is_spherical() ? noise : noise * noise);
    d.leftCols(centers.rows()) = distances(x);
    for (Index i = 0; i < d.rows(); ++i) d.row(i) = oracle::memberships(g, d.row(i));
    return d;
  }

  /// Of each column, within the groups of rows that are nearest to each centre.
  VectorXd squares_within(const MatrixXd& x, const VectorXd& weights) const {
    const sc::Labels nearest = sc::detail::row_argmax<double>(-distances(x));
    VectorXd squares = VectorXd::Zero(x.cols());
    for (int j = 0; j < centers.rows(); ++j) {
      const VectorXd w = (nearest.array() == j).select(weights, 0);
      const Eigen::RowVectorXd mean = w.transpose().lazyProduct(x) / w.sum();
      squares += (x.rowwise() - mean).cwiseAbs2().transpose().lazyProduct(w);
    }
    return squares;
  }

  void iterate(const sc::AnyWeight& g, const MatrixXd& x, const VectorXd& weights, double noise) {
    if (first_squares.size() == 0) first_squares = squares_within(x, weights);
    const MatrixXd u = memberships(g, x, noise);
    const auto scatter = [&](const VectorXd& w, const VectorXd& center) {
      const MatrixXd offsets = x.rowwise() - center.transpose();
      return MatrixXd(offsets.transpose().lazyProduct(w.asDiagonal() * offsets));
    };
    const auto mean = [&](const VectorXd& w) {
      VectorXd total = VectorXd::Zero(x.cols());
      for (Index i = 0; i < x.rows(); ++i) total += w[i] * prepared(x.row(i));
      return prepared(total / w.sum());
    };
    covariances.clear();
    for (Index j = 0; j < centers.rows(); ++j) {
      const VectorXd w =
          weights.cwiseProduct(u.col(j).unaryExpr([&](double m) { return g.value(m); }));
      centers.row(j) = mean(w);
      if (name != "elliptic") continue;
      MatrixXd sums = scatter(w, centers.row(j));
      sums.diagonal() +=
          sc::geometry::Elliptic().ridge() * x.cols() / centers.rows() * first_squares;
      covariances.emplace_back(sums / w.sum());
    }
  }
};

/// Three thin parallel clusters, which round ones cut across.
Dataset parallel_lines(Index each, std::uint64_t seed = 0) {
  Random random(seed);
  Dataset data = datasets::blobs(MatrixXd{{0, 0}, {0, 10}, {0, 20}}, {each, each, each}, 1, random);
  data.x.col(0) *= 30;
  data.x = data.x.lazyProduct(MatrixXd{{0.8, 0.6}, {-0.6, 0.8}}).eval();
  return data;
}

template <class Scalar = double>
sc::AnyFuzzyCMeans<Scalar> in_geometry(const std::string& name, Index k = 3) {
  return sc::make_fuzzy_c_means<Scalar>({.n_clusters = k, .random_state = 0}, {.geometry = name});
}

/// The manual's example.
struct WeightedColumns : sc::geometry::MeanCenters {
  std::vector<double> importance;

  template <class T>
  void measure(const sc::geometry::Prototypes<T>& clusters,
               const sc::geometry::Block<T>& block) const {
    for (Index j = 0; j < clusters.centers.rows(); ++j) {
      for (Index i = 0; i < block.rows; ++i) {
        block.values(i, j) = 0;
        for (Index f = 0; f < block.x.cols; ++f) {
          block.values(i, j) += importance[f] * std::pow(block.x(i, f) - clusters.centers(j, f), 2);
        }
      }
    }
  }
};

}  // namespace

TEST_CASE("two iterations in each geometry match the naive ones", "[cmwf]") {
  const std::string name = GENERATE("cosine", "correlation", "elliptic");
  const auto [family, d, weighted, noise] =
      GENERATE(table<std::string, Index, bool, double>({{"g1", 3, false, 0},
                                                        {"g1", 10, true, 1.5},
                                                        {"g2", 4, true, 0},
                                                        {"g3", 5, false, 0},
                                                        {"g4", 8, false, 1.5},
                                                        {"g5", 3, true, 0},
                                                        {"g6", 6, true, 0},
                                                        {"g7", 7, false, 0}}));
  CAPTURE(name, family, d, weighted, noise);
  Random random(3);
  const MatrixXd x = datasets::blobs(40, d, 3, 1, 3).x;
  const VectorXd weights =
      weighted ? VectorXd(datasets::normal(40, 1, random).cwiseAbs()) : VectorXd::Ones(40);
  const sc::AnyWeight g = sc::AnyWeight::named(family);
  sc::CMWFOptions options{
      .max_iter = 2,
      .init_centers = sc::detail::take_rows(x, {0, 20, 39}) + 0.3 * datasets::normal(3, d, random)};
  if (noise > 0) options.noise_distance = noise;
  NaiveGeometry naive{name, *options.init_centers};
  for (int step = 0; step < 2; ++step) naive.iterate(g, x, weights, noise);
  const MatrixXd expected = naive.memberships(g, x, noise).leftCols(3);

  const auto check = [&, noise = noise]<class Scalar>(Scalar tolerance) {
    const auto fcm =
        sc::AnyFuzzyCMeans<Scalar>(options, g, sc::AnyGeometry::named(name)).fit(x, weights);
    CHECK(gap(fcm.centers().template cast<double>(), naive.centers) < tolerance);
    Eigen::ArrayXXd u = fcm.memberships().template cast<double>();
    if (noise > 0) u.colwise() *= 1 - fcm.noise().template cast<double>().array();
    CHECK(gap(u, expected) < tolerance);
    CHECK(gap(fcm.model().distances(x), naive.distances(x)) < 100 * tolerance);
    CHECK(fcm.predict_proba(x) == fcm.memberships());
    const auto covariances = fcm.covariances();
    REQUIRE(covariances.size() == naive.covariances.size());
    for (std::size_t j = 0; j < covariances.size(); ++j) {
      CHECK(gap(covariances[j].template cast<double>(), naive.covariances[j]) < tolerance);
    }
  };
  at_every_vector_size([&] {
    check(1e-7);
    check(2e-3F);
  });
}

TEST_CASE("in each geometry the objective never rises, and threads and blocks keep the bits",
          "[cmwf]") {
  const std::string name = GENERATE("cosine", "correlation", "elliptic");
  CAPTURE(name);
  const MatrixXd x = datasets::blobs(9001, 5, 3, 2, 4).x;
  double last = 0;
  const auto falls = [&](const sc::Progress& progress) {
    const bool fell = progress.iteration == 1 || progress.objective <= last * (1 + 1e-12);
    last = progress.objective;
    return fell;
  };
  sc::CMWFOptions options{
      .n_clusters = 4, .n_init = 1, .random_state = 0, .n_threads = 1, .observer = falls};
  const auto one = sc::make_fuzzy_c_means(options, {.geometry = name}).fit(x);
  CHECK(one.converged());
  options.n_threads = 3;
  auto many = sc::make_fuzzy_c_means(options, {.geometry = name});
  CHECK(gap(many.fit_in_blocks(x).centers(), one.centers()) == 0);
  CHECK(gap(many.predict_proba(x), one.memberships()) == 0);
  CHECK(gap(many.predict_proba(x.row(77)), one.memberships().row(77)) == 0);
}

TEST_CASE("the indices of each geometry match their definitions", "[cmwf]") {
  const std::string name(GENERATE(from_range(sc::AnyGeometry::names)));
  CAPTURE(name);
  const MatrixXd x = datasets::blobs(70, 4, 3, 0, 4).x;
  const auto fcm = in_geometry(name).fit(x);
  const NaiveGeometry naive{name, fcm.centers(), fcm.covariances()};
  const MatrixXd& u = fcm.memberships();
  const double separation =
      (naive.distances(naive.centers) + 1e9 * MatrixXd::Identity(3, 3)).minCoeff();
  CHECK(sc::xie_beni(x, fcm) ==
        Approx(u.cwiseAbs2().cwiseProduct(naive.distances(x)).sum() / 70 / separation));
  VectorXd widths(70), margins(70);
  for (Index i = 0; i < 70; ++i) {
    Eigen::Array3d sums = Eigen::Array3d::Zero(), counts = sums;
    for (Index other = 0; other < 70; ++other) {
      if (other == i) continue;
      const int j = fcm.labels()[other];
      const double distance = naive.distance(x.row(i), x.row(other), j);
      sums[j] += naive.is_spherical() ? distance : std::sqrt(distance);
      ++counts[j];
    }
    Eigen::Array3d means = sums / counts;
    const double own = std::exchange(means[fcm.labels()[i]], infinity);
    widths[i] = (means.minCoeff() - own) / std::max(means.minCoeff(), own);
    margins[i] = 2 * u.row(i).maxCoeff() + u.row(i).minCoeff() - 1;
  }
  CHECK(sc::silhouette(x, fcm) == Approx(widths.mean()));
  CHECK(sc::fuzzy_silhouette(x, fcm) == Approx(widths.dot(margins) / margins.sum()));
}

TEST_CASE("cosine ignores a row's length, and correlation its offset too", "[cmwf]") {
  Random random(0);
  const MatrixXd x = datasets::blobs(100, 6, 3).x;
  const MatrixXd stretched =
      (200 * datasets::normal(100, 1, random).array().sin()).exp().cube().matrix().asDiagonal() * x;
  CHECK(gap(in_geometry("cosine").fit(stretched).memberships(),
            in_geometry("cosine").fit(x).memberships()) < 1e-6);
  const MatrixXd shifted = x.colwise() + VectorXd(1e6 * datasets::normal(100, 1, random));
  const auto fcm = in_geometry("correlation").fit(1e300 * shifted);
  CHECK(gap(fcm.memberships(), in_geometry("correlation").fit(x).memberships()) < 1e-6);
  CHECK(gap(fcm.centers().rowwise().norm(), VectorXd::Ones(3)) < 1e-14);
  CHECK(gap(fcm.centers().rowwise().sum(), VectorXd::Zero(3)) < 1e-14);
  CHECK(on_simplex(in_geometry("cosine", 1).fit(MatrixXd{{1, 0}, {-1, 0}}).memberships()));
}

TEST_CASE("correlation takes missing cells", "[cmwf]") {
  constexpr Index n = 300, d = 12;
  Random random(0);
  const Dataset data = datasets::blobs(n, d, 3, 0, 12);
  MatrixXd x = with_missing_cells(data.x, 0.2, random);
  x = (x.colwise() + VectorXd(100 * datasets::normal(n, 1, random))).eval();
  sc::CMWFOptions options{.tol = 1e-14, .random_state = 0, .allow_missing = true};
  auto fcm = sc::CMWFFuzzyCMeans(options, sc::weights::G1(), sc::geometry::Correlation()).fit(x);
  CHECK(sc::adjusted_rand_index(fcm.labels(), data.labels) > 0.97);
  CHECK(fcm.predict_proba(x) == fcm.memberships());
  CHECK(gap(fcm.centers().rowwise().norm(), VectorXd::Ones(3)) < 1e-14);
  CHECK(gap(fcm.centers().rowwise().sum(), VectorXd::Zero(3)) < 1e-14);

  // The objective, and its gradient, from each row's z-scores over the cells that it has.
  double objective = 0;
  MatrixXd gradient = MatrixXd::Zero(3, d);
  for (Index i = 0; i < n; ++i) {
    const auto is_known = !x.row(i).array().isNaN();
    const auto count = static_cast<double>(is_known.count());
    const auto known = [&](const Eigen::RowVectorXd& row) -> Eigen::RowVectorXd {
      return is_known.select(row, 0);
    };
    const Eigen::RowVectorXd row =
        known(x.row(i).array() - known(x.row(i)).sum() / count).normalized() * std::sqrt(count / d);
    for (Index j = 0; j < 3; ++j) {
      const double weight = std::pow(fcm.memberships()(i, j), 2) * d / count;
      objective += weight * known(fcm.centers().row(j) - row).squaredNorm() / 2;
      gradient.row(j) += weight * known(fcm.centers().row(j) - row);
    }
  }
  CHECK(fcm.objective() == Approx(objective).epsilon(1e-9));
  for (Index j = 0; j < 3; ++j) {  // it has no part along the sphere
    const Eigen::RowVectorXd centred = gradient.row(j).array() - gradient.row(j).mean();
    CHECK(gap(centred, centred.dot(fcm.centers().row(j)) * fcm.centers().row(j)) < 1e-4);
  }
  CHECK(sc::silhouette(x, fcm) > 0.5);
  CHECK(sc::xie_beni(x, fcm) < 0.2);

  x.row(7).setConstant(missing);
  CHECK(gap(fcm.fit(x).memberships().row(7), MatrixXd::Constant(1, 3, 1.0 / 3)) < 1e-12);
  x(7, 2) = x(7, 5) = 4;
  CHECK_THROWS_WITH(fcm.fit(x), says("row 7 is constant"));
  x(7, 3) = 1;
  CHECK_THROWS_WITH(in_geometry("correlation").fit(x), says("allow_missing"));
  x(7, 4) = infinity;
  CHECK_THROWS_WITH(fcm.fit(x), says("row 7, column 4"));
}

TEST_CASE("a geometry refuses by name what it cannot measure", "[cmwf]") {
  MatrixXd x = datasets::blobs(GENERATE(100, 9000), 3, 3).x;
  const auto fitted = in_geometry("cosine").fit(x);
  x.row(70).setConstant(0.1);
  CHECK_THROWS_WITH(in_geometry("correlation").fit(x), says("row 70 is constant"));
  x.row(70).setZero();
  auto in_blocks = fitted;
  CHECK_THROWS_WITH(in_blocks.fit_in_blocks(x), says("row 70 is all zeros"));
  CHECK_THROWS_WITH(fitted.predict(x), says("row 70 is all zeros"));
  x(70, 1) = missing;
  for (const char* name : {"cosine", "elliptic"}) {
    auto fcm = sc::make_fuzzy_c_means({.allow_missing = true}, {.geometry = name});
    CHECK_THROWS_WITH(fcm.fit(x), says("row 70, column 1") && says("takes no missing cells"));
    CHECK_NOTHROW(fcm.fit(x.topRows(70)));
  }
  CHECK_THROWS_WITH(
      sc::make_fuzzy_c_means({.init_centers = x.middleRows(67, 3) * 0}, {.geometry = "cosine"})
          .fit(x.topRows(70)),
      says("row 0 of init_centers is all zeros"));
}

TEST_CASE("ellipses follow thin clusters, in any units and beside a constant column", "[cmwf]") {
  const Dataset data = parallel_lines(300, GENERATE(0, 1, 2));
  const auto fcm = in_geometry("elliptic").fit(data.x);
  CHECK(fcm.labels() == data.labels);
  CHECK(sc::adjusted_rand_index(in_geometry("euclidean").fit(data.x).labels(), data.labels) < 0.1);
  const Eigen::Vector2d along(0.8, 0.6), across(-0.6, 0.8);
  for (const MatrixXd& covariance : fcm.covariances()) {
    CHECK(along.dot(covariance * along) == Approx(900).epsilon(0.25));
    CHECK(across.dot(covariance * across) == Approx(1.4).margin(0.4));
  }
  MatrixXd other(900, 3);
  other << 1e9 * data.x.col(0), VectorXd::Constant(900, 0.1), 1e-3 * data.x.col(1);
  CHECK(gap(in_geometry("elliptic").fit(other).memberships(), fcm.memberships()) < 1e-2);
  CHECK(in_geometry<float>("elliptic").fit(other).labels() == data.labels);
}

TEST_CASE("the ridge follows the spread within clusters, however far apart they are", "[cmwf]") {
  Random random(GENERATE(0, 1, 2));
  const double apart = GENERATE(1e3, 1e7);
  const Dataset two = datasets::blobs(MatrixXd{{0, 0}, {apart, 0}}, {300, 300}, 1, random);
  for (const MatrixXd& covariance : in_geometry("elliptic", 2).fit(two.x).covariances()) {
    CHECK(gap(covariance, MatrixXd::Identity(2, 2)) < 0.3);
  }
  Dataset four = datasets::blobs(MatrixXd{{0, 0}, {0, 3}, {0, 50}, {0, 53}}, {200, 200, 200, 200},
                                 0.3, random);
  four.x.col(0) *= 5 / 0.3;
  CHECK(in_geometry("elliptic", 4).fit(four.x).labels() == four.labels);
}

TEST_CASE("a column of large noise does not lead ellipses astray", "[cmwf]") {
  Random random(GENERATE(range(0, 6)));
  Dataset data = datasets::blobs(150, 6, 3, random.next());
  data.x.col(0) = 1e4 * datasets::normal(150, 1, random);
  CHECK(sc::adjusted_rand_index(in_geometry("elliptic").fit(data.x).labels(), data.labels) > 0.9);
}

TEST_CASE("ellipses get as crisp as Gaussians with their features, unless tails are heavy",
          "[cmwf]") {
  Dataset data = datasets::blobs(1800, 30, 3, GENERATE(0, 1), 5);
  const auto fcm = in_geometry("elliptic").fit(data.x);
  CHECK(*fcm.weight().m() <= 1 + 2.0 / 25);
  CHECK(*fcm.weight().m() >= 1 + 0.7 * 2 / 30);
  CHECK(sc::adjusted_rand_index(fcm.labels(), data.labels) > 0.9);

  Random random(0);
  const VectorXd spreads = (0.4 * datasets::normal(1800, 1, random)).array().exp();
  data.x = 2 * data.x + 3 * spreads.asDiagonal() * datasets::normal(1800, 30, random);
  data.x.col(0) += 100 * data.labels.cast<double>();
  CHECK(*in_geometry("elliptic").fit(data.x).weight().m() == Approx(1 + std::pow(0.7, 5)));
}

TEST_CASE("a singular covariance is mended by the ridge, or refused", "[cmwf]") {
  Dataset data = datasets::blobs(12, 10, 3, 0, 40);  // fewer rows in a cluster than features
  SECTION("columns that depend on each other") {
    data = datasets::blobs(300, 3, 3, 0, 20);
    data.x.col(2) = data.x.col(0) - data.x.col(1);
  }
  SECTION("clusters of one point each") {
    data.x = data.labels.cast<double>().replicate(1, 2);
  }
  SECTION("few rows") {}
  const auto fcm = in_geometry("elliptic").fit(data.x);
  CHECK(fcm.labels() == data.labels);
  CHECK(on_simplex(fcm.memberships()));
  CHECK_THROWS_WITH(sc::CMWFFuzzyCMeans({.random_state = 0}, sc::geometry::Elliptic(0)).fit(data.x),
                    says("covariance is singular"));
  CHECK_THROWS_WITH(sc::geometry::Elliptic(-1), says("ridge"));
}

TEST_CASE("with more columns than rows, distances are those of the covariances", "[cmwf]") {
  const Dataset data = datasets::blobs(30, 70, 3, 0, 30);
  sc::CMWFOptions options{.random_state = 0, .n_threads = 1};
  const auto fcm = sc::CMWFFuzzyCMeans(options, sc::geometry::Elliptic()).fit(data.x);
  CHECK(fcm.labels() == data.labels);
  const MatrixXd expected =
      NaiveGeometry{"elliptic", fcm.centers(), fcm.covariances()}.distances(data.x.topRows(2));
  CHECK(gap(fcm.model().distances(data.x.topRows(2)), expected) < 1e-9 * expected.maxCoeff());
  options.n_threads = 3;
  CHECK(sc::CMWFFuzzyCMeans(options, sc::geometry::Elliptic()).fit(data.x).model().shapes ==
        fcm.model().shapes);
}

TEST_CASE("identical rows give ellipses a collapse, and no error", "[cmwf]") {
  const auto fcm = in_geometry("elliptic", 2).fit(MatrixXd::Constant(5, 2, 3));
  CHECK(fcm.collapsed());
  CHECK(on_simplex(fcm.memberships()));
}

TEST_CASE("a user's geometry needs only its distance", "[cmwf]") {
  const MatrixXd x = 1e8 * datasets::blobs(200, 2, 3).x;
  const sc::CMWFOptions options{.random_state = 0};
  const auto own = sc::CMWFFuzzyCMeans(options, WeightedColumns{{}, {4, 1}}).fit(x);
  const auto scaled = sc::CMWFFuzzyCMeans(options).fit(x * Eigen::Vector2d(2, 1).asDiagonal());
  CHECK(gap(own.memberships(), scaled.memberships()) < 1e-9);
  CHECK(own.objective() == Approx(scaled.objective()));
  STATIC_REQUIRE_FALSE(sc::GeometryPolicy<sc::geometry::MeanCenters>);
}
