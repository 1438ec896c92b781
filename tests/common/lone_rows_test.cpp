// A few new rows take other kernels than a batch does, and must get the same bits.
#include "soft_clustering/cmwf_fuzzy_c_means.hpp"
#include "support/evclus.hpp"

namespace {

void check_rows_against_batch(const MatrixXd& x,
                              const std::function<MatrixXd(const MatrixXd&)>& place) {
  at_every_vector_size([&] {
    const MatrixXd batch = place(x);
    for (const Index count : {Index(1), sc::detail::most_lone_rows}) {
      for (Index first = 0; first + count <= x.rows(); first += count)
        REQUIRE(gap(place(x.middleRows(first, count)), batch.middleRows(first, count)) == 0);
    }
  });
}

}  // namespace

TEST_CASE("a predictor gives a lone row what the model gives a batch", "[cmwf]") {
  const auto [d, k] = GENERATE(table<Index, Index>({{2, 3}, {7, 21}, {45, 5}, {45, 93}}));
  const bool gaps = GENERATE(false, true);
  CAPTURE(d, k, gaps);
  Random random(d);
  const sc::CMWFModel<> model{.centers = datasets::normal(k, d, random),
                              .frame = {datasets::normal(d, 1, random), 4},
                              .noise_distance = 9,
                              .allow_missing = gaps};
  const MatrixXd x = with_missing_cells(
      stacked(datasets::normal(17, d, random), model.centers.topRows(1)), gaps ? 0.2 : 0, random);
  const sc::CMWFPredictor ready(model);
  CHECK(gap(ready.predict(x).memberships, model.predict(x).memberships) == 0);
  check_rows_against_batch(x, [&](const MatrixXd& rows) {
    const sc::CMWFPrediction<double> found = ready.predict(rows);
    MatrixXd all(rows.rows(), 2 * found.memberships.cols() + 2);
    all << found.memberships, ready.distances(rows), found.noise, found.labels.cast<double>();
    return all;
  });
  CHECK_THROWS_WITH(ready.predict(MatrixXd::Constant(1, d, infinity)),
                    says("column 0 is infinite"));
}

TEST_CASE("the root finder needs no padding beside a lone row", "[cmwf]") {
  Random random(0);
  const MatrixXd x = datasets::normal(257, 3, random);  // one row beyond a whole block
  const sc::CMWFModel<sc::weights::G4> model{.centers = datasets::normal(5, 3, random)};
  const sc::CMWFPredictor ready(model);
  check_rows_against_batch(x,
                           [&](const MatrixXd& rows) { return ready.predict(rows).memberships; });
  const MatrixXd expected =
      oracle::c_means_iteration(model.weight, x, VectorXd::Ones(257), model.centers, 0).centers;
  at_every_vector_size([&] {
    sc::CMWFFuzzyCMeans fcm({.n_clusters = 5, .max_iter = 1, .init_centers = model.centers},
                            model.weight);
    CHECK(gap(fcm.fit(x).centers(), expected) < 1e-9);
  });
}

TEST_CASE("an extender gives a lone object what the model gives a batch", "[evclus]") {
  const auto metric = GENERATE(sc::Metric::euclidean, sc::Metric::manhattan, sc::Metric::cosine);
  const auto scaling = GENERATE(sc::Scaling::ensemble(), sc::Scaling::max());
  const bool gaps = GENERATE(false, true);
  CAPTURE(metric, scaling.name(), gaps);
  Random random(0);
  const MatrixXd x = datasets::blobs(150, 5, 9, 0, 4).x;
  const sc::EVCLUSModel model = sc::EVCLUS({.n_clusters = 9,
                                            .max_iter = 8,
                                            .metric = metric,
                                            .random_state = 0,
                                            .scaling = scaling,
                                            .allow_missing = gaps})
                                    .fit(x)
                                    .model();
  const sc::EVCLUSExtender ready(model);
  const MatrixXd whole = stacked(4 * datasets::normal(11, 5, random), x.topRows(1));
  const MatrixXd fresh = with_missing_cells(whole, gaps ? 0.2 : 0, random);
  CHECK(gap(ready.extend(fresh).masses(), model.extend(fresh).masses()) == 0);
  check_rows_against_batch(fresh,
                           [&](const MatrixXd& rows) { return ready.extend(rows).masses(); });
  check_rows_against_batch(
      with_missing_cells(datasets::distances(whole, x), gaps ? 0.2 : 0, random),
      [&](const MatrixXd& rows) { return ready.extend_dissimilarities(rows).masses(); });
  CHECK_THROWS_WITH(ready.extend_dissimilarities(-MatrixXd::Ones(1, 150)), says("is negative"));
}

TEST_CASE("a lone object finds its neighbours in the cell that it has in a batch", "[evclus]") {
  Random random(0);
  const MatrixXd x = datasets::spirals(1600, 1, 0.1).x;
  const auto ready = sc::EVCLUS({.n_clusters = 2, .random_state = 0}).fit(x).extender();
  check_rows_against_batch(x.topRows(40) + 0.3 * datasets::normal(40, 2, random),
                           [&](const MatrixXd& rows) { return ready.extend(rows).masses(); });
}
