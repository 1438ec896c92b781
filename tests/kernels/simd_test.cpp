#include <cfloat>

#include "soft_clustering/simd/products.hpp"
#include "soft_clustering/simd/scans.hpp"
#include "support/helpers.hpp"

namespace {

namespace simd = sc::detail::simd;
using sc::detail::Panels;

/// With x in column 0, the next become log2 x, exp2 -x, sqrt x and log2 (5000 / x).
struct Elementary {
  template <int Bytes, class T>
  SOFT_CLUSTERING_INLINE static void run(sc::detail::PanelSpan<T> table) {
    using V = simd::Pack<T, Bytes>;
    for (Index row = 0; row < table.count * sc::detail::panel_rows<T>; row += V::size) {
      const V x = V::load(&table(row, 0));
      log2(x).store(&table(row, 1));
      exp2(V(0) - x).store(&table(row, 2));
      sqrt(x).store(&table(row, 3));
      log2_of_ratio(V(5000), x).store(&table(row, 4));
    }
  }
};

template <class T>
MatrixXd unpacked(const Panels<T>& panels, Index rows) {
  MatrixXd matrix(rows, panels.span().cols);
  panels.span().copy_to(matrix.data(), rows, rows);
  return matrix;
}

}  // namespace

TEMPLATE_TEST_CASE("log2, exp2 and sqrt match the standard library", "[kernel]", float, double) {
  const double tolerance = sizeof(TestType) == 8 ? 5e-14 : 4e-7;
  MatrixXd input = MatrixXd::Zero(1000, 5);
  input.col(0).tail(999) = Eigen::ArrayXd::LinSpaced(999, -60, 8).exp();
  at_every_vector_size([&] {
    const Panels<TestType> table(input);
    simd::dispatch<Elementary>(table.span());
    const MatrixXd got = unpacked(table, 1000);
    CHECK(gap(got.row(0).segment(2, 2), Eigen::RowVector2d(1, 0)) == 0);
    CHECK(got(0, 1) < -1e19);
    CHECK(got(999, 2) == 0);
    for (Index i = 1; i < 1000; ++i) {
      const double x = got(i, 0);
      REQUIRE(std::abs(got(i, 1) - std::log2(x)) <= tolerance * (1 + std::abs(std::log2(x))));
      REQUIRE(std::abs(got(i, 2) - std::exp2(-x)) <= tolerance * std::exp2(-x) + 2 * FLT_MIN);
      REQUIRE(std::abs(got(i, 3) - std::sqrt(x)) <= tolerance * std::sqrt(x));
      REQUIRE(std::abs(got(i, 4) - std::log2(5000 / x)) <= tolerance * std::log2(5000 / x));
    }
  });
}

TEMPLATE_TEST_CASE("the matrix kernels match plain products at every shape", "[kernel]", float,
                   double) {
  const double tolerance = sizeof(TestType) == 8 ? 1e-12 : 1e-4;
  const Index d = GENERATE(1, 3, 4, 6, 9);
  const Index k = GENERATE(1, 2, 3, 5, 8);
  Random random(d * k);
  const MatrixXd x = datasets::normal(150, d, random);
  const MatrixXd w = datasets::normal(150, k, random);
  const sc::Matrix<TestType> y = datasets::normal(d, k, random).cast<TestType>();
  const MatrixXd wide_y = sc::detail::converted<double>(y);
  at_every_vector_size([&] {
    const Panels<TestType> xs(x), out(w);
    MatrixXd totals = MatrixXd::Ones(d, k);
    simd::add_inner_products<TestType>(xs.span(), out.span(), totals.data(), d);
    CHECK(gap(totals.array() - 1, x.transpose().lazyProduct(w)) < tolerance);

    const simd::Factors<TestType> factors{y.data(), 1, d};
    simd::combine<simd::Product>(xs.span(), factors, out.span());
    CHECK(gap(unpacked(out, 150), w + x.lazyProduct(wide_y)) < tolerance);
    simd::combine<simd::SquaredDifference<>>(xs.span(), factors, out.span());
    CHECK(gap(unpacked(out, 150), datasets::distances(x, wide_y.transpose()).cwiseAbs2()) <
          tolerance);
  });
}

TEMPLATE_TEST_CASE("outer products fill their corner, and inner products the rest", "[kernel]",
                   float, double) {
  const double tolerance = sizeof(TestType) == 8 ? 1e-12 : 1e-3;
  const Index k = GENERATE(32, 71);
  const Index d = GENERATE(48, 113);
  Random random(d * k);
  const MatrixXd x = datasets::normal(300, k, random);
  const MatrixXd y = datasets::normal(300, d, random);
  const MatrixXd products = x.transpose().lazyProduct(y);
  at_every_vector_size([&] {
    const Panels<TestType> xs(x), ys(y);
    MatrixXd totals = MatrixXd::Zero(k, d);
    const simd::Corner corner = simd::dispatch<simd::OuterProducts<TestType>>(
        xs.span(), ys.span(), totals.data(), k, simd::Prefetch());
    REQUIRE(2 * corner.x_cols * corner.y_cols > k * d);
    MatrixXd expected = products;
    expected.bottomRows(k - corner.x_cols).setZero();
    expected.rightCols(d - corner.y_cols).setZero();
    CHECK(gap(totals, expected) < tolerance);

    simd::add_inner_products<TestType>(xs.span(), ys.span(), totals.data(), k);
    CHECK(gap(totals, expected + products) < tolerance);
  });
}

TEMPLATE_TEST_CASE("the extent sees every lane", "[kernel]", float, double) {
  at_every_vector_size([&] {
    for (Index lane = 0; lane < 64; ++lane) {
      const auto extent_with = [&](double value) {
        std::vector<TestType> values(64, 1);
        values[lane] = static_cast<TestType>(value);
        return simd::dispatch<simd::MeasureExtent<TestType>>(std::as_const(values).data(),
                                                             Index(64));
      };
      REQUIRE(extent_with(std::numeric_limits<TestType>::max()).finite);
      REQUIRE(extent_with(7).highest == 7);
      REQUIRE(extent_with(-7).lowest == -7);
      REQUIRE_FALSE(extent_with(-infinity).finite);
      REQUIRE_FALSE(extent_with(missing).finite);
    }
  });
}
