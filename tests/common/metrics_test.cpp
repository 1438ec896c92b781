#include "soft_clustering/metrics/margin_silhouette.hpp"
#include "soft_clustering/metrics/profiles.hpp"
#include "soft_clustering/soft_clustering.hpp"
#include "support/helpers.hpp"

namespace {

double naive_width(const MatrixXd& d, const sc::Labels& labels, Index i) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(labels.maxCoeff() + 1), counts = sums;
  for (Index j = 0; j < d.rows(); ++j) {
    if (j == i || std::isnan(d(i, j))) continue;
    sums[labels[j]] += d(i, j);
    ++counts[labels[j]];
  }
  Eigen::ArrayXd means = sums / counts;
  const double own = std::exchange(means[labels[i]], infinity);
  return (means.minCoeff() - own) / std::max(means.minCoeff(), own);
}

MatrixXd patterned_masses(Index n, Index sets, Index step) {
  MatrixXd masses(n, sets);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < sets; ++j)
      masses(i, j) = std::pow((step * i + 3 * j + i * j) % 7, 2) + (j == 0 ? 1 : 0);
  }
  return masses.array().colwise() / masses.array().rowwise().sum();
}

}  // namespace

TEST_CASE("the adjusted Rand index", "[metrics]") {
  const auto ari = [](const std::vector<double>& a, const std::vector<double>& b) {
    return sc::adjusted_rand_index(column(a).cast<int>(), column(b).cast<int>());
  };
  CHECK(ari({0, 0, 1, 1}, {7, 7, -1, -1}) == 1);
  CHECK(ari({0, 0, 1, 1}, {0, 1, 0, 1}) == Approx(-0.5));
  CHECK(ari({0, 0, 1, 2}, {0, 0, 1, 1}) == Approx(4.0 / 7));
  CHECK(ari({0, 0, 0}, {0, 1, 2}) == 0);
  CHECK(ari({0, 0, 0}, {1, 1, 1}) == 1);
  CHECK_THROWS_WITH(ari({0}, {0, 1}), says("1 and 2"));
}

TEST_CASE("the silhouettes match their definitions", "[metrics]") {
  Random random(0);
  const MatrixXd x = datasets::blobs(150, 3, 3, 0, 3).x;
  const MatrixXd u = sc::CMWFFuzzyCMeans({.random_state = 0}).fit(x).memberships();
  const sc::Labels labels = sc::detail::row_argmax(u);
  const bool gaps = GENERATE(false, true);
  const MatrixXd d = with_unknown_pairs(datasets::distances(x, x), gaps ? 0.3 : 0, random);
  VectorXd widths(150), margins(150);
  for (Index i = 0; i < 150; ++i) {
    widths[i] = naive_width(d, labels, i);
    margins[i] = 2 * u.row(i).maxCoeff() + u.row(i).minCoeff() - 1;
  }
  const sc::ValidityOptions how{.metric = gaps ? sc::Metric::precomputed : sc::Metric::euclidean,
                                .allow_missing = gaps};
  CHECK(sc::silhouette(gaps ? d : x, labels, how) == Approx(widths.mean()).epsilon(1e-12));
  CHECK(sc::fuzzy_silhouette(gaps ? d : x, u, how) ==
        Approx(widths.dot(margins) / margins.sum()).epsilon(1e-12));
  CHECK(sc::silhouette(x, sc::Labels::Zero(150)) == 0);
  CHECK_THROWS_WITH(sc::silhouette(x, labels.head(5)), says("5 rows"));
}

TEST_CASE("the indices of 100,000 points need no n x n matrix", "[metrics]") {
  const Dataset data = datasets::blobs(100000, 2, 3);
  const auto fcm = sc::CMWFFuzzyCMeans({.random_state = 0}).fit(data.x);
  const Dataset fewer = datasets::blobs(3000, 2, 3);
  CHECK(sc::silhouette(data.x, fcm.labels()) ==
        Approx(sc::silhouette(fewer.x, fewer.labels)).margin(0.01));
  const MatrixXd gaps =
      datasets::distances(fcm.centers(), fcm.centers()) + 1e9 * MatrixXd::Identity(3, 3);
  CHECK(sc::xie_beni(data.x, fcm.memberships(), fcm.centers()) ==
        Approx(fcm.objective() / 1e5 / std::pow(gaps.minCoeff(), 2)));
}

