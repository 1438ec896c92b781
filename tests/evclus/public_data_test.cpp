// Hidden from a plain run. CTest runs them if the data folder exists, and otherwise skips them.
#include "soft_clustering/soft_clustering.hpp"
#include "support/evclus.hpp"
#include "support/reference.hpp"

using reference::defaults_for;
using reference::seeds_at_optimum;

TEST_CASE("EVCLUS reaches the lowest known stress", "[.public]") {
  for (const auto& known : reference::lowest_stress) {
    const Dataset data = datasets::load(known.name);
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      CAPTURE(known.name, known.d0, seed);
      CHECK(sc::EVCLUS(known.options(data, seed)).fit(data.x).stress() ==
            Approx(known.stress).epsilon(0.005));
    }
  }
}

TEST_CASE("with the empty set, EVCLUS finds an optimum that is far from a partition", "[.public]") {
  const Dataset data = datasets::load("iris");
  const reference::LowestStress known{"iris", 4.8343, true, 0.016361};  // as R evclust finds
  CHECK(sc::EVCLUS(known.options(data, 0)).fit(data.x).stress() ==
        Approx(known.stress).epsilon(0.001));
}

TEST_CASE("EVCLUS finds the classes at default settings", "[.public]") {
  double total = 0;
  for (const auto& known : reference::default_ari) {
    CAPTURE(known.name);
    const Dataset data = datasets::load(known.name);
    const double ari =
        sc::adjusted_rand_index(sc::EVCLUS(defaults_for(data)).fit(data.x).labels(), data.labels);
    CHECK(ari >= known.ari - 0.06);
    total += ari;
  }
  CHECK(total / reference::default_ari.size() >= 0.78);
}

TEST_CASE("EVCLUS finds the shapes of the benchmark suite", "[.public]") {
  const std::vector<std::string> names = datasets::suite_names();
  double total = 0;
  for (const std::string& name : names) {
    const Dataset data = datasets::load_from_suite(name);
    const auto ev = sc::EVCLUS(defaults_for(data)).fit(data.x);
    CAPTURE(name);
    CHECK_FALSE(ev.collapsed());
    total += ari_of(ev.labels(), data);
  }
  CHECK(total / static_cast<double>(names.size()) >= 0.79);
}

TEST_CASE("the default takes no lopsided cut of the microbiome", "[.public]") {
  const Dataset data = datasets::load("microbiome");
  CHECK(ari_of(sc::EVCLUS(defaults_for(data)).fit(data.x).labels(), data) > 0.55);
}

TEST_CASE("true links help", "[.public]") {
  const double without = reference::mean_ari_with_links(0, 1);
  CHECK(reference::mean_ari_with_links(20, 10) >= without);
  CHECK(reference::mean_ari_with_links(100, 10) >= 0.84);
  CHECK(reference::mean_ari_with_links(200, 10) >= 0.9);
}

// Without L-BFGS, the sweeps stall here at a stress above 0.04, with an ARI of 0.
TEST_CASE("a run gets past the plateau of a wide scaling", "[.public]") {
  const Dataset data = datasets::load("newsgroups");
  const reference::LowestStress known{"newsgroups", 1.95, false, 0.012043};
  const auto ev = sc::EVCLUS(known.options(data, GENERATE(0, 1, 2))).fit(data.x);
  CHECK(ev.stress() == Approx(known.stress).epsilon(0.005));
  CHECK(ari_of(ev.labels(), data) > 0.3);
}

TEST_CASE("by default the butterfly has two wings, a bridge and an outlier", "[.public]") {
  const auto ev =
      sc::EVCLUS({.n_clusters = 2, .random_state = 0})
          .fit(datasets::read_csv(datasets::public_folder() / "features/butterfly.csv", true));
  CHECK(ev.labels().head(5).sum() == 0);
  CHECK(ev.labels().segment(6, 5).sum() == 5);
  CHECK(ev.outliers() == std::vector<Index>{11});
  CHECK(ev.ignorance()[11] > 0.5);
  CHECK(ev.ignorance()[5] == ev.ignorance().head(11).maxCoeff());
}

TEST_CASE("c-means reaches the lowest known objective", "[.public]") {
  for (const auto& known : reference::c_means) {
    CAPTURE(known.name);
    const Dataset data = datasets::load(known.name);
    CHECK(seeds_at_optimum<sc::weights::G1>(data, known.g1_objective) >= 29);
    CHECK(seeds_at_optimum<sc::weights::G4>(data, known.g4_objective) >= 29);
  }
}

TEST_CASE("the butterfly has an outlier and a bridge", "[.public]") {
  sc::EVCLUS ev({.n_clusters = 2,
                 .random_state = 0,
                 .scaling = sc::Scaling::gaussian(13.3945),
                 .focal_sets = sc::FocalSets().with_empty_set()});
  ev.fit(datasets::read_csv(datasets::public_folder() / "features/butterfly.csv", true));
  CHECK(ev.stress() == Approx(0.0037205).epsilon(0.005));
  CHECK(ev.partition().empty_mass()[11] == Approx(0.91).margin(0.005));
  CHECK(ev.ignorance()[5] == ev.ignorance().maxCoeff());
  CHECK(ev.ignorance()[5] == Approx(0.52).margin(0.005));
}

