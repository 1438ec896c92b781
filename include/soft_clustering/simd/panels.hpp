// The layout that the kernels read. A matrix is cut into panels of a fixed number of rows, each
// stored column by column, so that vector lanes run across objects and strides are constants.
#pragma once

#include <algorithm>
#include <memory>
#include <new>

#include "soft_clustering/core/pages.hpp"

namespace soft_clustering::detail {

/// Four of the widest registers.
template <class T>
inline constexpr Index panel_rows = 256 / sizeof(T);

/// Up to this many rows are quicker one by one than in a panel that is mostly padding.
inline constexpr Index most_lone_rows = 6;

/// `count` panels, `stride` elements apart, of which the first `cols` columns are meant.
template <class T>
struct PanelSpan {
  T* data;
  Index count, cols, stride;

  operator PanelSpan<const T>() const { return {data, count, cols, stride}; }

  T* column(Index panel, Index col) const { return data + panel * stride + col * panel_rows<T>; }

  T& operator()(Index row, Index col) const {
    return column(row / panel_rows<T>, col)[row % panel_rows<T>];
  }

  PanelSpan panels(Index first, Index number) const {
    return {column(first, 0), number, cols, stride};
  }

  PanelSpan columns(Index first, Index number) const {
    return {column(0, first), count, number, stride};
  }

  /// Writes the first `rows` rows into a column-major matrix whose columns are `step` apart.
  template <class Other>
  void copy_to(Other* to, Index rows, Index step) const {
    constexpr Index height = panel_rows<T>;
    for (Index c = 0; c < cols; ++c) {
      if (rows == 1) to[c * step] = *column(0, c);  // a call of memmove would cost ten times more
      for (Index row = 0; rows > 1 && row < rows; row += height) {
        std::copy_n(column(row / height, c), std::min(height, rows - row), to + c * step + row);
      }
    }
  }
};

/// Owns a matrix in panels. The entries start undefined.
template <class T>
class Panels {
 public:
  Panels() = default;
  Panels(Index rows, Index cols)
      : count_(ceil_div(rows, panel_rows<T>)),
        cols_(cols),
        data_(
            static_cast<T*>(::operator new(count_ * cols * panel_rows<T> * sizeof(T), alignment))) {
    prefer_huge_pages(data(), size() * sizeof(T));
  }

  explicit Panels(const Eigen::MatrixXd& matrix) {
    assign(matrix.data(), matrix.rows(), matrix.cols());
  }

  /// Copies a column-major matrix, into the same memory if it fits. The rows past its last are 0.
  void assign(const double* matrix, Index rows, Index cols) {
    constexpr Index height = panel_rows<T>;
    if (count_ != ceil_div(rows, height) || cols_ != cols) *this = Panels(rows, cols);
    if (count_ > 0) std::fill_n(span().column(count_ - 1, 0), cols * height, T(0));
    for (Index c = 0; c < cols; ++c) {
      for (Index row = 0; row < rows; row += height) {
        std::copy_n(matrix + c * rows + row, std::min(height, rows - row), &span()(row, c));
      }
    }
  }

  /// The first rows.
  Eigen::MatrixXd matrix(Index rows) const {
    Eigen::MatrixXd all(rows, cols_);
    span().copy_to(all.data(), rows, rows);
    return all;
  }

  PanelSpan<T> span() const { return {data_.get(), count_, cols_, cols_ * panel_rows<T>}; }
  T* data() const { return data_.get(); }
  Index size() const { return count_ * span().stride; }
  void fill(T value) const { std::fill_n(data(), size(), value); }

 private:
  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(T* data) const { ::operator delete(data, alignment); }
  };

  Index count_ = 0, cols_ = 0;
  std::unique_ptr<T, Free> data_;
};

}  // namespace soft_clustering::detail
