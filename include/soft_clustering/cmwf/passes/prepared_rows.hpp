#pragma once

#include <optional>

#include "soft_clustering/cmwf/geometry/block_geometry.hpp"
#include "soft_clustering/points/points.hpp"

namespace soft_clustering::detail {

template <class T>
void require_features(const MatrixSource<T>& source) {
  if (!source.is_pairwise()) return;
  refuse("c-means needs rows of features, but the input holds dissimilarities; use EVCLUS");
}

/// The caller's table as a geometry wants it. Whole rows must be asked for.
template <class T>
class PreparedRows : public MatrixSource<T> {
 public:
  PreparedRows(const MatrixSource<T>& source, const BlockGeometry<T>& geometry)
      : source_(source), geometry_(geometry), traits_(geometry.traits()) {
    require_features(source);
  }

  Index rows() const override { return source_.rows(); }
  Index cols() const override { return source_.cols(); }
  const Collective& collective() const override { return source_.collective(); }

  void copy_block(Index row, Index col, geometry::Rows<T> out) const override {
    source_.copy_block(row, col, out);
    // The sum is only a quick test: it also overflows on cells that are fine.
    if (!traits_.takes_missing_cells && !is_finite(out.sum())) require_whole(row, out);
    if (!traits_.own_coordinates) return;
    if (const auto rejected = geometry_.prepare(out)) {
      refuse("row ", row + *rejected, ' ', traits_.rejection);
    }
  }

  /// The rows in panels. Without a frame they are checked, and one is found if the geometry allows.
  Points<T> points(const Eigen::VectorXd& weights, typename Points<T>::Settings settings,
                   std::optional<Frame<T>> frame = std::nullopt) const {
    settings.allow_missing = settings.allow_missing && traits_.takes_missing_cells;
    if (!frame && traits_.own_coordinates) frame = {Vector<T>::Zero(RowRange(*this).cols), 1};
    return {*this, weights, settings, frame};
  }

 private:
  static void require_whole(Index first_row, const geometry::Rows<T>& rows) {
    for (Index r = 0; r < rows.rows(); ++r) {
      for (Index c = 0; c < rows.cols(); ++c) {
        if (!check_cell(rows(r, c), first_row + r, c, true)) continue;
        refuse("the value at row ", first_row + r, ", column ", c,
               " is NaN, but this geometry takes no missing cells; Euclidean and correlation do");
      }
    }
  }

  const MatrixSource<T>& source_;
  const BlockGeometry<T>& geometry_;
  geometry::Traits traits_;
};

}  // namespace soft_clustering::detail
