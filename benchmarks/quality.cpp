// What the default settings find, on public and on generated data.
#include <array>
#include <cstdio>
#include <functional>
#include <map>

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

void suite() {
  std::puts("\nEVCLUS on the suite, without its noise points");
  std::map<std::string, std::pair<double, int>> batteries;
  for (const std::string& name : datasets::suite_names()) {
    const Dataset data = datasets::load_from_suite(name);
    const double score = ari(sc::EVCLUS(reference::defaults_for(data)).fit(data.x).labels(), data);
    for (const std::string& group : {name.substr(0, name.find('-')), std::string("all")}) {
      batteries[group].first += score;
      ++batteries[group].second;
    }
  }
  for (const auto& [name, sums] : batteries)
    std::printf("%-8s %2d sets  %.3f\n", name.c_str(), sums.second, sums.first / sums.second);
}

void posterior() {
  std::puts(
      "\nMean total variation from the true posterior: n = 1,500, K = 2 to 5, sizes 1:1 and 5:1\n"
      "features  gap 3      4      6     10");
  double total = 0;
  for (const Index d : {2, 5, 20, 50}) {
    std::printf("%8td", d);
    for (const double gap : {3, 4, 6, 10}) {
      double mean = 0;
      for (int c = 0; c < 8; ++c) {
        const Index k = 2 + c / 2;
        const datasets::Mixture mixture(1500, d, k, gap, c % 2 == 0 ? 1 : 5, 100 + c);
        mean += mixture.distance(sc::EVCLUS({.n_clusters = k, .random_state = 0})
                                     .fit(mixture.data.x)
                                     .memberships()) /
                8;
      }
      std::printf("  %.3f", mean);
      total += mean / 16;
    }
    std::puts("");
  }
  std::printf("mean %.3f\n", total);
}

/// An object is right if its class is the commonest in its cluster.
void calibration() {
  std::puts(
      "\nReal data: the top membership, and the share of objects that are right\n"
      "from  objects  mean top  right");
  const std::array floors{0.99, 0.9, 0.7, 0.0};
  MatrixXd sums = MatrixXd::Zero(4, 3);
  for (const char* name : {"iris", "seeds", "wine", "wisconsin", "wdbc", "protein", "catcortex"}) {
    const Dataset data = datasets::load(name);
    const auto ev = sc::EVCLUS(reference::defaults_for(data)).fit(data.x);
    MatrixXd counts = MatrixXd::Zero(data.n_clusters(), data.n_clusters());
    for (Index i = 0; i < data.labels.size(); ++i) ++counts(ev.labels()[i], data.labels[i]);
    const sc::Labels classes = sc::detail::row_argmax(counts);
    for (Index i = 0; i < data.labels.size(); ++i) {
      const double top = ev.memberships().row(i).maxCoeff();
      const auto band =
          std::count_if(floors.begin(), floors.end(), [&](double f) { return top < f; });
      sums.row(band) += Eigen::RowVector3d(1, top, classes[ev.labels()[i]] == data.labels[i]);
    }
  }
  for (Index band = 0; band < 4; ++band)
    std::printf("%.2f %8.0f %9.3f %6.3f\n", floors[band], sums(band, 0),
                sums(band, 1) / sums(band, 0), sums(band, 2) / sums(band, 0));
}

void links() {
  std::puts(
      "\nMean ARI with true links, on iris, seeds, standardised wine and fourclass: 40 draws");
  for (const int count : {0, 10, 30, 100, 200})
    std::printf("%3d  %.3f\n", count, reference::mean_ari_with_links(count, 40));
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

  suite();
  posterior();
  calibration();
  links();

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
