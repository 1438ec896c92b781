#include <thread>

#include "support/estimators.hpp"

// ThreadSanitizer does not follow a process with threads through a fork.
#if __has_include(<sys/wait.h>) && !defined(SOFT_CLUSTERING_NO_FORK)
#include <sys/wait.h>
#include <unistd.h>

TEMPLATE_TEST_CASE("a child that is forked after a threaded fit gets the same bits", "[threads]",
                   sc::EVCLUS<>, sc::CMWFFuzzyCMeans<>) {
  const MatrixXd x = datasets::blobs(3000, 20, 12).x;
  const auto fit = [&] { return memberships_of(make<TestType>(12, 2).fit(x)); };
  const MatrixXd in_parent = fit();
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(120);  // ends a child that hangs
    _exit(gap(fit(), in_parent) == 0 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

#ifdef __linux__
TEST_CASE("a child can tell that it was forked, without a handler", "[threads]") {
  CHECK_FALSE(sc::detail::was_forked());
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) _exit(sc::detail::was_forked() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
#endif
#endif

TEMPLATE_TEST_CASE("an interruption stops a fit on its own thread", "[threads]", sc::EVCLUS<>,
                   sc::CMWFFuzzyCMeans<>) {
  const MatrixXd x = datasets::blobs(1100, 5, 4).x;
  auto estimator = make<TestType>(4, 2);
  {
    const std::thread::id caller = std::this_thread::get_id();
    int polls = 0;
    const sc::detail::Interruption interruption([&] {
      if (std::this_thread::get_id() != caller) throw std::runtime_error("on another thread");
      if (++polls >= 5) throw std::runtime_error("stop");
    });
    CHECK_THROWS_WITH(estimator.fit(x), "stop");
  }
  CHECK(estimator.fit(x).converged());
}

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
