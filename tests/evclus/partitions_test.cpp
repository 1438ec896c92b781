// The consensus of the caller's own clusterings.
#include "support/evclus.hpp"

namespace {

/// Three groups of 20. Each of the three clusterings puts object 0 into another.
std::vector<sc::Labels> three_clusterings() {
  std::vector<sc::Labels> list(3, sc::Labels(60));
  for (int m = 0; m < 3; ++m) {
    for (int i = 0; i < 60; ++i) list[m][i] = 7 * ((i / 20 + m) % 3);
    list[m][0] = list[m][20 * m + 1];
  }
  return list;
}

}  // namespace

TEST_CASE("clusterings that agree are their own consensus, whatever their labels", "[evclus]") {
  std::vector<sc::Labels> list = three_clusterings();
  for (sc::Labels& labels : list) labels[0] = labels[1];
  const auto ev = sc::EVCLUS({.random_state = 0}).fit(sc::partitions(list));
  CHECK(sc::adjusted_rand_index(ev.labels(), list[0]) == 1);
  CHECK(ev.ignorance().maxCoeff() < 1e-9);
  CHECK(ev.stress() < 1e-12);
  CHECK(ev.scaling() == sc::Scaling::ensemble());
  CHECK_THROWS_WITH(ev.extend(MatrixXd::Ones(1, 60)), says("list of clusterings"));

  const MatrixXd soft{{0.9, 0.1}, {0.7, 0.3}, {1, 0}, {0, 1}, {0.2, 0.8}};
  CHECK(gap(sc::EVCLUS({.n_clusters = 2, .random_state = 0})
                .fit(sc::partitions({soft}))
                .memberships(),
            soft) < 1e-6);
}

TEST_CASE("the consensus is ignorant where clusterings disagree or are silent", "[evclus]") {
  std::vector<sc::Labels> list = three_clusterings();
  for (sc::Labels& labels : list) labels[59] = -1;
  sc::Labels finer = list[0], coarser = list[0] / 14;
  finer.segment(30, 10).setConstant(1);
  coarser[59] = -1;
  MatrixXd soft = 0.9 * dense({sc::Labels(list[0].cwiseMax(0) / 7), 3}).array() + 0.1 / 3;
  soft.row(59).setZero();
  const auto sets = GENERATE(sc::FocalSets::simple(), sc::FocalSets::full());
  const auto ev = sc::EVCLUS({.random_state = 0, .focal_sets = sets})
                      .fit(sc::partitions(list).add(finer).add(coarser).add(soft));
  CHECK(sc::adjusted_rand_index(ev.labels().segment(1, 58), list[0].segment(1, 58)) == 1);
  CHECK(ev.memberships().row(0).maxCoeff() < 0.7);
  const VectorXd vagueness = ev.partition().nonspecificity();
  CHECK(vagueness[0] > vagueness.segment(1, 58).maxCoeff());
  CHECK(ev.ignorance()[59] == Approx(1));
  CHECK(ev.stress() > 1e-4);
  CHECK(ev.stress() == Approx(true_stress(ev, {})).epsilon(1e-9));
  CHECK(ev.labels()[ev.representatives()[2][0]] == 2);
}

TEST_CASE("links outweigh the clusterings", "[evclus]") {
  const auto ev = sc::EVCLUS({.random_state = 0, .must_link = {{0, 50}}, .cannot_link = {{21, 22}}})
                      .fit(sc::partitions(three_clusterings()));
  CHECK(ev.n_broken_links() == 0);
}

TEST_CASE("a bad list of clusterings is refused with the cause", "[evclus]") {
  const sc::Labels good{{0, 0, 1, 1}};
  CHECK_THROWS_WITH(sc::EVCLUS().fit(sc::Partitions()), says("is empty"));
  CHECK_THROWS_WITH(sc::partitions({good, sc::Labels{{0, 1, 1}}}),
                    says("clustering 1") && says("3 objects"));
  CHECK_THROWS_WITH(sc::partitions({sc::Labels{{0, 1, -2}}}), says("label -2"));
  CHECK_THROWS_WITH(sc::partitions({sc::Labels{{-1, -1, -1}}}), says("no object"));
  CHECK_THROWS_WITH(sc::partitions({MatrixXd{{1, 0}, {0.5, 0.2}}}), says("sum to 0.7 in row 1"));
  CHECK_THROWS_WITH(sc::partitions({MatrixXd{{1, 0}, {missing, 1}}}), says("row 1, column 0"));
  CHECK_THROWS_WITH(sc::EVCLUS({.n_clusters = 5}).fit(sc::partitions({good})),
                    says("number of objects"));
  CHECK_THROWS_WITH(sc::EVCLUS({.scaling = sc::Scaling::max()}).fit(sc::partitions({good})),
                    says("Scaling::max()"));
}
