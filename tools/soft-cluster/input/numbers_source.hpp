// Between the tool's matrices and the library's.
#pragma once

#include <optional>
#include <soft_clustering/core/source.hpp>

#include "input/dataset.hpp"

namespace tool {

// Shows Numbers to the library where they lie.
class NumbersSource : public sc::MatrixSource<double> {
 public:
  explicit NumbersSource(const Numbers& values) : values_(values) {}

  sc::Index rows() const override { return static_cast<sc::Index>(values_.rows); }
  sc::Index cols() const override { return static_cast<sc::Index>(values_.columns); }
  bool is_sparse() const override { return values_.sparse != nullptr; }

  void visit_entries(sc::Index row, sc::Index count, const EntryVisitor& visit) const override {
    if (is_sparse()) return sparse().visit_entries(row, count, visit);
    MatrixSource::visit_entries(row, count, visit);
  }

  void copy_block(sc::Index row, sc::Index col, Block out) const override {
    if (is_sparse()) return sparse().copy_block(row, col, out);
    const sc::Index down = values_.column_major ? 1 : cols(),
                    across = values_.column_major ? rows() : 1;
    const auto copy = [&]<class Stored>(const Stored* first) {
      sc::detail::StridedSource<double, Stored>({first, rows(), cols(), down, across})
          .copy_block(row, col, out);
    };
    if (values_.single_precision) return copy(static_cast<const float*>(values_.data.get()));
    copy(static_cast<const double*>(values_.data.get()));
  }

 private:
  using Sparse = sc::detail::SparseSource<double, double, std::ptrdiff_t>;

  Sparse sparse() const {
    const auto& [starts, positions, values] = *values_.sparse;
    return Sparse(
        {values.data(), positions.data(), starts.data(), rows(), cols(), !values_.column_major});
  }

  const Numbers& values_;
};

// Shows the n x n dissimilarities of any form but features.
std::unique_ptr<sc::MatrixSource<double>> dissimilarity_source(const Dataset& data);

inline std::optional<Eigen::MatrixXd> to_matrix(const Numbers& values) {
  if (values.rows == 0) return {};
  Eigen::MatrixXd matrix(values.rows, values.columns);
  NumbersSource(values).copy_block(
      0, 0, {matrix.data(), matrix.rows(), matrix.cols(), Eigen::OuterStride<>(matrix.rows())});
  return matrix;
}

inline Numbers to_numbers(Eigen::MatrixXd matrix) {
  const auto owner = std::make_shared<const Eigen::MatrixXd>(std::move(matrix));
  return {{owner, owner->data()},
          static_cast<std::size_t>(owner->rows()),
          static_cast<std::size_t>(owner->cols()),
          true};
}

}  // namespace tool
