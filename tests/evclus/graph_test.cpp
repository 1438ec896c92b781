// A graph of near neighbours as the input.
#include <Eigen/SparseCore>
#include <ranges>

#include "soft_clustering/preparation.hpp"
#include "soft_clustering/scan.hpp"
#include "support/evclus.hpp"

namespace {

using SparseGraph = Eigen::SparseMatrix<double, Eigen::RowMajor>;

SparseGraph matrix_of(const std::vector<sc::Pair>& pairs, Index rows, Index cols) {
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(pairs.size());
  for (const auto& [i, j, d] : pairs) entries.emplace_back(i, j, d);
  SparseGraph graph(rows, cols);
  graph.setFromTriplets(entries.begin(), entries.end());
  return graph;
}

/// From each row of `a` to the k nearest of `b`, which include itself.
std::vector<sc::Pair> nearest_pairs(const MatrixXd& a, const MatrixXd& b, Index k = 15) {
  const MatrixXd d = datasets::distances(a, b);
  std::vector<sc::Pair> pairs;
  for (Index i = 0; i < d.rows(); ++i) {
    for (const Index j : sc::detail::order_by(d.row(i)) | std::views::take(k))
      pairs.push_back({i, j, d(i, j)});
  }
  return pairs;
}

SparseGraph graph_of(const MatrixXd& x) {
  return matrix_of(nearest_pairs(x, x), x.rows(), x.rows());
}

}  // namespace

TEST_CASE("a graph of neighbours is clustered, however it is stored", "[evclus][graph]") {
  const Dataset data = triangle_of({150, 150, 150}, 1, 0), fresh = triangle_of({20, 20, 20}, 1, 1);
  const SparseGraph graph = graph_of(data.x);
  const auto ev = sc::EVCLUS<>(precomputed()).fit(graph);
  CHECK(ari_of(ev.labels(), data) > 0.95);
  CHECK(ev.scaling() == sc::Scaling::ensemble());
  CHECK(ev.stress() == Approx(true_stress(ev, MatrixXd())).margin(1e-9));
  CHECK(gap(sc::EVCLUS<>(precomputed()).fit(graph.transpose()).masses(), ev.masses()) == 0);
  CHECK(gap(ev.extend(graph).masses(), ev.masses()) == 0);
  CHECK(ari_of(ev.extend(matrix_of(nearest_pairs(fresh.x, data.x), 60, 450)).labels(), fresh) >
        0.9);
  CHECK(ev.extend(SparseGraph(1, 450)).ignorance()[0] == 1);
  CHECK(!ev.shepard(graph).empty());
  for (Index k = 0; k < 3; ++k) CHECK(ev.labels()[ev.representatives()[k].at(0)] == k);

  SparseGraph unweighted = graph;
  unweighted.coeffs() = 1;
  CHECK(ari_of(sc::EVCLUS<>(precomputed()).fit(unweighted).labels(), data) > 0.95);
  CHECK(sc::EVCLUS<>(precomputed(1)).fit(graph).labels().isZero());

  auto options = precomputed();
  options.known_labels.setConstant(450, -1);
  for (const Index i : {0, 1, 150, 151, 300, 301}) options.known_labels[i] = 2 - data.labels[i];
  const sc::Labels classes = sc::EVCLUS<>(options).fit(graph).labels();
  CHECK((classes.array() == 2 - data.labels.array()).count() > 430);
  CHECK_THROWS_WITH(sc::scan_clusters(sc::EVCLUS<>(options), graph, 3, 4), says("known_labels"));
}

TEST_CASE("a graph gives the neighbours that a search would", "[evclus][graph]") {
  using namespace sc::detail;
  const SparseGraph graph = graph_of(triangle_of({40, 40, 40}, 1, 0).x);
  const GraphObjects all(edges_among_rows(SparseSource<double, double, int>(graph), false),
                         Threads(1));
  const auto some = all.part(Random(0).spread_sample(120, 70));
  const Neighbours found = nearest(all, *some, 10, Threads(1));
  std::vector<double> row(some->n_panels() * Objects::height);
  const MatrixXd square = square_matrix(all, Threads(1));
  for (Index i = 0; i < all.size(); ++i) {
    all.measure_row(i, *some, row.data());
    std::vector<Neighbour> slots(10);
    keep_least(std::span(row).first(70), slots);
    CHECK(std::ranges::equal(slots, found.slots(i), {}, &Neighbour::who, &Neighbour::who));
    for (const auto& [d, j] : found.of(i)) CHECK(square(i, some->ids()[j]) == d);
  }
}

