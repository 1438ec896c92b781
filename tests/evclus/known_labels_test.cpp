// The known classes of some objects.
#include "support/evclus.hpp"

namespace {

/// Four far groups of `size` rows, in order.
MatrixXd four_groups(sc::Index size) {
  sc::detail::Random random(1);
  MatrixXd X(4 * size, 4);
  for (sc::Index i = 0; i < X.rows(); ++i) {
    for (sc::Index j = 0; j < 4; ++j) X(i, j) = random.uniform() + (j == i / size ? 4 : 0);
  }
  return X;
}

}  // namespace

TEST_CASE("class c is cluster c, and a class without a label is discovered", "[evclus]") {
  for (const sc::Scaling& scaling :
       {sc::Scaling::ensemble(), sc::Scaling::walks(), sc::Scaling::max()}) {
    for (const sc::Coverage coverage : {sc::Coverage::dense, sc::Coverage::landmarks}) {
      CAPTURE(scaling.name(), coverage == sc::Coverage::dense);
      sc::Labels known = sc::Labels::Constant(400, -1), expected(400);
      for (int i = 0; i < 400; ++i) expected[i] = 3 - i / 100;
      for (const int i : {7, 233, 234, 399}) known[i] = expected[i];
      const auto ev = sc::EVCLUS({.n_clusters = 4,
                                  .random_state = 0,
                                  .scaling = scaling,
                                  .coverage = coverage,
                                  .n_landmarks = 120,
                                  .known_labels = known})
                          .fit(four_groups(100));
      CHECK(ev.labels() == expected);
      CHECK(ev.masses()(7, 3) == 1);
    }
  }
}

TEST_CASE("known labels choose among clusterings that are equally good", "[evclus]") {
  for (int partner = 1; partner < 4; ++partner) {
    sc::Labels known = sc::Labels::Constant(160, -1), expected(160);
    for (int i = 0; i < 160; ++i) expected[i] = i / 40 == 0 || i / 40 == partner ? 1 : 0;
    for (int i = 0; i < 160; i += 10) known[i] = expected[i];
    CHECK(sc::EVCLUS({.n_clusters = 2, .random_state = 0, .known_labels = known})
              .fit(four_groups(40))
              .labels() == expected);
  }
}

TEST_CASE("bad known labels are refused", "[evclus]") {
  const auto fit = [](const sc::Labels& known, std::vector<sc::Link> must = {},
                      std::vector<sc::Link> cannot = {}) {
    return sc::EVCLUS({.n_clusters = 2,
                       .must_link = std::move(must),
                       .cannot_link = std::move(cannot),
                       .known_labels = known})
        .fit(four_groups(1));
  };
  CHECK_THROWS_WITH(fit(Eigen::Vector3i(0, 1, -1)), says("3 labels for 4 objects"));
  CHECK_THROWS_WITH(fit(Eigen::Vector4i(0, 2, -1, -1)), says("row 1 is 2"));
  CHECK_THROWS_WITH(fit(Eigen::Vector4i(0, 1, -2, -1)), says("row 2 is -2"));
  CHECK_THROWS_WITH(fit(Eigen::Vector4i(0, 1, -1, -1), {{0, 2}, {2, 1}}), says("labels differ"));
  CHECK_THROWS_WITH(fit(Eigen::Vector4i(0, 0, 1, -1), {}, {{0, 1}}), says("known class 0"));
}

TEST_CASE("classes of any sizes keep their numbers", "[evclus]") {
  sc::detail::Random random(2);
  sc::Labels truth(400), known = sc::Labels::Constant(400, -1);
  MatrixXd X(400, 4);
  for (int i = 0; i < 400; ++i) {
    truth[i] = i < 40 ? 0 : i < 120 ? 1 : i < 240 ? 2 : 3;
    for (int j = 0; j < 4; ++j) X(i, j) = random.uniform() + (j == truth[i] ? 0.9 : 0);
    if (i % 40 < 3) known[i] = truth[i];
  }
  const auto ev = sc::EVCLUS({.n_clusters = 4, .random_state = 0, .known_labels = known}).fit(X);
  CHECK((ev.labels().array() == truth.array()).count() >= 392);
}
