// What the default settings find, on public and on generated data.
#include <cstdio>
#include <map>

#include "sections.hpp"
#include "support/reference.hpp"

namespace benchmarks {
namespace {

/// Outliers come last and have no label.
double ari(const sc::Labels& labels, const Dataset& data) {
  return sc::adjusted_rand_index(labels.head(data.labels.size()), data.labels);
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

void links() {
  std::puts(
      "\nMean ARI with true links, on iris, seeds, standardised wine and fourclass: 40 draws");
  for (const int count : {0, 10, 30, 100, 200})
    std::printf("%3d  %.3f\n", count, reference::mean_ari_with_links(count, 40));
}

}  // namespace

void quality() {
  std::puts("EVCLUS at default settings: ARI");
  double total = 0;
  for (const auto& known : reference::default_ari) {
    const Dataset data = datasets::load(known.name);
    const double score = ari(sc::EVCLUS(reference::defaults_for(data)).fit(data.x).labels(), data);
    std::printf("%-16s %.3f\n", known.name, score);
    total += score;
  }
  std::printf("%-16s %.3f\n", "mean", total / reference::default_ari.size());

  suite();
  posterior();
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

}  // namespace benchmarks
