#include <thread>

#include "support/estimators.hpp"

TEMPLATE_LIST_TEST_CASE("the same seed gives the same bits on any number of threads", "[threads]",
                        Estimators) {
  const MatrixXd x = datasets::blobs(GENERATE(1100, 9000), 5, 4, 0, 4).x;
  const MatrixXd alone = memberships_of(make<TestType>(4, 1).fit(x));
  for (const Index threads : {2, 3})
    CHECK(gap(memberships_of(make<TestType>(4, threads).fit(x)), alone) == 0);
}

TEST_CASE("separate estimators, and one const estimator, serve many threads", "[threads]") {
  const MatrixXd x = datasets::blobs(300, 3, 3).x;
  const auto fcm = make<sc::CMWFFuzzyCMeans<sc::weights::G4>>(3).fit(x);
  const auto ev = make<sc::EVCLUS<>>(3).fit(x);
  const MatrixXd extended = ev.extend(x).masses();
  std::vector<double> gaps(4);
  std::vector<std::thread> threads;
  threads.reserve(gaps.size());
  for (double& total : gaps) {
    threads.emplace_back([&] {
      total = gap(fcm.predict_proba(x), fcm.memberships()) + gap(ev.extend(x).masses(), extended) +
              gap(make<sc::CMWFFuzzyCMeans<sc::weights::G4>>(3).fit(x).centers(), fcm.centers()) +
              gap(make<sc::EVCLUS<>>(3).fit(x).masses(), ev.masses());
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(gaps == std::vector<double>(4, 0.0));
}
