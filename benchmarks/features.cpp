// The C++ column of interfaces.py, which does the same work under the same names.
#include <Eigen/SparseCore>
#include <cstdio>

#include "timing.hpp"

namespace benchmarks {
namespace {

struct FeatureTimer {
  const char* method;

  void operator()(const char* name, const std::function<void()>& work) const {
    std::printf("%s\t%s\t%.9g\n", method, name, seconds(work, 1, 0.3));
  }
};

template <class Estimator>
void time_shared_features(const FeatureTimer& time, Estimator estimator, const MatrixXd& x) {
  const Eigen::SparseMatrix<double, Eigen::RowMajor> sparse = x.sparseView();
  time("sparse rows", [&] { estimator.fit(sparse); });
  time("fit", [&] { estimator.fit(x); });
  time("scan", [&] { sc::scan_clusters(estimator, x); });
}

Eigen::SparseMatrix<double> neighbour_graph(const MatrixXd& x, Index count) {
  std::vector<Eigen::Triplet<double>> edges;
  const MatrixXd points = x.transpose();
  for (Index i = 0; i < x.rows(); ++i) {
    const Eigen::VectorXd lengths = (points.colwise() - points.col(i)).colwise().norm();
    std::vector<Index> order = sc::detail::all_indices(x.rows());
    order.erase(order.begin() + i);
    std::ranges::partial_sort(order, order.begin() + count, {},
                              [&](Index j) { return lengths[j]; });
    for (const Index j : std::span(order).first(count)) edges.emplace_back(i, j, lengths[j]);
  }
  Eigen::SparseMatrix<double> graph(x.rows(), x.rows());
  graph.setFromTriplets(edges.begin(), edges.end());
  return graph;
}

}  // namespace

void features(const std::string& path) {
  constexpr Index known_every = 20, gap_every = 7, neighbours = 15, widest_ellipses = 100;
  const MatrixXd table = datasets::read_csv(path, false), x = table.leftCols(table.cols() - 1);
  const sc::Labels truth = table.rightCols(1).cast<int>();
  const Index k = truth.maxCoeff() + 1;
  sc::Labels known = sc::Labels::Constant(x.rows(), -1);
  for (Index i = 0; i < x.rows(); i += known_every) known[i] = truth[i];
  MatrixXd gapped = x;
  for (Index i = 0; i < x.rows(); i += gap_every) gapped(i, 1) = datasets::missing;

  FeatureTimer time{"FuzzyCMeans"};
  sc::CMWFOptions c_means{.n_clusters = k, .random_state = 0};
  const auto fcm = sc::CMWFFuzzyCMeans(c_means).fit(x);
  time_shared_features(time, fcm, x);
  time("predict", [&] { fcm.predict_proba(x); });
  time("predict one row", [&] { fcm.predict_proba(x.topRows(1)); });
  if (x.cols() <= widest_ellipses)
    time("elliptic", [&] { sc::CMWFFuzzyCMeans(c_means, sc::geometry::Elliptic()).fit(x); });
  c_means.allow_missing = true;
  time("correlation with gaps",
       [&] { sc::CMWFFuzzyCMeans(c_means, sc::geometry::Correlation()).fit(gapped); });

  time.method = "EVCLUS";
  sc::EVCLUSOptions evclus{.n_clusters = k, .random_state = 0};
  const auto ev = sc::EVCLUS(evclus).fit(x);
  time_shared_features(time, ev, x);
  time("predict", [&] { ev.extend(x); });
  time("predict one row", [&] { ev.extend(x.topRows(1)); });
  time("partitions",
       [&] { sc::EVCLUS(evclus).fit(sc::partitions({truth, ev.labels(), fcm.labels()})); });
  evclus.known_labels = known;
  time("known labels", [&] { sc::EVCLUS(evclus).fit(x); });
  const auto graph = neighbour_graph(x, neighbours);
  sc::EVCLUS on_graph({.n_clusters = k, .metric = sc::Metric::precomputed, .random_state = 0});
  time("graph of neighbours", [&] { on_graph.fit(graph); });
}

}  // namespace benchmarks
