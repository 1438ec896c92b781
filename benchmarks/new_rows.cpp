// What placing one new row costs, against its share of a batch.
#include <cstdio>
#include <string>

#include "timing.hpp"

namespace benchmarks {
namespace {

using Place = std::function<void(const MatrixXd& rows, Index n_threads)>;

/// The goal is three shares of a batch on the one thread that a row can use, or 30 µs.
void time_rows(const std::string& name, const MatrixXd& batch, const Place& place) {
  constexpr Index n_lone = 100;
  std::vector<MatrixXd> lone(n_lone);
  for (Index i = 0; i < n_lone; ++i) lone[i] = batch.row(i);
  const auto share = [&](Index n_threads) {
    return 1e6 * seconds([&] { place(batch, n_threads); }, 2, 0.05) / batch.rows();
  };
  const auto one_by_one = [&] {
    for (const MatrixXd& row : lone) place(row, 0);
  };
  const double row = 1e6 * seconds(one_by_one, 3, 0.05) / n_lone;
  const double on_one = share(1), on_all = share(0);
  std::printf("%-44s %8.1f %10.2f %6.1f %10.2f %6.1f\n", name.c_str(), row, on_one, row / on_one,
              on_all, row / on_all);
}

std::string shape_name(const char* method, Index d, Index k) {
  return sc::detail::concat(method, ", d = ", d, ", K = ", k);
}

constexpr Index batch_rows = 4096;

void time_c_means(Index d, Index k) {
  const MatrixXd x = embeddings(batch_rows + k, d, k).x;
  for (const double m : {2.0, 1.2}) {
    const sc::CMWFPredictor ready(sc::CMWFModel<>{sc::weights::G1{m}, x.bottomRows(k)});
    time_rows(sc::detail::concat(shape_name("c-means", d, k), ", m = ", m), x.topRows(batch_rows),
              [&](const MatrixXd& rows, Index n_threads) { ready.predict(rows, n_threads); });
  }
}

void time_evclus(const char* name, const MatrixXd& x, sc::EVCLUSOptions options) {
  options.random_state = 0;
  const MatrixXd fitted = x.bottomRows(x.rows() - batch_rows);
  const auto ready = sc::EVCLUS<>(options).fit(fitted).extender();
  time_rows(shape_name(name, x.cols(), options.n_clusters), x.topRows(batch_rows),
            [&](const MatrixXd& rows, Index n_threads) { ready.extend(rows, n_threads); });
}

}  // namespace

void new_rows() {
  std::printf("%-44s %8s %17s %17s\n", "Microseconds for one new row, and its share", "alone",
              "one thread, ratio", "all, ratio");
  for (const auto& [d, k] : {std::pair{2, 3}, {32, 100}, {300, 50}, {64, 1000}, {768, 256}})
    time_c_means(d, k);
  constexpr Index n = batch_rows + 10000;
  for (const auto& [d, k] : {std::pair{2, 4}, {64, 200}, {300, 50}})
    time_evclus("EVCLUS", embeddings(n, d, k).x, {.n_clusters = k});
  time_evclus("EVCLUS, cosine", embeddings(n, 128, 20).x,
              {.n_clusters = 20, .metric = sc::Metric::cosine});
  time_evclus("EVCLUS, max scaling", embeddings(batch_rows + 3000, 8, 4).x,
              {.n_clusters = 4, .scaling = sc::Scaling::max()});
}

}  // namespace benchmarks