TEST_CASE("the credal Rand index equals that of R's evclust", "[metrics]") {
  const sc::CredalPartition<> a(patterned_masses(40, 8, 2), 3,
                                sc::FocalSets::pairs().with_empty_set());
  const sc::CredalPartition<> b(patterned_masses(40, 3, 5), 2);
  const sc::CredalPartition<> c(patterned_masses(40, 4, 1), 2,
                                sc::FocalSets::simple().with_empty_set());
  sc::Labels classes(40);
  for (int i = 0; i < 40; ++i) classes[i] = 7 * (i % 4) - 1;
  const auto exactly = [](double value) { return Approx(value).epsilon(1e-12); };
  // From credal_RI(type = "c") of evclust 2.0.3.
  CHECK(sc::credal_rand_index(a, b) == exactly(0.725692984454473));
  CHECK(sc::credal_rand_index(a, c) == exactly(0.432491301915385));
  CHECK(sc::credal_rand_index(b, b) == exactly(0.986838133305765));
  CHECK(sc::credal_rand_index(a, classes) == exactly(0.644913688091147));
  CHECK_THROWS_WITH(sc::credal_rand_index(a, classes.head(5)), says("40 and 5"));
}

TEST_CASE("the credal Rand index of certain partitions is the Rand index", "[metrics]") {
  constexpr Index n = 50000;  // too many for a table of the pairs
  sc::Labels halves(n), parity(n);
  for (int i = 0; i < n; ++i) std::tie(halves[i], parity[i]) = std::pair(2 * i / n, i % 2);
  const auto certain = sc::detail::certain_partition(halves);
  CHECK(sc::credal_rand_index(certain, halves) == 1);
  CHECK(sc::credal_rand_index(certain, parity) == Approx((n / 2.0 - 1) / (n - 1)).epsilon(1e-12));
  CHECK(sc::credal_rand_index(certain, sc::Labels::Zero(n)) ==
        Approx((n / 2.0 - 1) / (n - 1)).epsilon(1e-12));
}

TEST_CASE("the margin silhouette", "[metrics]") {
  const double unknown = std::nan("");
  const MatrixXd distances{{1, 4, 9}, {2, unknown, 1}, {3, 3, 3}};
  const MatrixXd memberships{{0.7, 0.2, 0.1}, {0.6, 0, 0.4}, {0, 1, 0}};
  const double first = 0.5 * 3 / 4, second = 0.2 * -1 / 2;
  CHECK(sc::margin_silhouette(distances, memberships) == Approx((first + second) / 3));
  CHECK(sc::margin_silhouette(distances, memberships, column({3, 1, 0})) ==
        Approx((3 * first + second) / 4));
  CHECK(sc::margin_silhouette(distances, MatrixXd::Constant(3, 3, 1.0 / 3)) == 0);
  CHECK_THROWS_WITH(sc::margin_silhouette(distances, memberships, column({1})), says("1 sample"));
}

TEST_CASE("profiles leave out gaps and unlabelled rows, at any magnitude", "[metrics]") {
  const double unknown = std::nan("");
  const std::vector<int> labels{0, 0, 1, -1, 1};
  const MatrixXd x{{1, 7}, {3, 7}, {8, unknown}, {1000, 0}, {unknown, unknown}};
  for (const auto& [unit, origin] : {std::pair(1.0, 1e9), {1e-200, 0}, {1e200, 0}}) {
    const auto profiles = sc::profile_clusters(MatrixXd(x.array() * unit + origin), labels, 2);
    CHECK(profiles.counts == MatrixXd{{2, 2}, {1, 0}});
    CHECK((profiles.means(0, 0) - origin) / unit == Approx(2));
    CHECK((profiles.means(1, 0) - origin) / unit == Approx(8));
    CHECK(std::isnan(profiles.means(1, 1)));
    CHECK((profiles.overall_means[0] - origin) / unit == Approx(4));
    CHECK(profiles.overall_deviations[0] / unit == Approx(std::sqrt(26.0 / 3)));
    CHECK(profiles.overall_deviations[1] == 0);
  }
  CHECK_THROWS_WITH(sc::profile_clusters(x, labels, 1), says("label 1"));
}

TEST_CASE("the most frequent categories are counted in each cluster", "[metrics]") {
  const std::vector<int> codes{4, 1, 0, 4, -1, 1, 4}, labels{0, 0, 0, 1, 1, -1, 1};
  const sc::CategoryCounts table = sc::count_categories(codes, labels, 2, 2);
  CHECK(table.categories == std::vector{1, 4});
  CHECK(table.shares() == MatrixXd{{1.0 / 3, 1.0 / 3}, {0, 1}});
}

TEST_CASE("typical rows are near their centre, and whole if any is", "[metrics]") {
  using Lists = std::vector<std::vector<Index>>;
  const MatrixXd distances{{3, 0}, {1, 0}, {0, 5}, {2, 0}, {4, 0}};
  const Lists nearest = sc::nearest_members(distances, std::vector{0, 0, 1, 0, 0}, 3);
  CHECK(nearest == Lists{{1, 3, 0}, {2}});
  MatrixXd x = MatrixXd::Zero(5, 2);
  x(1, 0) = x(2, 1) = std::nan("");
  CHECK(sc::fewest_gaps_first(x, nearest, 2) == Lists{{3, 0}, {2}});
}
