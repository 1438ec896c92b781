#pragma once

#include <functional>

#include "soft_clustering/core/collective.hpp"
#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/core/types.hpp"

namespace soft_clustering {

/// Derive from this to feed the estimators from a file, a database or a formula.
template <class Scalar>
class MatrixSource {
 public:
  /// A column-major view of memory that the caller owns.
  using Block = Eigen::Map<Matrix<Scalar>, 0, Eigen::OuterStride<>>;

  /// Takes the row, the column and the value of one entry.
  using EntryVisitor = std::function<void(Index, Index, Scalar)>;

  virtual ~MatrixSource() = default;

  /// The number of objects.
  virtual Index rows() const = 0;

  /// The number of features, or for dissimilarities, of objects.
  virtual Index cols() const = 0;

  /// Fills `out` with the block whose corner is (row, col). Several threads call it at once.
  virtual void copy_block(Index row, Index col, Block out) const = 0;

  /// True if only some entries are stored, and visit_entries() lists those.
  virtual bool is_sparse() const { return false; }

  /// Visits each stored entry of `count` rows from `row`, those of one row by ascending column.
  /// This version visits the entries that are not 0. Several threads call it at once.
  virtual void visit_entries(Index row, Index count, const EntryVisitor& visit) const {
    Vector<Scalar> cells(cols());
    for (Index i = row; i < row + count; ++i) {
      copy_block(i, 0, {cells.data(), 1, cells.size(), Eigen::OuterStride<>(1)});
      for (Index j = 0; j < cells.size(); ++j) {
        if (detail::is_nan(cells[j]) || cells[j] != 0) visit(i, j, cells[j]);
      }
    }
  }

  /// True for dissimilarities that are symmetric and zero on the diagonal by construction.
  virtual bool is_pairwise() const { return false; }

  /// True if an entry takes so long to compute that a fit should remember it.
  virtual bool is_costly() const { return false; }

  /// The processes that hold the other rows.
  virtual const Collective& collective() const { return Collective::alone(); }
};

}  // namespace soft_clustering
