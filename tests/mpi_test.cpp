// Run on several ranks. Each compares the distributed fit with its own fit of the whole table.
#include "soft_clustering/mpi.hpp"

#include "soft_clustering/soft_clustering.hpp"
#include "support/helpers.hpp"

namespace {

struct World {
  World() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }
  ~World() { MPI_Finalize(); }

  bool is_last() const { return rank == size - 1; }

  /// The first rank has a third of the rows, the last the rest, and any between them none.
  MatrixXd share(const MatrixXd& all) const {
    if (rank == 0) return all.topRows(all.rows() / 3);
    return all.bottomRows(is_last() ? all.rows() - all.rows() / 3 : 0);
  }

  int rank = 0, size = 1;
};

const World& world() {
  static const World instance;
  return instance;
}

template <class Local>
constexpr bool can_be_rows = std::is_constructible_v<sc::mpi::Rows<double>, Local>;

}  // namespace

static_assert(can_be_rows<MatrixXd&> && can_be_rows<const MatrixXd&>);
static_assert(can_be_rows<Eigen::Block<MatrixXd>> && can_be_rows<Eigen::Map<const MatrixXd>>);
static_assert(!can_be_rows<MatrixXd> && !can_be_rows<const MatrixXd> &&
              !can_be_rows<Eigen::Matrix3d> && !can_be_rows<Eigen::Ref<const MatrixXd>>);

TEST_CASE("distributed c-means equals the fit in memory", "[.mpi]") {
  Random random(0);
  const MatrixXd x =
      with_missing_cells(datasets::blobs(GENERATE(200, 20000), 4, 5, 0, 5).x, 0.05, random);
  const MatrixXd weights = datasets::normal(GENERATE(0, 1) * x.rows(), 1, random).cwiseAbs();
  const sc::CMWFOptions options{
      .n_clusters = 5, .random_state = 0, .allow_missing = true, .n_threads = 1};
  const auto whole = sc::CMWFFuzzyCMeans<sc::weights::G6>(options).fit(x, weights);
  const MatrixXd mine = world().share(x);
  const auto spread = sc::CMWFFuzzyCMeans<sc::weights::G6>(options).fit(sc::mpi::Rows(mine),
                                                                        world().share(weights));
  CHECK(gap(spread.centers(), whole.centers()) < 1e-9);
  CHECK(gap(spread.memberships(), world().share(whole.memberships())) < 1e-9);
  CHECK(spread.objective() == Approx(whole.objective()).epsilon(1e-9));
}

TEST_CASE("distributed EVCLUS equals the fit in memory", "[.mpi]") {
  const MatrixXd x = datasets::blobs(GENERATE(200, 20000), 4, 4, 0, 5).x;
  const sc::EVCLUSOptions options{.n_clusters = 4,
                                  .random_state = 0,
                                  .focal_sets = sc::FocalSets::pairs({{0, 1}}),
                                  .n_threads = 1};
  const auto whole = sc::EVCLUS(options).fit(x);
  const MatrixXd mine = world().share(x);
  const auto spread = sc::EVCLUS(options).fit(sc::mpi::Rows(mine));
  CHECK(gap(spread.masses(), world().share(whole.masses())) < 1e-3);
  CHECK(spread.stress() == Approx(whole.stress()).epsilon(1e-6));
}

TEMPLATE_TEST_CASE("what happens on one rank happens on all", "[.mpi]", sc::CMWFFuzzyCMeans<>,
                   sc::EVCLUS<>) {
  MatrixXd mine = world().share(datasets::blobs(9000, 2, 3).x);
  SECTION("bad input") {
    if (world().is_last()) mine(4321, 1) = missing;
    CHECK_THROWS_WITH(TestType({.random_state = 0, .n_threads = 1}).fit(sc::mpi::Rows(mine)),
                      says("row 4321, column 1 is NaN"));
  }
  SECTION("different widths") {
    if (world().is_last()) mine = MatrixXd::Ones(5, 3);
    CHECK_THROWS_WITH(TestType({.random_state = 0, .n_threads = 1}).fit(sc::mpi::Rows(mine)),
                      says("has 3 columns"));
  }
  SECTION("an observer that throws") {
    const auto observer = [](const sc::Progress&) {
      return world().is_last() ? throw std::runtime_error("mine") : true;
    };
    CHECK_THROWS_WITH(TestType({.random_state = 0, .n_threads = 1, .observer = observer})
                          .fit(sc::mpi::Rows(mine)),
                      says("mine"));
  }
  SECTION("an observer that cancels") {
    const auto observer = [](const sc::Progress&) { return !world().is_last(); };
    CHECK(TestType({.random_state = 0, .n_threads = 1, .observer = observer})
              .fit(sc::mpi::Rows(mine))
              .stop_reason() == sc::StopReason::cancelled);
  }
}

TEST_CASE("distributed c-means has the same geometries and outliers", "[.mpi]") {
  const std::string geometry =
      GENERATE(as<std::string>(), "euclidean", "cosine", "correlation", "elliptic");
  const auto [n, k] = GENERATE(table<Index, Index>({{300, 4}, {20000, 4}, {1200, 33}}));
  CAPTURE(geometry, n, k);
  MatrixXd x = datasets::blobs(n, 4, k - 1, 0, 8).x;
  x.middleRows(n / 2, 4).array() += 500;  // a rare group, for which K leaves room
  x(1, 0) = x(n - 1, 2) = -9999;
  const sc::CMWFOptions options{.n_clusters = k, .n_init = 1, .random_state = 0, .n_threads = 1};
  const auto whole = sc::make_fuzzy_c_means(options, {.geometry = geometry}).fit(x);
  const MatrixXd mine = world().share(x);
  const auto spread =
      sc::make_fuzzy_c_means(options, {.geometry = geometry}).fit(sc::mpi::Rows(mine));
  CHECK(gap(spread.memberships(), world().share(whole.memberships())) < 1e-3);
  CHECK(spread.objective() == Approx(whole.objective()).epsilon(1e-6));
  if (geometry == "cosine" || geometry == "correlation") return;
  CHECK(whole.outliers() == std::vector<Index>{1, n - 1});
  if (world().rank == 0) CHECK(spread.outliers() == std::vector<Index>{1});
  if (world().is_last()) CHECK(spread.outliers() == std::vector<Index>{mine.rows() - 1});
}
