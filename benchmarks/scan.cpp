// What a scan over K says at default settings. real_scan.py has real data and the cost.
#include <array>
#include <cstdio>
#include <filesystem>
#include <set>

#include "sections.hpp"
#include "support/reference.hpp"

namespace benchmarks {
namespace {

const sc::CMWFFuzzyCMeans<>& seeded_c_means() {
  static const sc::CMWFFuzzyCMeans<> fcm({.random_state = 0});
  return fcm;
}

void scan_public_sets() {
  std::puts("The public sets: the K chosen, with ? for no structure and + at the range's edge");
  std::puts("                   true   EVCLUS 2..12  2..50     c-means 2..12  2..50  ");
  for (const auto& known : reference::default_ari) {
    const Dataset data = datasets::load(known.name);
    const auto show = [&](const auto& prototype) {
      for (const sc::ScanRange range : {sc::ScanRange{2, 12, 12}, sc::ScanRange{}}) {
        const auto found = sc::scan_clusters(prototype, data.x, range);
        std::printf(" %9td%c%c", found.recommended, found.has_structure ? ' ' : '?',
                    found.at_edge ? '+' : ' ');
      }
    };
    std::printf("%-18s %4td    ", known.name, data.n_clusters());
    show(sc::EVCLUS(reference::defaults_for(data)));
    if (!data.precomputed) show(seeded_c_means());
    std::puts("");
  }
}

void scan_suite() {
  struct Tally {
    Index sets = 0, by_score = 0, runner_up = 0, without_structure = 0;
  };
  std::array<Tally, 2> tallies;
  const std::filesystem::directory_iterator folder(datasets::public_folder() / "suite");
  for (const auto& file : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    if (file.extension() != ".csv") continue;
    const MatrixXd table = datasets::read_csv(file, true);
    std::set<double> classes(table.data() + table.size() - table.rows(),
                             table.data() + table.size());
    classes.erase(-1);  // noise
    if (classes.size() > 10) continue;
    const MatrixXd x = table.leftCols(table.cols() - 1);
    const auto found = sc::scan_clusters(sc::EVCLUS({.random_state = 0}), x);
    Tally& tally = tallies[file.filename().string().starts_with("wut") ? 1 : 0];
    tally.sets += 1;
    tally.by_score += found.recommended == std::ssize(classes) ? 1 : 0;
    tally.runner_up +=
        std::count(found.runners_up.begin(), found.runners_up.end(), std::ssize(classes));
    tally.without_structure += found.has_structure ? 0 : 1;
  }
  std::puts("\nEVCLUS on the suite's sets with K <= 10");
  std::puts("              sets  true K  as a runner-up  no structure");
  for (const int held_out : {0, 1}) {
    const Tally& tally = tallies[held_out];
    std::printf("%-13s %4td %7td %15td %13td\n", held_out == 1 ? "wut" : "all but wut", tally.sets,
                tally.by_score, tally.runner_up, tally.without_structure);
  }
}

MatrixXd noise_of(Index n, Index d, bool gaussian, Random& random) {
  if (gaussian) return datasets::normal(n, d, random);
  MatrixXd x(n, d);
  for (Index e = 0; e < x.size(); ++e) x(e) = random.uniform();
  return x;
}

void scan_noise() {
  std::puts("\nNoise with 2, 3, 10 and 100 features, over 2..4: the sets with no structure");
  std::puts("                   sets  c-means  EVCLUS");
  Random random(0);
  for (const bool gaussian : {false, true}) {
    for (const auto& [n, repeats] : {std::pair(100, 10), {1000, 3}, {10000, 1}}) {
      int sets = 0, c_means = 0, evclus = 0;
      for (; sets < 4 * repeats; ++sets) {
        const MatrixXd x = noise_of(n, std::array{2, 3, 10, 100}[sets % 4], gaussian, random);
        c_means += sc::scan_clusters(seeded_c_means(), x, 2, 4).has_structure ? 0 : 1;
        evclus += sc::scan_clusters(sc::EVCLUS({.random_state = 0}), x, 2, 4).has_structure ? 0 : 1;
      }
      std::printf("%-8s %6d %7d %8d %7d\n", gaussian ? "Gaussian" : "uniform", n, sets, c_means,
                  evclus);
    }
  }
}

}  // namespace

void scan() {
  scan_public_sets();
  scan_suite();
  scan_noise();
}

}  // namespace benchmarks
