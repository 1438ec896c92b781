// Every kind of Eigen object reads as the dense matrix that it stands for.
#include <Eigen/LU>
#include <Eigen/SparseCore>
#include <complex>

#include "soft_clustering/core/sparse_rows.hpp"
#include "support/estimators.hpp"

namespace {

/// In blocks of 3 x 2, so that most start inside the matrix.
MatrixXd read_in_blocks(const sc::MatrixSource<double>& source) {
  MatrixXd read = MatrixXd::Constant(source.rows(), source.cols(), missing);
  for (Index r = 0; r < read.rows(); r += 3) {
    for (Index c = 0; c < read.cols(); c += 2) {
      source.copy_block(r, c,
                        sc::detail::as_block(&read(r, c), std::min<Index>(3, read.rows() - r),
                                             std::min<Index>(2, read.cols() - c), read.rows()));
    }
  }
  return read;
}

bool reads_as(const sc::MatrixInput auto& input, const MatrixXd& expected) {
  return gap(sc::detail::with_source<double>(input, read_in_blocks), expected) == 0;
}

bool reads_as_evaluated(const sc::MatrixInput auto& input) {
  return reads_as(input, input);
}

}  // namespace

static_assert(!sc::MatrixInput<std::vector<double>> && !sc::MatrixInput<double> &&
              !sc::MatrixInput<Eigen::MatrixXcd> && !sc::MatrixInput<sc::PairList>);

TEST_CASE("every dense expression is an input", "[contract]") {
  const MatrixXd x = datasets::blobs(11, 5, 2).x;
  const Eigen::Matrix2d square = x.topLeftCorner(2, 2);
  CHECK(reads_as_evaluated(x(Eigen::seq(0, 10, 2), Eigen::indexing::all)));
  CHECK(reads_as_evaluated(x(std::vector{4, 1, 1}, Eigen::seq(1, 3))));
  CHECK(reads_as_evaluated(x.reshaped(5, 11)));
  CHECK(reads_as_evaluated(x.topRows(4).reshaped(2, 10)));
  CHECK(reads_as_evaluated(x.transpose().bottomRows(2)));
  CHECK(reads_as_evaluated(x.row(3)));
  CHECK(reads_as_evaluated(x.diagonal()));
  CHECK(reads_as_evaluated(x.array()));
  CHECK(reads_as_evaluated(x.colwise().reverse()));
  CHECK(reads_as_evaluated(square * square.inverse()));
  CHECK(reads_as_evaluated(x.topRows(5).selfadjointView<Eigen::Upper>()));
  CHECK(reads_as_evaluated(x.col(0).asDiagonal()));
  CHECK(reads_as(x.array() > 0, (x.array() > 0).cast<double>()));
}

TEST_CASE("a sparse matrix is an input", "[contract]") {
  const MatrixXd x = datasets::blobs(40, 5, 2).x.cwiseMax(0);
  Eigen::SparseMatrix<double> by_columns = x.sparseView();
  const Eigen::SparseMatrix<double, Eigen::RowMajor> by_rows = by_columns;
  CHECK(reads_as(by_columns, x));
  CHECK(reads_as(by_rows, x));
  CHECK(reads_as(by_rows.transpose(), x.transpose()));
  CHECK(reads_as(by_rows.middleRows(7, 9), x.middleRows(7, 9)));
  CHECK(reads_as(by_columns.middleRows(7, 9), x.middleRows(7, 9)));
  CHECK(reads_as(2 * by_columns, 2 * x));
  CHECK(reads_as(Eigen::SparseVector<double>(by_columns.col(1)), x.col(1)));
  by_columns.reserve(Eigen::VectorXi::Constant(5, 3));
  CHECK(reads_as(by_columns, x));

  CHECK(gap(make<sc::EVCLUS<>>(2).fit(by_rows).masses(), make<sc::EVCLUS<>>(2).fit(x).masses()) ==
        0);
  CHECK(gap(make<sc::CMWFFuzzyCMeans<>>(2).fit(by_columns).centers(),
            make<sc::CMWFFuzzyCMeans<>>(2).fit(x).centers()) == 0);
}

TEST_CASE("a source hands over its entries by rows", "[contract]") {
  using sc::detail::SparseRows;
  const auto densely = [](const SparseRows& rows) {
    MatrixXd all = MatrixXd::Zero(rows.rows(), rows.cols());
    for (Index i = 0; i < rows.rows(); ++i) {
      for (const auto& [j, value] : rows.row(i)) all(i, j) += value;
    }
    return all;
  };
  const MatrixXd x = datasets::blobs(40, 5, 2).x.cwiseMax(0).cast<float>().cast<double>();
  const auto check = [&](const auto& input, bool is_sparse) {
    sc::detail::with_source<float>(input, [&](const sc::MatrixSource<float>& source) {
      const sc::detail::CastSource<double, float> wide(source);
      const sc::detail::RowWindow<double> window(wide, 7, 9);
      CHECK(window.is_sparse() == is_sparse);
      CHECK(SparseRows(source).n_entries() == (x.array() != 0).count());
      CHECK(gap(densely(SparseRows(source)), x) == 0);
      CHECK(gap(densely(SparseRows(window)), x.middleRows(7, 9)) == 0);
    });
  };
  check(x, false);
  check(Eigen::SparseMatrix<double>(x.sparseView()), true);
  check(Eigen::SparseMatrix<double, Eigen::RowMajor>(x.sparseView()), true);
}
