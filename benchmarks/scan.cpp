// What a scan over K says at default settings, and what it costs.
#include <array>
#include <cstdio>
#include <filesystem>
#include <set>

#include "sections.hpp"
#include "support/reference.hpp"
#include "timing.hpp"

namespace benchmarks {
namespace {

const sc::CMWFFuzzyCMeans<>& seeded_c_means() {
  static const sc::CMWFFuzzyCMeans<> fcm({.random_state = 0});
  return fcm;
}

Index highest_silhouette(const std::vector<sc::ScanRow>& rows) {
  return std::max_element(rows.begin(), rows.end(),
                          [](const auto& a, const auto& b) { return a.silhouette < b.silhouette; })
      ->n_clusters;
}

void scan_public_sets() {
  std::puts("The public sets: the K chosen, with ? for no structure and + at the range's edge");
  std::puts("                   true   EVCLUS 2..12  growing   c-means 2..12  growing");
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
    int sets = 0, by_score = 0, by_silhouette = 0, without_structure = 0;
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
    const auto found = sc::scan_clusters(sc::EVCLUS({.random_state = 0}), x, 2, 12);
    Tally& tally = tallies[file.filename().string().starts_with("wut") ? 1 : 0];
    tally.sets += 1;
    tally.by_score += found.recommended == std::ssize(classes) ? 1 : 0;
    tally.by_silhouette += highest_silhouette(found.rows) == std::ssize(classes) ? 1 : 0;
    tally.without_structure += found.has_structure ? 0 : 1;
  }
  std::puts("\nEVCLUS over 2..12 on the suite's sets with K <= 10");
  std::puts("              sets  true K  by the silhouette alone  no structure");
  for (const int held_out : {0, 1}) {
    const Tally& tally = tallies[held_out];
    std::printf("%-13s %4d %7d %24d %13d\n", held_out == 1 ? "wut" : "all but wut", tally.sets,
                tally.by_score, tally.by_silhouette, tally.without_structure);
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

template <class Estimator>
void show_scan_cost(const MatrixXd& x) {
  const double fit = seconds(
                         [&] {
                           for (Index k = 2; k <= 8; ++k)
                             Estimator({.n_clusters = k, .random_state = 0}).fit(x);
                         },
                         1) /
                     7;
  const double whole =
      seconds([&] { sc::scan_clusters(Estimator({.random_state = 0}), x, 2, 8); }, 1);
  std::printf(" %9.1f %5.1f", 1e3 * whole, whole / fit);
}

void scan_cost() {
  std::puts("\nA scan over 2..8, in milliseconds and in mean fits of those K");
  std::puts("                           c-means          EVCLUS");
  Random random(0);
  for (const auto& [n, d] : {std::pair(150, 4), {500, 2}, {1000, 2}, {1000, 50}, {5000, 10}}) {
    for (const bool blobs : {true, false}) {
      const MatrixXd x = blobs ? datasets::blobs(n, d, 4).x : noise_of(n, d, false, random);
      std::printf("%5d x %2d %-8s", n, d, blobs ? "4 blobs" : "uniform");
      show_scan_cost<sc::CMWFFuzzyCMeans<>>(x);
      show_scan_cost<sc::EVCLUS<>>(x);
      std::puts("");
    }
  }
}

}  // namespace

void scan() {
  scan_public_sets();
  scan_suite();
  scan_noise();
  scan_cost();
}

}  // namespace benchmarks
