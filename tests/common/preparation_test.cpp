// Preparing a table, and checking a matrix.
#include <soft_clustering/dissimilarity/inputs.hpp>
#include <soft_clustering/dissimilarity/matrix_check.hpp>
#include <soft_clustering/preparation.hpp>

#include "support/catch.hpp"
#include "support/datasets.hpp"

namespace preparation_test {

namespace sc = soft_clustering;
using Eigen::MatrixXd;

const double gap = std::numeric_limits<double>::quiet_NaN();

// Uniform from 0 to each width.
MatrixXd uniform_columns(const std::vector<double>& widths, sc::Index n = 300) {
  sc::detail::Random random(1);
  MatrixXd x(n, widths.size());
  for (sc::Index i = 0; i < x.size(); ++i) x(i) = widths[i / n] * random.uniform();
  return x;
}

bool standardises(const MatrixXd& x) {
  return !sc::plan_preparation(x).mean.empty();
}

double total_variance(const MatrixXd& x) {
  return (x.rowwise() - x.colwise().mean()).squaredNorm() / x.rows();
}

template <class Values>
concept Condensable = requires { sc::condensed(std::declval<Values>()); };
static_assert(Condensable<std::vector<double>&> && Condensable<std::span<double>> &&
              Condensable<Eigen::Map<Eigen::VectorXd>>);
static_assert(!Condensable<std::vector<double>> && !Condensable<const Eigen::VectorXd>);

TEST_CASE("columns are standardised where a few would decide, and only there", "[contract]") {
  CHECK(standardises(uniform_columns({1, 1000})));
  CHECK(standardises(uniform_columns({1, 0.1, 500, 900, 0})));
  CHECK_FALSE(standardises(uniform_columns({1, 6})));
  CHECK_FALSE(standardises(uniform_columns({9, 8, 7, 9, 0.01})));
  std::vector<double> pixels(60, 0.01);
  std::fill_n(pixels.begin(), 20, 255);
  CHECK_FALSE(standardises(uniform_columns(pixels)));
  CHECK_FALSE(standardises(MatrixXd{{20, 1}, {23, 1.2}, {21, 0.9}, {61, 1}, {65, 1.2}, {62, 0.9}}));
  CHECK(
      standardises(MatrixXd{{20, 0.1}, {23, 0.5}, {21, 0.11}, {61, 0.51}, {65, 0.12}, {62, 0.5}}));

  MatrixXd x = uniform_columns({1, 1, 1});
  x(5, 0) = 9999;
  CHECK_FALSE(standardises(x));
  x.col(0).head(150).array() += 100;  // wide because it holds two clusters
  CHECK_FALSE(standardises(x));
}

TEST_CASE("standardised columns have mean 0 and variance 1, at any magnitude", "[contract]") {
  MatrixXd x = uniform_columns({1e-200, 1e200, 1, 0}, 5000);
  x.col(2).array() += 1e9;
  const sc::ModelColumns columns = sc::plan_preparation(x, {.standardize = true});
  const MatrixXd z = sc::prepare(x, columns);
  CHECK(z.colwise().mean().norm() < 1e-6);
  for (sc::Index j = 0; j < 4; ++j) CHECK(total_variance(z.col(j)) == Approx(j < 3));
  CHECK(sc::restore(z, columns).col(2).isApprox(x.col(2), 1e-14));
}

TEST_CASE("stray cells are found, and do not set an automatic scale", "[contract]") {
  MatrixXd x = uniform_columns({1, 3600}, 5000);
  x.col(1).array() += 2700;
  CHECK(sc::find_stray_cells(x).empty());
  x(4321, 0) = 50;
  x.col(1).segment(7, 900).setConstant(-999);
  x(0, 0) = gap;
  const std::vector<sc::StrayCells> strays = sc::find_stray_cells(x);
  REQUIRE(strays.size() == 2);
  CHECK((strays[0].row == 4321 && strays[0].count == 1));
  CHECK((strays[1].row == 7 && strays[1].value == -999 && strays[1].count == 900));
  const sc::ModelColumns columns = sc::plan_preparation(x);
  CHECK(columns.scale.at(0) == Approx(1 / std::sqrt(12)).epsilon(0.05));
  CHECK(columns.scale.at(1) == Approx(3600 / std::sqrt(12)).epsilon(0.05));
}

TEST_CASE("a column of categories weighs as much as one of numbers", "[contract]") {
  MatrixXd x = uniform_columns({50, 0, 0});
  for (sc::Index i = 0; i < x.rows(); ++i) x.row(i).tail(2) << i % 2, i % 3;
  for (const bool standardize : {false, true}) {
    const sc::ModelColumns columns = sc::plan_preparation(
        x, {.standardize = standardize,
            .categories = {{}, sc::ModelColumns::yes_and_no(), {"a", "b", "c"}}});
    const MatrixXd z = sc::prepare(x, columns);
    REQUIRE(z.cols() == 5);
    CHECK(total_variance(z.col(1)) == Approx(total_variance(z.col(0))));
    CHECK(total_variance(z.rightCols(3)) == Approx(total_variance(z.col(0))));
    CHECK(sc::restore(z, columns).isApprox(x));
    CHECK((columns.code(1, "TRUE") == 1 && columns.code(2, "c") == 2));
    CHECK(sc::prepare(MatrixXd{{1, 0, columns.code(2, "d")}}, columns).array().isNaN().count() ==
          3);
    CHECK_THROWS_WITH(sc::prepare(MatrixXd{{1, 0, 3}}, columns), says("3 categories"));
  }
}

TEST_CASE("names are the same in any spelling of one word or number", "[contract]") {
  const std::vector<std::vector<std::string>> spellings{
      {"Red", "red", "RED.", " red "},
      {"1", "01", "1.0", "+1e0", "1.000000000000000000e+00", "1."},
      {"0.5", "0.50", ".5", "0,5", "5E-1"},
      {"0", "-0.0", "00"},
      {"-1"},
      {"10", "1e1"},
      {"12345678901234567890"},
      {"12345678901234567891"},
      {"s1", "S1"},
      {"AA"},
      {"Aa"},
      {"1e"},
      {"."},
      {""}};
  for (const auto& these : spellings) {
    for (const auto& those : spellings) {
      for (const std::string& name : those) {
        CAPTURE(these[0], name);
        CHECK((sc::name_key(these[0]) == sc::name_key(name)) == (&these == &those));
      }
    }
  }
}

TEST_CASE("a name is found by its exact spelling first", "[contract]") {
  const std::vector<std::string> names{"Oslo", "AA", "Aa", "x", "7"};
  const sc::NameIndex index(names);
  const auto places = [&](std::string_view text) {
    return std::vector(index.find(text).begin(), index.find(text).end());
  };
  using Places = std::vector<std::size_t>;
  CHECK(places("OSLO") == Places{0});
  CHECK(places("Aa") == Places{2});
  CHECK(places("aa") == Places{1, 2});
  CHECK(places("X") == Places{3});
  CHECK(places("7.0") == Places{4});
  CHECK(places("Bergen").empty());
}

TEST_CASE("texts become categories in the order of their values", "[contract]") {
  const std::vector<std::string> texts{"red", "10", "NA", "9.0", "None", "Red", "09", "?", ".a"};
  const sc::Categories merged = sc::merge_categories(texts);
  CHECK(merged.names == std::vector<std::string>{"09", "10", "None", "Red"});
  CHECK(merged.codes == std::vector{3, 1, -1, 0, 2, 3, 0, -1, -1});
  CHECK((sc::marks_missing_number("None") && !sc::marks_missing_number(".5")));
}

TEST_CASE("whole numbers are a measure unless their name or order says otherwise", "[contract]") {
  const auto kind = [](std::string_view name, const std::vector<double>& values) {
    return sc::kind_of_numbers(name, values, false);
  };
  CHECK(kind("age", {31, 7, 52}) == sc::NumberKind::measure);
  CHECK(kind("id", {31, 7.5, 52}) == sc::NumberKind::measure);
  CHECK(kind("age", {1, 2, 3}) == sc::NumberKind::row_numbers);
  CHECK(kind("PatientNo", {31, 7, 52}) == sc::NumberKind::identifiers);
  CHECK(kind("copy number", {31, 7, 31}) == sc::NumberKind::measure);
  CHECK(kind("seen", {20240105, gap, 202401}) == sc::NumberKind::dates);
  CHECK(kind("true_label", {1, 0, 1}) == sc::NumberKind::classes);
}

TEST_CASE("a covariance is restored to the input's units", "[contract]") {
  const sc::ModelColumns columns{
      .mean = {5, 0, 5}, .scale = {2, 1, 10}, .categories = {{}, {"a", "b", "c"}, {}}};
  const Eigen::VectorXd units{{2, 1, 1, 1, 10}};
  CHECK(sc::restore_covariance(MatrixXd::Ones(5, 5), columns) == units * units.transpose());
}

TEST_CASE("standardised rows keep only their shape", "[contract]") {
  const MatrixXd z =
      sc::prepare(MatrixXd{{1, 3, gap}, {200, 100, 0}, {7, 7, 7}}, {.standardize_rows = true});
  CHECK((z(0, 0) == -1 && z(0, 1) == 1 && std::isnan(z(0, 2))));
  CHECK(z(1, 0) == Approx(std::sqrt(1.5)));
  CHECK(z.row(2).isZero());
}

TEST_CASE("similarities are told from dissimilarities", "[contract]") {
  for (const MatrixXd& x :
       {datasets::blobs(12, 2, 2).x, datasets::blobs(200, 20, 5).x, uniform_columns({1, 1, 1})}) {
    const MatrixXd d = datasets::distances(x, x);
    CHECK_FALSE(sc::looks_like_similarities(d));
    CHECK(sc::looks_like_similarities(MatrixXd(100 - d.array())));
  }
  CHECK_FALSE(sc::looks_like_similarities(MatrixXd::Ones(9, 9).eval()));
}

TEST_CASE("a matrix's fault is found in any tile, and rounding is none", "[contract]") {
  const MatrixXd x = uniform_columns({1, 1}, 70), d = datasets::distances(x, x);
  CHECK_FALSE(sc::find_matrix_fault(MatrixXd(d + 1e-3 * MatrixXd::Identity(70, 70))));
  for (const auto& [i, j] : {std::pair(1, 2), {3, 40}, {40, 69}, {65, 69}}) {
    for (const auto& [value, kind] : {std::pair(gap, sc::MatrixFault::not_finite),
                                      {-1.0, sc::MatrixFault::negative},
                                      {5.0, sc::MatrixFault::asymmetric}}) {
      MatrixXd changed = d;
      changed(i, j) = value;
      const auto fault = sc::find_matrix_fault(changed);
      REQUIRE(fault);
      CHECK((fault->kind == kind && fault->row == i && fault->col == j));
    }
  }
}

}  // namespace preparation_test
