// What every estimator promises, in float and in double.
#include "support/estimators.hpp"

TEMPLATE_LIST_TEST_CASE("an estimator keeps the contract", "[contract]", Estimators) {
  using Scalar =
      typename std::remove_cvref_t<decltype(std::declval<TestType>().memberships())>::Scalar;
  const Dataset data = datasets::blobs(90, 3, 3);
  const MatrixXd x = (4 * data.x).array().round();
  auto estimator = make<TestType>(3);
  sc::BaseSoftClusterer<Scalar>& any = estimator;
  const MatrixXd expected = memberships_of(make<TestType>(3).fit(x));

  SECTION("use before fit") {
    CHECK(any.n_clusters() == 3);
    CHECK_THROWS_WITH(any.memberships(), says("not fitted"));
    CHECK_THROWS_WITH(any.labels(), says("not fitted"));
    CHECK_THROWS_WITH(any.n_iter(), says("not fitted"));
    CHECK_THROWS_AS(any.predict(x), std::logic_error);
  }
  SECTION("a fit through the base") {
    any.fit(x);
    CHECK(gap(memberships_of(any), expected) == 0);
    CHECK(on_simplex(expected, 1e-5));
    CHECK(any.labels() == data.labels);  // clusters are numbered as they first appear
    CHECK(any.predict() == sc::detail::row_argmax(any.predict_proba()));
    CHECK(any.converged());
    CHECK(any.n_iter() > 0);
    CHECK(any.seed() == 1);
  }
  SECTION("refit, and a copy") {
    any.fit(datasets::blobs(40, 5, 3).x);
    TestType copy = make<TestType>(2);
    copy = estimator;
    CHECK(gap(memberships_of(any.fit(x)), expected) == 0);
    CHECK(copy.labels().size() == 40);
  }
  SECTION("any storage gives the same bits") {
    const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows = x;
    MatrixXd padded = MatrixXd::Constant(180, 5, missing);
    Eigen::Map<MatrixXd, 0, Eigen::Stride<180, 2>> strided(padded.data() + 180, 90, 3);
    strided = x;
    CHECK(gap(memberships_of(any.fit(by_rows)), expected) == 0);
    CHECK(gap(memberships_of(any.fit(strided)), expected) == 0);
    CHECK(gap(memberships_of(any.fit(Eigen::MatrixXi(x.cast<int>()))), expected) == 0);
    CHECK(gap(memberships_of(any.fit(x.array() + 0)), expected) == 0);
  }
  SECTION("K = 1 and K = n") {
    CHECK(gap(memberships_of(make<TestType>(1).fit(x)), MatrixXd::Ones(90, 1)) == 0);
    CHECK(make<TestType>(1).fit(x.topRows(1)).labels().size() == 1);
    CHECK(make<TestType>(4).fit(MatrixXd::Identity(4, 4)).labels() == sc::Labels{{0, 1, 2, 3}});
  }
  SECTION("a failed fit names the cause and keeps the previous one") {
    any.fit(x);
    MatrixXd bad = x;
    bad(70, 2) = missing;
    CHECK_THROWS_WITH(any.fit(bad), says("row 70, column 2 is NaN"));
    bad(70, 2) = -infinity;
    CHECK_THROWS_WITH(any.fit(bad), says("row 70, column 2 is infinite"));
    CHECK_THROWS_WITH(any.fit(MatrixXd(0, 3)), says("empty"));
    CHECK_THROWS_WITH(any.fit(MatrixXd(5, 0)), says("empty"));
    CHECK_THROWS_WITH(any.fit(MatrixXd::Ones(2, 6)),
                      says("is 3") && says("objects, 2") && says("rows are objects"));
    CHECK(gap(memberships_of(any), expected) == 0);
  }
  SECTION("bad options") {
    CHECK_THROWS_WITH(TestType({.n_clusters = 0}), says("n_clusters is 0, but must be at least 1"));
    CHECK_THROWS_WITH(TestType({.max_iter = 0}), says("max_iter"));
    CHECK_THROWS_WITH(TestType({.n_init = -1}), says("n_init"));
    CHECK_THROWS_WITH(TestType({.tol = -1}), says("tol"));
    CHECK_THROWS_WITH(TestType({.tol = missing}), says("tol"));
    CHECK_THROWS_WITH(TestType({.n_threads = -2}), says("n_threads"));
  }
  SECTION("a temporary does not dangle") {
    Index sum = 0;
    for (const auto label : make<TestType>(3).fit(x).labels()) sum += label;
    CHECK(sum == 90);
  }
  SECTION("a fresh seed is reported") {
    const TestType first = TestType().fit(x);  // the one unseeded fit: this holds for any seed
    CAPTURE(first.seed());
    CHECK(gap(memberships_of(TestType({.random_state = first.seed()}).fit(x)),
              memberships_of(first)) == 0);
  }
  SECTION("tol = 0 runs every iteration") {
    const TestType fitted = TestType({.max_iter = 37, .tol = 0, .random_state = 1}).fit(x);
    CHECK(fitted.n_iter() == 37);
    CHECK(fitted.stop_reason() == sc::StopReason::max_iter);
  }
  SECTION("the observer cancels, or throws") {
    int calls = 0;
    const TestType cancelled =
        make<TestType>(3, 0, [&](const sc::Progress&) { return ++calls < 2; }).fit(x);
    CHECK(calls == 2);
    CHECK(cancelled.stop_reason() == sc::StopReason::cancelled);
    CHECK(cancelled.labels() == data.labels);
    const auto thrower = [](const sc::Progress&) -> bool { throw std::runtime_error("mine"); };
    CHECK_THROWS_WITH(make<TestType>(3, 0, thrower).fit(x), "mine");
  }
}
