#pragma once

#include <optional>
#include <vector>

#include "soft_clustering/cmwf/geometry/block_geometry.hpp"
#include "soft_clustering/core/sparse_input.hpp"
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
  bool is_sparse() const override { return source_.is_sparse(); }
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

  /// The rows in panels, or sparse. Without a frame they are checked, and one is found if the
  /// geometry allows.
  Points<T> points(const Eigen::VectorXd& weights, typename Points<T>::Settings settings,
                   std::optional<Frame<T>> frame = std::nullopt) const {
    settings.allow_missing = settings.allow_missing && traits_.takes_missing_cells;
    EntryReader reader = entry_reader(settings.allow_missing, frame);
    if (reader) {
      settings.allow_missing = false;
    } else if (is_sparse() && settings.resident) {
      require_room(settings.allow_missing);
    }
    if (!frame && traits_.own_coordinates) frame = {Vector<T>::Zero(RowRange(*this).cols), 1};
    return {*this, weights, settings, frame, std::move(reader)};
  }

  /// Empty unless the rows are to be sparse points. `frame` is that of a model, for new rows.
  EntryReader entry_reader(bool allow_missing, const std::optional<Frame<T>>& frame = {}) const {
    if (geometry_.sparse_factor() == 0 || !(frame ? suits_entries(*frame) : has_few_entries()))
      return {};
    if (allow_missing && EntryCounts(source_).missing > 0) return {};
    return [this](Index first, Index count) { return entries(first, count); };
  }

  /// For a sparse source that has no entry_reader.
  void require_room(bool allow_missing) const {
    const char* cause = geometry_.sparse_factor() == 0
                            ? "a geometry other than euclidean and cosine"
                        : allow_missing ? "a missing cell"
                                        : "a narrow table, or a fit over several ranks,";
    require_room_for_dense(rows(), cols(), allow_missing ? 2 : 1, cause);
  }

 private:
  static constexpr Index narrow = 64;  // so few columns are quicker in panels, however empty

  /// The values decide, and not the type of the source. So a dense copy has the same result.
  bool has_few_entries() const {
    if (collective().size() > 1 || cols() <= narrow) return false;
    if (is_sparse() && 8.0 * rows() * cols() > usable_memory() / 2) return true;
    return simd::cells_per_entry * typical_entries(source_) <= static_cast<double>(cols());
  }

  /// New rows are measured as the fitted ones were. Sparse ones stay so if no shift would fill
  /// them.
  bool suits_entries(const Frame<T>& frame) const {
    return frame.sparse || (is_sparse() && collective().size() == 1 && cols() > narrow &&
                            (frame.origin.array() == 0).all());
  }

  SparseRows entries(Index first, Index count) const {
    SparseRows found = read_nonzeros(source_, first, count);
    std::vector<T> values;
    for (Index i = 0; i < count; ++i) {
      const std::span<SparseRows::Entry> row = found.row(i);
      for (const auto& [f, value] : row) {
        if (!is_finite(value)) require_value(static_cast<T>(value), first + i, f);
      }
      if (!traits_.own_coordinates) continue;
      values.assign(row.size() + 1, 0);  // with a zero, so that no row is without cells
      for (Index e = 0; e < std::ssize(row); ++e) values[e] = static_cast<T>(row[e].value);
      if (geometry_.prepare(as_block(values.data(), 1, std::ssize(values), 1))) {
        refuse("row ", first + i, ' ', traits_.rejection);
      }
      for (Index e = 0; e < std::ssize(row); ++e) row[e].value = values[e];
    }
    return found;
  }

  void require_value(T value, Index row, Index col) const {
    if (!check_cell(value, row, col, !traits_.takes_missing_cells)) return;
    refuse("the value at row ", row, ", column ", col,
           " is NaN, but this geometry takes no missing cells; Euclidean and correlation do");
  }

  void require_whole(Index first_row, const geometry::Rows<T>& rows) const {
    for (Index r = 0; r < rows.rows(); ++r) {
      for (Index c = 0; c < rows.cols(); ++c) require_value(rows(r, c), first_row + r, c);
    }
  }

  const MatrixSource<T>& source_;
  const BlockGeometry<T>& geometry_;
  geometry::Traits traits_;
};

}  // namespace soft_clustering::detail
