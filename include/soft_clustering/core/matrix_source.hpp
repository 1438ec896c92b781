#pragma once

#include "soft_clustering/core/collective.hpp"
#include "soft_clustering/core/types.hpp"

namespace soft_clustering {

/// Derive from this to feed the estimators from a file, a database or a formula.
template <class Scalar>
class MatrixSource {
 public:
  /// A column-major view of memory that the caller owns.
  using Block = Eigen::Map<Matrix<Scalar>, 0, Eigen::OuterStride<>>;

  virtual ~MatrixSource() = default;

  /// The number of objects.
  virtual Index rows() const = 0;

  /// The number of features, or for dissimilarities, of objects.
  virtual Index cols() const = 0;

  /// Fills `out` with the block whose corner is (row, col). Several threads call it at once.
  virtual void copy_block(Index row, Index col, Block out) const = 0;

  /// True for dissimilarities that are symmetric and zero on the diagonal by construction.
  virtual bool is_pairwise() const { return false; }

  /// True if an entry takes so long to compute that a fit should remember it.
  virtual bool is_costly() const { return false; }

  /// The processes that hold the other rows.
  virtual const Collective& collective() const { return Collective::alone(); }
};

}  // namespace soft_clustering