TEST_CASE("the scan and the indices judge a graph by its shortest paths", "[evclus][graph]") {
  const Dataset data = triangle_of({50, 50, 50}, 1.3, 0);
  MatrixXd paths = MatrixXd::Constant(150, 150, infinity);
  for (const auto& [i, j, d] : nearest_pairs(data.x, data.x)) paths(i, j) = paths(j, i) = d;
  for (Index via = 0; via < 150; ++via) {
    for (Index e = 0; e < paths.size(); ++e)
      paths(e) = std::min(paths(e), paths(e % 150, via) + paths(via, e / 150));
  }
  const sc::ValidityOptions how{.metric = sc::Metric::precomputed};
  CHECK(sc::silhouette(graph_of(data.x), data.labels, how) ==
        Approx(sc::silhouette(paths, data.labels, how)));

  const Index size = GENERATE(100, 800);  // the larger is sampled
  const Dataset clear = triangle_of({size, size, size}, 0.9, 1);
  const auto scan = sc::scan_clusters(sc::EVCLUS<>(precomputed()), graph_of(clear.x));
  CHECK((scan.recommended == 3 && scan.has_structure));
  CHECK(ari_of(scan.best.labels(), clear) > 0.95);
}

TEST_CASE("components, isolated objects and copies in a graph", "[evclus][graph]") {
  const Dataset data = triangle_of({100, 90, 60}, 0.3, 0);
  const SparseGraph graph = matrix_of(nearest_pairs(data.x, data.x), 252, 252);
  const auto ev = sc::EVCLUS<>(precomputed()).fit(graph);
  CHECK(ari_of(ev.labels(), data) == 1);
  CHECK(ev.ignorance().tail(2).minCoeff() > 0.99);
  CHECK(ev.typicality().tail(2).isZero(0));

  // Nothing says which cluster the third component would belong to.
  const auto two = sc::EVCLUS<>(precomputed(2)).fit(graph);
  CHECK(two.labels()[0] != two.labels()[100]);
  CHECK(two.ignorance().head(190).mean() < 0.05);
  CHECK(two.ignorance().tail(62).minCoeff() > 0.99);
  CHECK_FALSE(sc::EVCLUS<>(precomputed(5)).fit(graph).collapsed());

  // The copies have only each other as neighbours, at stored zeros.
  const Dataset wide = triangle_of({100, 100, 100}, 1, 0);
  const MatrixXd x =
      stacked(wide.x, Eigen::RowVectorXd(wide.x.topRows(100).colwise().mean()).replicate(40, 1));
  const auto copies = sc::EVCLUS<>(precomputed()).fit(graph_of(x));
  CHECK(ari_of(copies.labels(), wide) > 0.9);
  CHECK(copies.masses().col(copies.labels()[0]).tail(40).minCoeff() > 0.9);
  CHECK(copies.extend(matrix_of({{0, 339, 0.0}}, 1, 340)).labels()[0] == copies.labels()[0]);
}

TEST_CASE("a graph and a sample of pairs are not taken for each other", "[evclus][graph]") {
  const Dataset data = datasets::blobs(GENERATE(150, 900), GENERATE(2, 30), 3);
  const Index n = data.x.rows();
  const MatrixXd d = datasets::distances(data.x, data.x);
  const sc::PairList sample = sc::random_partners(n, 15, [&](Index i, Index j) { return d(i, j); });
  sc::PairList near{n, nearest_pairs(data.x, data.x)};
  sc::EVCLUS<> ev(precomputed());
  CHECK_THROWS_WITH(ev.fit(matrix_of(sample.pairs, n, n)), says("PairList"));
  CHECK_THROWS_WITH(ev.fit(near), says("only near neighbours"));
  CHECK_NOTHROW(ev.fit(sample));

  SparseGraph graph = graph_of(data.x);
  CHECK_THROWS_WITH(sc::EVCLUS<>(precomputed()).fit(d).extend(graph), says("must be dense"));
  CHECK_FALSE(sc::looks_like_similarities(graph));
  graph.coeffs() = (-graph.coeffs()).exp();
  CHECK(sc::looks_like_similarities(graph));
  CHECK_THROWS_WITH(ev.fit(graph), says("diagonal"));

  near.pairs.append_range(sample.pairs);
  CHECK_NOTHROW(ev.fit(near));
}

TEST_CASE("a faulty graph is refused", "[evclus][graph]") {
  auto options = precomputed(2);
  sc::EVCLUS<> ev(options);
  CHECK_THROWS_WITH(ev.fit(SparseGraph(5, 5)), says("no object has a neighbour"));
  CHECK_THROWS_WITH(ev.fit(SparseGraph(5, 6)), says("square"));
  CHECK_THROWS_WITH(ev.fit(matrix_of({{1, 2, -1}}, 5, 5)), says("row 1, column 2 is negative"));
  CHECK_THROWS_WITH(ev.fit(matrix_of({{1, 2, infinity}}, 5, 5)), says("infinite"));
  CHECK_THROWS_WITH(ev.fit(matrix_of({{1, 2, missing}}, 5, 5)), says("allow_missing"));
  options.scaling = sc::Scaling::max();
  CHECK_THROWS_WITH(sc::EVCLUS<>(options).fit(matrix_of({{1, 2, 1}}, 5, 5)), says("an ensemble"));

  // With every pair it is no graph.
  const MatrixXd x = triangle_of({9, 9, 9}, 1, 0).x, d = datasets::distances(x, x);
  CHECK(gap(sc::EVCLUS<>(options).fit(SparseGraph(d.sparseView())).masses(),
            sc::EVCLUS<>(options).fit(d).masses()) == 0);
}
