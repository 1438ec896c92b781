// Between the tool's matrices and the library's.
#pragma once

#include <optional>
#include <soft_clustering/core/source.hpp>

#include "input/dataset.hpp"

namespace tool {

namespace sc = soft_clustering;

// Shows Numbers to the library where they lie.
class NumbersSource : public sc::MatrixSource<double> {
 public:
  explicit NumbersSource(const Numbers& values) : values_(values) {}

  sc::Index rows() const override { return static_cast<sc::Index>(values_.rows); }
  sc::Index cols() const override { return static_cast<sc::Index>(values_.columns); }

  void copy_block(sc::Index row, sc::Index col, Block out) const override {
    values_.single_precision ? copy<float>(row, col, out) : copy<double>(row, col, out);
  }

 private:
  template <class Stored>
  void copy(sc::Index row, sc::Index col, Block& out) const {
    const sc::Index down = values_.column_major ? 1 : cols();
    const sc::Index across = values_.column_major ? rows() : 1;
    for (sc::Index c = 0; c < out.cols(); ++c) {
      const Stored* from =
          static_cast<const Stored*>(values_.data.get()) + row * down + (col + c) * across;
      double* to = out.data() + c * out.outerStride();
      if (down == 1) {
        std::copy_n(from, out.rows(), to);
      } else {
        for (sc::Index r = 0; r < out.rows(); ++r) to[r] = from[r * down];
      }
    }
  }

  const Numbers& values_;
};

// Shows the n x n dissimilarities of any form but features.
class DissimilaritySource : public sc::MatrixSource<double> {
 public:
  explicit DissimilaritySource(const Dataset& data) : data_(data) {}

  sc::Index rows() const override { return static_cast<sc::Index>(data_.n_objects); }
  sc::Index cols() const override { return rows(); }
  bool is_pairwise() const override { return true; }
  void copy_block(sc::Index row, sc::Index col, Block out) const override;

 private:
  const Dataset& data_;
};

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
