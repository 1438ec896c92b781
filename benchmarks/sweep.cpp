// Every public operation on awkward shapes, to find cliffs.
#include <Eigen/SparseCore>
#include <cstdio>

#include "machine.hpp"
#include "soft_clustering/map.hpp"
#include "soft_clustering/preparation.hpp"

namespace benchmarks {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The seconds of the plain fit that heads each table.
double plain_fit = 0;

void heading(const char* method, Index n, Index d, Index k) {
  std::printf("\n%s, %td x %td, K = %td\n", method, n, d, k);
  plain_fit = 0;
}

/// `work` takes the number of threads. Virtual cores are at times halves of one real core, so bare
/// arithmetic is timed in the same turns.
void line(const char* name, const std::function<void(Index)>& work) {
  constexpr double quick = 0.1, slow = 1;  // seconds: repeated, and not run on one thread
  double all = 1e300, one = 1e300, rate_of_all = 0, rate_of_one = 0;
  for (int round = 0; round < 3 && (round < 1 || all < quick); ++round) {
    rate_of_all = std::max(rate_of_all, multiply_adds_per_second(0, 0));
    all = std::min(all, seconds([&] { work(0); }, 1, 0.01));
    if (all < slow) one = std::min(one, seconds([&] { work(1); }, 1, 0.01));
    rate_of_one = std::max(rate_of_one, multiply_adds_per_second(1, 0));
  }
  if (plain_fit == 0) plain_fit = all;
  std::printf("  %-34s %10.3f %8.2f", name, 1e3 * all, all / plain_fit);
  if (all < slow) std::printf(" %8.2f %9.2f", one / all, rate_of_all / rate_of_one);
  std::puts("");
}

MatrixXd with_gaps(MatrixXd x) {
  for (Index e = x.rows(); e < x.size(); e += 11) x(e) = datasets::missing;
  return x;
}

template <class Weight = sc::weights::G1, class Scalar = double,
          class Geometry = sc::geometry::Euclidean>
void c_means_line(const char* name, const auto& x, sc::CMWFOptions options,
                  const Eigen::VectorXd& weights = {}) {
  line(name, [&](Index threads) {
    options.n_threads = threads;
    sc::CMWFFuzzyCMeans<Weight, Scalar, Geometry>(options).fit(x, weights);
  });
}

void sweep_c_means(Index n, Index d, Index k) {
  using namespace sc::weights;
  heading("C-means", n, d, k);
  const MatrixXd x = datasets::blobs(n, d, k, 200, 7).x;
  const sc::CMWFOptions plain{.n_clusters = k, .random_state = 0};
  c_means_line("fit", x, plain);
  c_means_line("fit, row-major", RowMajor(x), plain);
  c_means_line("fit, sparse", Eigen::SparseMatrix<double>(x.sparseView()), plain);
  c_means_line<G1, float>("fit, float", Eigen::MatrixXf(x.cast<float>()), plain);
  c_means_line("fit, values near 1e-300", MatrixXd(1e-300 * x), plain);
  c_means_line("fit, subnormal values", MatrixXd(1e-310 * x), plain);
  c_means_line<G4>("fit, G4", x, plain);
  c_means_line<G6>("fit, G6", x, plain);
  c_means_line("fit, rows of length 1", MatrixXd(x.rowwise().normalized()), plain);
  c_means_line<G1, double, sc::geometry::Cosine>("fit, cosine", x, plain);
  c_means_line<G1, double, sc::geometry::Correlation>("fit, correlation", x, plain);
  if (d <= 32) c_means_line<G1, double, sc::geometry::Elliptic>("fit, elliptic", x, plain);
  MatrixXd wild = x;
  wild(n / 2, 0) = 9999;
  c_means_line("fit, one wild cell", wild, plain);
  for (Index i = 0; i < n; i += 100) wild.row(i) *= 50;
  c_means_line("fit, 1% of wild rows", wild, plain);
  c_means_line("fit, sample weights", x, plain, Eigen::VectorXd::LinSpaced(n, 1, 2));
  c_means_line("fit, noise cluster", x,
               {.n_clusters = k, .random_state = 0, .noise_distance = 5 * std::sqrt(d)});
  c_means_line("fit, missing cells", with_gaps(x),
               {.n_clusters = k, .random_state = 0, .allow_missing = true});
  line("fit in blocks", [&](Index threads) {
    sc::CMWFFuzzyCMeans fcm({.n_clusters = k, .random_state = 0, .n_threads = threads});
    fcm.fit_in_blocks(x);
  });
  line("scan of K - 1 to K + 1", [&](Index threads) {
    sc::scan_clusters(sc::CMWFFuzzyCMeans({.random_state = 0, .n_threads = threads}), x, k - 1,
                      k + 1);
  });
  const auto fcm = sc::CMWFFuzzyCMeans(plain).fit(x);
  const MatrixXd& u = fcm.memberships();
  volatile double index = 0;
  line("predict", [&](Index threads) { fcm.model().predict(x, threads); });
  line("predict one row", [&](Index) { fcm.predict_proba(x.row(0)); });
  line("partition coefficient and entropy",
       [&](Index) { index = sc::partition_coefficient(u) + sc::partition_entropy(u); });
  line("Xie-Beni",
       [&](Index threads) { index = sc::xie_beni(x, u, fcm.centers(), {.n_threads = threads}); });
  line("fuzzy silhouette",
       [&](Index threads) { index = sc::fuzzy_silhouette(x, u, {.n_threads = threads}); });
  line("adjusted Rand index",
       [&](Index) { index = sc::adjusted_rand_index(fcm.labels(), fcm.labels()); });
  line("plan a preparation, and apply it",
       [&](Index) { sc::prepare(x, sc::plan_preparation(x, {.standardize = true})); });
  line("stray cells", [&](Index) { sc::find_stray_cells(x); });
  line("map of up to 1,000 rows",
       [&](Index) { sc::map_objects(x.topRows(std::min<Index>(n, 1000)), sc::Metric::euclidean); });
}

/// Random pairs of rows, linked or parted by their true labels.
sc::EVCLUSOptions with_links(const sc::Labels& labels, Index count) {
  sc::EVCLUSOptions options;
  const std::vector<Index> rows = Random(0).spread_sample(labels.size(), 2 * count);
  for (Index link = 0; link < count; ++link) {
    const Index i = rows[2 * link], j = rows[link % 2 == 0 ? 2 * link + 1 : 2 * (count - link) - 1];
    (labels[i] == labels[j] ? options.must_link : options.cannot_link).push_back({i, j});
  }
  return options;
}

void sweep_evclus(Index n, Index d, Index k) {
  heading("EVCLUS", n, d, k);
  const Dataset data = datasets::blobs(n, d, k, 200, 7);
  const MatrixXd& x = data.x;
  const auto fit = [&](const char* name, const auto& input, sc::EVCLUSOptions options = {}) {
    options.n_clusters = k;
    options.random_state = 0;
    line(name, [&](Index threads) {
      options.n_threads = threads;
      sc::EVCLUS(options).fit(input);
    });
  };
  const auto ev = sc::EVCLUS({.n_clusters = k, .random_state = 0}).fit(x);
  const auto distance = [&](Index i, Index j) { return (x.row(i) - x.row(j)).norm(); };
  fit("fit", x);
  fit("fit, its scaling given", x, {.scaling = ev.scaling()});
  fit("fit, a formula for a scaling", x, {.scaling = sc::Scaling::max()});
  fit("fit, links", x, with_links(data.labels, std::min<Index>(n / 10, 200)));
  fit("fit, sparse", Eigen::SparseMatrix<double>(x.sparseView()));
  fit("fit, row-major float", Eigen::Matrix<float, -1, -1, Eigen::RowMajor>(x.cast<float>()));
  fit("fit, values near 1e-300", MatrixXd(1e-300 * x));
  fit("fit, Manhattan", x, {.metric = sc::Metric::manhattan});
  fit("fit, cosine", x, {.metric = sc::Metric::cosine});
  fit("fit, missing cells", with_gaps(x), {.allow_missing = true});
  fit("fit, empty set", x, {.focal_sets = sc::FocalSets().with_empty_set()});
  fit("fit, neighbouring pairs", x, {.focal_sets = sc::FocalSets::neighbouring_pairs()});
  fit("fit, pairs of clusters", x, {.focal_sets = sc::FocalSets::pairs()});
  fit("fit, callable", sc::pairwise(n, distance));
  fit("fit, 20 partners", sc::random_partners(n, 20, distance));
  if (n <= sc::dense_limit) {
    MatrixXd square = datasets::distances(x, x);
    std::vector<double> triangle;
    for (Index j = 0; j < n; ++j)
      triangle.insert(triangle.end(), &square(j, j) + 1, &square(j, j) + n - j);
    fit("fit, square matrix", square, {.metric = sc::Metric::precomputed});
    fit("fit, row-major square matrix", RowMajor(square), {.metric = sc::Metric::precomputed});
    fit("fit, condensed", sc::condensed(triangle));
    for (Index i = 1; i < n; ++i) square(i, i / 2) = square(i / 2, i) = datasets::missing;
    fit("fit, n unknown pairs", square, {.metric = sc::Metric::precomputed, .allow_missing = true});
  }
  line("scan of K - 1 to K + 1", [&](Index threads) {
    sc::scan_clusters(sc::EVCLUS({.random_state = 0, .n_threads = threads}), x, k - 1, k + 1);
  });
  volatile double index = 0;
  line("credal Rand index",
       [&](Index) { index = sc::credal_rand_index(ev.partition(), data.labels); });
  line("outliers and representatives", [&](Index) {
    index = static_cast<double>(ev.outliers().size() + ev.representatives(3).size());
  });
  line("extend one row", [&](Index) { ev.extend(x.row(0)); });
  line("extend", [&](Index threads) { ev.model().extend(x, threads); });
  line("Shepard diagram", [&](Index) { ev.shepard(x); });
}

}  // namespace

void sweep() {
  std::printf("  %-34s %10s %8s %8s %9s\n", "", "ms", "fits", "speed-up", "machine's");
  sweep_c_means(101, 5, 3);
  sweep_c_means(3001, 13, 7);
  sweep_c_means(700001, 5, 11);
  sweep_c_means(30011, 150, 5);
  sweep_c_means(12007, 100, 70);
  sweep_evclus(101, 5, 3);
  sweep_evclus(901, 13, 7);
  sweep_evclus(4501, 7, 5);
  sweep_evclus(100003, 5, 6);
}

}  // namespace benchmarks
