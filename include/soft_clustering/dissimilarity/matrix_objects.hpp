#pragma once

#include <memory>
#include <vector>

#include "soft_clustering/core/source.hpp"
#include "soft_clustering/dissimilarity/matrix_check.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/simd/scans.hpp"

namespace soft_clustering::detail {

/// Refuses what cannot be a dissimilarity. Values down to -rounding pass, and later count as 0.
inline void check_dissimilarity(const double& value, Index row, Index col, bool allow_missing,
                                double rounding = 0) {
  if (!check_cell(value, row, col, allow_missing) && value < -rounding) {
    refuse("the dissimilarity at row ", row, ", column ", col, " is negative (", value,
           "); are these correlations or features?");
  }
}

/// Objects that are rows or columns of a given matrix of dissimilarities.
class MatrixObjects : public Objects {
 public:
  /// The rows.
  MatrixObjects(const MatrixSource<double>& source, bool allow_missing)
      : MatrixObjects(source, allow_missing, all_indices(source.rows()), true) {}

  /// `is_square` says whether rows and columns are the same objects.
  MatrixObjects(const MatrixSource<double>& source, bool allow_missing, std::vector<Index> indices,
                bool is_square)
      : Objects(std::move(indices), allow_missing), source_(source), is_square_(is_square) {}

  /// Keeps the square matrix, and so do all parts.
  explicit MatrixObjects(Eigen::MatrixXd square)
      : Objects(all_indices(square.rows()), false),
        kept_(std::make_shared<Kept>(std::move(square))),
        source_(kept_->source),
        is_square_(true) {}

  bool knows_own_pairs() const override { return is_square_; }
  double cycles() const override { return 5; }

  std::unique_ptr<Objects> part(const std::vector<Index>& indices) const override {
    auto some = std::make_unique<MatrixObjects>(source_, allows_unknown(), taken(ids_, indices),
                                                is_square_);
    some->kept_ = kept_;
    return some;
  }

  void measure(Index row, const Objects& others, Index col, Index count,
               double* out) const override {
    const Index n_rows = std::min(height, size() - row);
    if (n_rows < height) std::fill_n(out, height * count, 0.0);
    read(&ids_[row], n_rows, &others.ids()[col], count, height, out);
  }

  void measure_row(Index row, const Objects& others, double* out) const override {
    std::fill(out + others.size(), out + others.n_panels() * height, 0.0);
    read(&ids_[row], 1, others.ids().data(), others.size(), 1, out);
  }

 private:
  struct Kept {
    explicit Kept(Eigen::MatrixXd given) : square(std::move(given)) {}

    Eigen::MatrixXd square;
    StridedSource<double> source{square};
  };

  /// Into columns that are `step` apart, among zeros that fill whole panels.
  void read(const Index* rows, Index n_rows, const Index* cols, Index count, Index step,
            double* out) const {
    for (Index c = 0, across = 0; c < count; c += across) {
      across = run_length(cols + c, count - c);
      for (Index r = 0, down = 0; r < n_rows; r += down) {
        down = run_length(rows + r, n_rows - r);
        source_.copy_block(rows[r], cols[c], as_block(out + c * step + r, down, across, step));
      }
    }
    const Index padded = ceil_div(count * step, height) * height;
    const auto extent = simd::dispatch<simd::MeasureExtent<double>>(out, padded);
    if (extent.finite && extent.lowest == 0) return;
    const double rounding =
        is_finite(extent.highest) ? DissimilarityTolerance::noise * extent.highest : 0;
    for (Index c = 0; c < count; ++c) {
      for (Index r = 0; r < n_rows; ++r) {
        double& value = out[c * step + r];
        check_dissimilarity(value, rows[r], cols[c], allows_unknown(), rounding);
        if (!is_nan(value)) value = std::max(value, 0.0);
      }
    }
  }

  static Index run_length(const Index* indices, Index most) {
    Index length = 1;
    while (length < most && indices[length] == indices[0] + length) ++length;
    return length;
  }

  std::shared_ptr<const Kept> kept_;
  const MatrixSource<double>& source_;
  bool is_square_;
};

}  // namespace soft_clustering::detail