TEST_CASE("pairs take the objects near a border", "[.public]") {
  const Dataset data = datasets::load("fourclass");
  sc::EVCLUSOptions options = defaults_for(data);
  options.scaling = sc::Scaling::gaussian(6);
  options.focal_sets = GENERATE(sc::FocalSets::pairs(), sc::FocalSets::pairs().with_empty_set());
  const VectorXd pair_mass = sc::EVCLUS(options).fit(data.x).masses().rightCols(6).rowwise().sum();
  MatrixXd means(4, 2);
  for (Index k = 0; k < 4; ++k) means.row(k) = data.x.middleRows(100 * k, 100).colwise().mean();
  VectorXd margins(400);
  for (Index i = 0; i < 400; ++i) {
    VectorXd d = datasets::distances(means, data.x.row(i));
    std::sort(d.begin(), d.end());
    margins[i] = d[1] - d[0];
  }
  const VectorXd ordered = sc::detail::take_rows<double>(pair_mass, sc::detail::order_by(margins));
  CHECK(ordered.head(80).mean() / ordered.tail(200).mean() >= 1.5);
}

TEST_CASE("extend labels held-out objects as a full fit does", "[.public]") {
  const Dataset data = datasets::load(GENERATE("protein", "iris", "s1"));
  const Index n = data.x.rows();
  const sc::Labels full = sc::EVCLUS(defaults_for(data)).fit(data.x).labels();
  double agreement = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Random random(seed);
    const std::vector<Index> order = sc::detail::order_by(datasets::normal(n, 1, random));
    const std::vector<Index> held(order.begin(), order.begin() + n / 5),
        kept(order.begin() + n / 5, order.end());
    const MatrixXd x =
        data.precomputed ? MatrixXd(sc::detail::take_rows(data.x, kept).transpose()) : data.x;
    const auto ev = sc::EVCLUS(defaults_for(data, seed)).fit(sc::detail::take_rows(x, kept));
    const sc::Labels labels = ev.extend(sc::detail::take_rows(x, held)).labels();
    MatrixXd votes = MatrixXd::Zero(data.n_clusters(), data.n_clusters());
    for (Index i = 0; i < std::ssize(kept); ++i) ++votes(ev.labels()[i], full[kept[i]]);
    const sc::Labels renamed = sc::detail::row_argmax(votes);
    for (Index i = 0; i < labels.size(); ++i)
      agreement += renamed[labels[i]] == full[held[i]] ? 0.2 / labels.size() : 0;
  }
  CHECK(agreement >= 0.95);
}

TEST_CASE("protein survives losing 70% of its pairs", "[.public]") {
  const Dataset data = datasets::load("protein");
  Random random(GENERATE(0, 1, 2, 3, 4));
  sc::EVCLUSOptions options = defaults_for(data);
  options.allow_missing = true;
  CHECK(sc::adjusted_rand_index(
            sc::EVCLUS(options).fit(with_unknown_pairs(data.x, 0.7, random)).labels(),
            data.labels) >= 0.9);
}

TEST_CASE("wisconsin clusters with its incomplete rows", "[.public]") {
  const Dataset data = datasets::load("wisconsin", true);
  REQUIRE(data.x.rows() == 699);
  sc::CMWFFuzzyCMeans fcm({.n_clusters = 2, .random_state = 0, .allow_missing = true});
  sc::EVCLUS ev({.n_clusters = 2, .random_state = 0, .allow_missing = true});
  CHECK(sc::adjusted_rand_index(fcm.fit(data.x).labels(), data.labels) > 0.8);
  CHECK(sc::adjusted_rand_index(ev.fit(data.x).labels(), data.labels) > 0.8);
}

TEST_CASE("the scan finds the number of classes", "[.public]") {
  const auto rank_of_truth = [](const auto& scan, Index truth) {
    const double score = scan.rows[truth - scan.rows[0].n_clusters].silhouette;
    return std::count_if(scan.rows.begin(), scan.rows.end(),
                         [&](const auto& row) { return row.silhouette >= score; });
  };
  const sc::CMWFFuzzyCMeans fcm({.random_state = 0});
  const sc::EVCLUS ev({.random_state = 0});
  for (const char* name : {"r15", "s1"})
    CHECK(sc::scan_clusters(fcm, datasets::load(name).x, 2, 20).recommended == 15);
  CHECK(sc::scan_clusters(ev, datasets::load("r15").x, 2, 20).recommended == 15);
  CHECK(rank_of_truth(sc::scan_clusters(fcm, datasets::load("spherical_6_2").x, 2, 10), 6) <= 2);
  CHECK(rank_of_truth(sc::scan_clusters(ev, datasets::load("spherical_6_2").x, 2, 10), 6) <= 2);
  const Dataset protein = datasets::load("protein");
  CHECK(rank_of_truth(sc::scan_clusters(sc::EVCLUS(defaults_for(protein)), protein.x, 2, 8), 4) <=
        2);
}
