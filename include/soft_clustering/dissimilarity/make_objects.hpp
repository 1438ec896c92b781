// From a caller's input to checked objects.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "soft_clustering/dissimilarity/feature_objects.hpp"
#include "soft_clustering/dissimilarity/matrix_objects.hpp"

namespace soft_clustering::detail {

/// The entry of a square matrix that is furthest from what its mirror image, or on the diagonal
/// zero, says it should be.
struct WorstCell {
  double excess = 0;
  Index row = 0, col = 0;
  double value = 0, mirrored = 0;

  void consider(Index i, Index j, const double& a, const double& b) {
    double gap = std::abs(a - b) - 1e-4 * std::max(a, b);  // the last digits may differ
    if (is_nan(a) || is_nan(b))
      gap = i == j || is_nan(a) == is_nan(b) ? 0 : std::numeric_limits<double>::max();
    if (gap > excess) *this = {gap, i, j, a, b};
  }
};

using Square = double[Objects::height][Objects::height];  // [column][row]

inline bool mirror_exactly(const Square& a, const Square& b) {
  for (Index c = 0; c < Objects::height; ++c) {
    for (Index r = 0; r < Objects::height; ++r) {
      if (a[c][r] != b[r][c]) return false;
    }
  }
  return true;
}

inline void check_square_matrix(const Objects& objects, bool allow_missing,
                                const Threads& threads) {
  constexpr Index side = Objects::height;
  struct Findings {
    WorstCell asymmetry, diagonal;
    double largest = 0;
  };
  const Index n = objects.size();
  std::vector<Findings> panels(objects.n_panels());
  threads.for_each(objects.n_panels(), 2.0 * side * n, [&](Index panel) {
    const Index col = panel * side;
    const Index cols = std::min(side, n - col);
    Findings found;
    Square upper{}, lower{};
    for (Index row = 0; row <= col; row += side) {
      objects.measure(row, objects, col, cols, upper[0]);
      objects.measure(col, objects, row, std::min(side, n - row), lower[0]);
      if (row < col && !allow_missing && mirror_exactly(upper, lower)) {
        found.largest = std::max(found.largest, largest_of({upper[0], side * side}));
        continue;
      }
      for (Index c = 0; c < cols; ++c) {
        for (Index r = 0; r < side && row + r < col + c; ++r) {
          found.asymmetry.consider(row + r, col + c, upper[c][r], lower[r][c]);
          if (!is_nan(upper[c][r])) found.largest = std::max(found.largest, upper[c][r]);
        }
        if (row == col) found.diagonal.consider(col + c, col + c, upper[c][c], 0);
      }
    }
    panels[panel] = found;
  });

  double rounding = 0;
  for (const Findings& found : panels) rounding = std::max(rounding, 1e-6 * found.largest);
  for (const Findings& found : panels) {
    if (const WorstCell& cell = found.diagonal; cell.excess > rounding) {
      refuse("the dissimilarity at row ", cell.row, ", column ", cell.col, " is ", cell.value,
             ", but the diagonal must be 0; is this a similarity matrix? Then pass 1 - s");
    }
  }
  for (const Findings& found : panels) {
    if (const WorstCell& cell = found.asymmetry; cell.excess > rounding) {
      const auto blank = [](const double& value) { return is_nan(value) || value == 0; };
      refuse("the matrix is not symmetric: row ", cell.row, ", column ", cell.col, " is ",
             cell.value, ", but row ", cell.col, ", column ", cell.row, " is ", cell.mirrored,
             blank(cell.value) || blank(cell.mirrored)
                 ? "; if only one triangle is filled, mirror it"
                 : "; average it with its transpose");
    }
  }
}

inline bool holds_dissimilarities(const MatrixSource<double>& source, Metric metric) {
  return metric == Metric::precomputed || source.is_pairwise();
}

/// The objects read `source` in place.
inline std::unique_ptr<Objects> make_objects(const MatrixSource<double>& source,
                                             const FeatureObjects::Settings& settings) {
  if (!holds_dissimilarities(source, settings.metric)) {
    return std::make_unique<FeatureObjects>(source, settings);
  }
  if (source.collective().size() > 1) refuse("rows that are spread over ranks must be features");
  require_not_empty(source.rows(), source.cols());
  if (source.rows() != source.cols()) {
    refuse("a precomputed matrix must be square, but this is ", source.rows(), " x ", source.cols(),
           "; for features, choose another metric");
  }
  auto objects = std::make_unique<MatrixObjects>(source, settings.allow_missing);
  if (!source.is_pairwise())
    check_square_matrix(*objects, settings.allow_missing, settings.threads);
  return objects;
}

}  // namespace soft_clustering::detail
