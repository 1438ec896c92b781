// Table 2 of Saha and Das (2017): G4 against G1(2), from the same 30 random starts.
#include <cstdio>

#include "sections.hpp"
#include "support/reference.hpp"
#include "wilcoxon.hpp"

namespace benchmarks {
namespace {

constexpr int n_starts = 30;

/// Each run starts from K different rows that depend on its number alone, or by default.
template <class Weight>
Eigen::VectorXd scores(const Dataset& data, bool random_start) {
  Eigen::VectorXd ari(n_starts);
  for (int run = 0; run < n_starts; ++run) {
    sc::CMWFOptions options{.n_clusters = data.n_clusters(), .random_state = run};
    if (random_start) {
      Random random(run);
      std::vector<Index> rows = sc::detail::order_by(datasets::normal(data.x.rows(), 1, random));
      rows.resize(options.n_clusters);
      options.init_centers = sc::detail::take_rows(data.x, rows);
    }
    ari[run] = sc::adjusted_rand_index(sc::CMWFFuzzyCMeans<Weight>(options).fit(data.x).labels(),
                                       data.labels);
  }
  return ari;
}

}  // namespace

void table2() {
  using sc::weights::G1, sc::weights::G4;
  std::puts(
      "Mean ARI            paper         its protocol            our defaults\n"
      "                 G1(2)     G4   G1(2)     G4        p   G1(2)     G4");
  Eigen::Array<double, 6, 1> total = Eigen::Array<double, 6, 1>::Zero();
  for (const auto& known : reference::c_means) {
    const Dataset data = datasets::load(known.name);
    const Eigen::VectorXd g1 = scores<G1>(data, true), g4 = scores<G4>(data, true);
    const Eigen::Array<double, 6, 1> row{known.g1_paper_ari,
                                         known.g4_paper_ari,
                                         g1.mean(),
                                         g4.mean(),
                                         scores<G1>(data, false).mean(),
                                         scores<G4>(data, false).mean()};
    std::printf("%-16s %.3f  %.3f   %.3f  %.3f %8.2g   %.3f  %.3f\n", known.name, row[0], row[1],
                row[2], row[3], wilcoxon_p_value(g4 - g1), row[4], row[5]);
    total += row / reference::c_means.size();
  }
  std::printf("%-16s %.3f  %.3f   %.3f  %.3f %8s   %.3f  %.3f\n", "mean", total[0], total[1],
              total[2], total[3], "", total[4], total[5]);
}

}  // namespace benchmarks
