// What the default settings find, on public and on generated data.
#include <cstdio>
#include <functional>

#include "cases.hpp"
#include "sections.hpp"
#include "support/reference.hpp"

namespace benchmarks {
namespace {

/// Outliers come last and have no label.
double ari(const sc::Labels& labels, const Dataset& data) {
  return sc::adjusted_rand_index(labels.head(data.labels.size()), data.labels);
}

/// The best of five runs of k-medoids by swaps, on the dissimilarities themselves.
sc::Labels k_medoids(const Dataset& data) {
  const MatrixXd d = data.precomputed ? data.x : datasets::distances(data.x, data.x);
  Random random(0);
  sc::Labels best;
  double least = 1e300;
  for (int run = 0; run < 5; ++run) {
    const sc::Labels labels = sc::detail::medoid_labels(d, data.n_clusters(), random);
    MatrixXd costs = MatrixXd::Zero(d.rows(), data.n_clusters());  // of each object as each medoid
    for (Index i = 0; i < d.rows(); ++i) costs.col(labels[i]) += d.col(i);
    const double cost = costs.colwise().minCoeff().sum();
    if (cost < least) std::tie(least, best) = std::pair(cost, labels);
  }
  return best;
}

}  // namespace

void quality() {
  std::puts("EVCLUS at default settings: ARI over 10 seeds\n                  mean  lowest");
  double total = 0;
  for (const auto& known : reference::default_ari) {
    const Dataset data = datasets::load(known.name);
    Eigen::VectorXd scores(10);
    for (int seed = 0; seed < 10; ++seed)
      scores[seed] =
          ari(sc::EVCLUS(reference::defaults_for(data, seed)).fit(data.x).labels(), data);
    std::printf("%-16s %.3f   %.3f\n", known.name, scores.mean(), scores.minCoeff());
    total += scores.mean();
  }
  std::printf("%-16s %.3f\n", "mean", total / reference::default_ari.size());

  std::puts("\nEVCLUS: stress against the lowest known (d0 = 0 is max scaling)");
  for (const auto& known : reference::lowest_stress) {
    const Dataset data = datasets::load(known.name);
    const double stress = sc::EVCLUS(known.options(data, 0)).fit(data.x).stress();
    std::printf("%-16s d0 = %-6g %-10s %.7f %+.3f%%\n", known.name, known.d0,
                known.empty_set ? "empty set" : "", stress, 100 * (stress / known.stress - 1));
  }

  std::puts(
      "\nC-means: seeds of 30 within 1e-4 of the lowest known objective\n                 G1  G4");
  for (const auto& known : reference::c_means) {
    const Dataset data = datasets::load(known.name);
    std::printf("%-16s %2d  %2d\n", known.name,
                reference::seeds_at_optimum<sc::weights::G1>(data, known.g1_objective),
                reference::seeds_at_optimum<sc::weights::G4>(data, known.g4_objective));
  }
}

void generated() {
  constexpr int first_seed = 1000, n_cases = 200;  // the defaults were tuned on seeds 0 to 99
  std::vector<Case> cases;
  MatrixXd scores(n_cases, 3);
  for (int c = 0; c < n_cases; ++c) {
    Case made = generate_case(first_seed + c);
    sc::EVCLUSOptions options = reference::defaults_for(made.data, 0);
    scores(c, 0) = ari(sc::EVCLUS(options).fit(made.data.x).labels(), made.data);
    options.scaling = sc::Scaling::max();
    scores(c, 1) = ari(sc::EVCLUS(options).fit(made.data.x).labels(), made.data);
    scores(c, 2) = ari(k_medoids(made.data), made.data);
    made.data.x = {};
    cases.push_back(made);
  }
  std::puts("Mean ARI             cases  default    max  k-medoids");
  const auto show = [&](const char* name, const std::function<bool(const Case&)>& belongs) {
    std::vector<Index> rows;
    for (int c = 0; c < n_cases; ++c) {
      if (belongs(cases[c])) rows.push_back(c);
    }
    const Eigen::RowVectorXd mean = sc::detail::take_rows(scores, rows).colwise().mean();
    std::printf("%-20s %5zu    %.3f  %.3f      %.3f\n", name, rows.size(), mean[0], mean[1],
                mean[2]);
  };
  show("all", [](const Case&) { return true; });
  show("K above 10", [](const Case& c) { return c.n_clusters > 10; });
  show("sizes beyond 5:1", [](const Case& c) { return c.size_ratio > 5; });
  show("over 50 features", [](const Case& c) { return c.n_features > 50; });
  show("outliers", [](const Case& c) { return c.outlier_share > 0; });
  show("not a metric", [](const Case& c) { return c.data.precomputed; });
  const auto poor = (scores.array() < 0.8).colwise().count().eval();
  std::printf("%-26s %8td %6td %10td\n", "cases below 0.8", poor[0], poor[1], poor[2]);
}

}  // namespace benchmarks
