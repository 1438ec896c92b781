// What the members of an ensemble are built from, against their definitions.
#include <Eigen/LU>

#include "soft_clustering/ensemble/ensemble.hpp"
#include "support/helpers.hpp"

namespace {

sc::detail::NeighbourGraph graph_of(const MatrixXd& x) {
  return {sc::detail::Space::of(x, sc::detail::Threads(1)),
          {2, std::vector<double>(x.rows(), 1), {}}};
}

/// Every group, as a column of 0 and 1, that arises from joining the two most tied for their
/// volumes.
std::vector<VectorXd> join_greedily(const MatrixXd& weights, const VectorXd& volume) {
  std::vector<VectorXd> all, open;
  for (Index i = 0; i < volume.size(); ++i) open.emplace_back(VectorXd::Unit(volume.size(), i));
  for (all = open; open.size() > 1;) {
    std::tuple<double, Index, Index> best{-1, 0, 0};
    for (Index a = 0; a < std::ssize(open); ++a) {
      const VectorXd ties = weights.lazyProduct(open[a]) / open[a].dot(volume);
      for (Index b = 0; b < a; ++b)
        best = std::max(best, {ties.dot(open[b]) / open[b].dot(volume), a, b});
    }
    all.push_back(open[std::get<2>(best)] += open[std::get<1>(best)]);
    open.erase(open.begin() + std::get<1>(best));
  }
  return all;
}

}  // namespace

TEST_CASE("cores and walks are those of their definitions", "[kernel]") {
  Random random(GENERATE(0, 1, 2));
  const auto graph = graph_of(datasets::normal(40, 3, random));
  const MatrixXd weights = dense(graph.arcs);
  const VectorXd volume = column(graph.volume), degree = weights.rowwise().sum();
  REQUIRE(gap(weights, weights.transpose()) < 1e-15);

  const auto cost = [&](const VectorXd& group) {
    return (group.dot(degree - weights.lazyProduct(group)) + 0.05) / group.dot(volume);
  };
  const std::vector<VectorXd> groups = join_greedily(weights, volume);
  double least = infinity;
  for (const VectorXd& a : groups) {
    for (const VectorXd& b : groups)
      least = a.dot(b) == 0 ? std::min(least, cost(a) + cost(b)) : least;
  }
  const sc::detail::SparseRows cores(sc::detail::Hierarchy(graph).cores(2, 0.05), 2);
  CHECK(cost(dense(cores).col(0)) + cost(dense(cores).col(1)) == Approx(least));

  const MatrixXd step =
      volume.cwiseInverse().asDiagonal() * (weights + MatrixXd((volume - degree).asDiagonal()));
  sc::Labels labels = sc::Labels::Zero(40);
  labels.head(2) << 1, 2;
  const sc::detail::SparseRows start(labels, 3);
  CHECK(gap(dense(diffuse(graph, diffuse(graph, start, 0), 0)),
            step.lazyProduct(step.lazyProduct(dense(start)).eval())) < 1e-12);
}

TEST_CASE("communities are as many as asked, and joining two would lower the modularity",
          "[kernel]") {
  Random random(GENERATE(0, 1));
  const auto graph = graph_of(datasets::normal(200, 2, random));
  for (const Index k : {1, 2, 7, 60, 200}) {
    const sc::Labels labels = communities(graph, k);
    CHECK(labels.maxCoeff() == k - 1);
    CHECK(sc::detail::has_every_cluster(labels, k));
  }
  const sc::Labels groups = louvain(graph, 1);
  const MatrixXd members = dense({groups, groups.maxCoeff() + 1});
  const VectorXd volumes = members.transpose().lazyProduct(column(graph.volume));
  MatrixXd gains = members.transpose().lazyProduct(dense(graph.arcs).lazyProduct(members).eval()) -
                   volumes.lazyProduct(volumes.transpose()) / volumes.sum();
  CHECK(gains.trace() / volumes.sum() > 0.6);
  gains.diagonal().setZero();
  CHECK(gains.maxCoeff() <= 0);
}

TEST_CASE("a step of a mixture gives the posterior of its estimates", "[kernel]") {
  using sc::detail::Covariance;
  const Covariance covariance = GENERATE(Covariance::shared, Covariance::own);
  const Index n = 300, d = GENERATE(1, 11), k = 3;
  Random random(d);
  const MatrixXd x = datasets::blobs(n, d, k, 0, 2).x, chances = random_masses(n, k, random);
  const VectorXd weights = 2 * random_masses(n, 2, random).col(0);
  const MatrixXd shares = weights.asDiagonal() * chances;
  std::vector<MatrixXd> residuals, scatters;
  MatrixXd pooled = MatrixXd::Zero(d, d), odds(n, k);
  for (Index c = 0; c < k; ++c) {
    const MatrixXd& r = residuals.emplace_back(
        x.rowwise() - shares.col(c).transpose().lazyProduct(x) / shares.col(c).sum());
    pooled += scatters.emplace_back((r.transpose() * shares.col(c).asDiagonal()).lazyProduct(r));
  }
  pooled = (pooled + 0.1 * pooled.trace() / weights.sum() * MatrixXd::Identity(d, d)) /
           (weights.sum() + 0.1 * d);
  for (Index c = 0; c < k; ++c) {
    const double size = shares.col(c).sum();
    const MatrixXd own = covariance == Covariance::own
                             ? MatrixXd((scatters[c] + (d + 2) * pooled) / (size + d + 2))
                             : pooled;
    const MatrixXd inverse = own.inverse();
    const VectorXd squares =
        residuals[c].lazyProduct(inverse).cwiseProduct(residuals[c]).rowwise().sum();
    odds.col(c) = size / std::sqrt(own.determinant()) * (-squares / 2).array().exp();
  }
  at_every_vector_size([&] {
    const sc::detail::GaussianMixture mixture(x, sc::detail::entries(weights), covariance);
    CHECK(gap(dense(mixture.step(sc::detail::chances_from(chances, k))),
              odds.array().colwise() / odds.rowwise().sum().array()) < 1e-10);
  });
}

TEST_CASE("a vote's reliability is the fourth root of a cosine between companions", "[kernel]") {
  Random random(0);
  const VectorXd sizes = 3 * random_masses(30, 2, random).col(0);
  std::vector<sc::detail::Vote> votes;
  std::vector<MatrixXd> companions;
  MatrixXd all = MatrixXd::Zero(30, 30);
  for (const Index k : {2, 3, 5}) {
    const MatrixXd chances = random_masses(30, k, random);
    votes.push_back({sc::detail::chances_from(chances, k), k / 10.0});
    companions.emplace_back(sizes.cwiseSqrt().asDiagonal() *
                            chances.lazyProduct(chances.transpose()).eval());
    all += votes.back().weight * companions.back();
  }
  votes = consensus(votes, {sizes.begin(), sizes.end()}, 3, sc::detail::Threads(2)).votes;
  for (Index e = 0; e < 90; ++e) {
    const double cosine =
        companions[e % 3].col(e / 3).normalized().dot(all.col(e / 3).normalized());
    REQUIRE(votes[e % 3].reliability[e / 3] == Approx(std::pow(cosine, 0.25)).epsilon(1e-12));
  }
}
