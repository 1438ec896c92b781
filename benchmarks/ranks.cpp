// Under mpiexec: how far the results are from those of one process, and what the ranks exchange.
#include <cstdio>

#include "sections.hpp"
#include "soft_clustering/mpi.hpp"

namespace {

using namespace benchmarks;

/// Counts what each rank contributes to the sums.
struct CountingRanks : sc::mpi::Communicator {
  CountingRanks() : Communicator(MPI_COMM_WORLD) {}

  void sum(MatrixXd& values) const override {
    ++sums;
    bytes += 8 * values.size();
    Communicator::sum(values);
  }

  mutable Index sums = 0, bytes = 0;
};

struct CountedRows : sc::mpi::Rows<double> {
  using Rows::Rows;
  const sc::Collective& collective() const override { return ranks; }

  CountingRanks ranks;
};

void report() {
  constexpr Index n = 100000, d = 8, k = 10;
  const MatrixXd x = datasets::blobs(n, d, k, 100, 6).x;
  const sc::mpi::Communicator world(MPI_COMM_WORLD);
  const Index first = n * world.rank() / world.size();
  const Index count = n * (world.rank() + 1) / world.size() - first;
  const MatrixXd mine = x.middleRows(first, count);
  const auto gap = [&](const MatrixXd& part, const MatrixXd& whole) {
    return sc::detail::largest_of(
        world.gather((part - whole.middleRows(first, count)).cwiseAbs().maxCoeff()));
  };

  const CountedRows shorter(mine), longer(mine), placed(mine);
  sc::CMWFOptions options{
      .n_clusters = k, .max_iter = 10, .tol = 0, .init_centers = x.topRows(k), .n_threads = 1};
  sc::CMWFFuzzyCMeans(options).fit(shorter);
  ++options.max_iter;
  const double fcm_gap = gap(sc::CMWFFuzzyCMeans(options).fit(longer).memberships(),
                             sc::CMWFFuzzyCMeans(options).fit(x).memberships());
  const sc::EVCLUSOptions ev{.n_clusters = k, .random_state = 0, .n_threads = 1};
  const double ev_gap = gap(sc::EVCLUS(ev).fit(placed).masses(), sc::EVCLUS(ev).fit(x).masses());
  if (world.rank() != 0) return;
  std::printf(
      "%d ranks, %td x %td, K = %td\n"
      "  c-means: memberships differ by %.1e; an iteration takes %td sums of %td bytes in all\n"
      "  EVCLUS: masses differ by %.1e; the whole fit takes %td sums of %td bytes in all\n",
      world.size(), n, d, k, fcm_gap, longer.ranks.sums - shorter.ranks.sums,
      longer.ranks.bytes - shorter.ranks.bytes, ev_gap, placed.ranks.sums, placed.ranks.bytes);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  report();
  MPI_Finalize();
}
