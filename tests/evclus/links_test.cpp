// Must-links and cannot-links.
#include "support/evclus.hpp"
#include "support/reference.hpp"

TEST_CASE("links choose between two clusterings that are as good", "[evclus]") {
  Random random(0);
  const auto [size, coverage] =
      GENERATE(std::pair(30, sc::Coverage::automatic), std::pair(500, sc::Coverage::landmarks));
  Dataset data = datasets::blobs(MatrixXd{{0, 0}, {0, 9}, {9, 0}, {9, 9}},
                                 std::vector<Index>(4, size), 1, random);
  const bool by_rows = GENERATE(false, true);
  for (int& label : data.labels) label = by_rows ? label % 2 : label / 2;
  sc::EVCLUSOptions options{
      .n_clusters = 2, .random_state = 0, .coverage = coverage, .n_landmarks = 300};
  reference::add_true_links(options, data, 40, random);
  const auto ev = sc::EVCLUS(options).fit(data.x);
  CHECK(ev.labels() == data.labels);
  CHECK(ev.n_broken_links() == 0);
}

TEST_CASE("a link outweighs the dissimilarities, under every scaling and coverage", "[evclus]") {
  const Dataset data = datasets::blobs(900, 2, 3);
  const sc::EVCLUSOptions options{
      .random_state = 0,
      .scaling = GENERATE(sc::Scaling::automatic(), sc::Scaling::gaussian(8)),
      .focal_sets = GENERATE(sc::FocalSets::simple(), sc::FocalSets::full()),
      .coverage = GENERATE(sc::Coverage::dense, sc::Coverage::landmarks),
      .n_landmarks = 200,
      .must_link = {{10, 400}, {400, 401}},
      .cannot_link = {{700, 701}, {700, 702}}};
  const auto ev = sc::EVCLUS(options).fit(data.x);
  CHECK(ev.n_broken_links() == 0);
  CHECK(ev.labels()[10] == 1);
  CHECK(ev.labels()[700] != 2);
  CHECK((ev.labels().array() != data.labels.array()).count() == 2);
}

TEST_CASE("links hold on a list of pairs, and are no part of the stress", "[evclus]") {
  const MatrixXd x = datasets::blobs(200, 2, 2).x;
  MatrixXd d = datasets::distances(x, x);
  Random random(0);
  d = with_unknown_pairs(d, 0.8, random);
  sc::EVCLUSOptions options = precomputed(2);
  options.allow_missing = true;
  options.cannot_link = {{0, 1}, {1, 2}, {2, 0}};  // two clusters cannot keep all three
  const auto ev = sc::EVCLUS(options).fit(d);
  CHECK(ev.n_broken_links() == 1);
  CHECK(ev.stress() == Approx(true_stress(ev, d)).epsilon(1e-9));
}

TEST_CASE("links that cannot be meant are refused by name", "[evclus]") {
  const MatrixXd x = datasets::blobs(20, 2, 3).x;
  const auto fit = [&](const std::vector<sc::Link>& must, const std::vector<sc::Link>& cannot) {
    sc::EVCLUS({.random_state = 0, .must_link = must, .cannot_link = cannot}).fit(x);
  };
  CHECK_THROWS_WITH(fit({{3, 20}}, {}), says("must_link has the pair (3, 20)") && says("0 to 19"));
  CHECK_THROWS_WITH(fit({}, {{-1, 2}}), says("cannot_link has the pair (-1, 2)"));
  CHECK_THROWS_WITH(fit({}, {{4, 4}}), says("same object"));
  CHECK_THROWS_WITH(fit({{1, 2}, {7, 2}}, {{1, 7}}), says("objects 1 and 7") && says("chain"));
  CHECK_THROWS_AS(fit({{1, 2}}, {{2, 1}}), sc::ContradictoryLinks);
}
