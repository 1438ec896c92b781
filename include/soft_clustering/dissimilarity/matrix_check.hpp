// What makes a matrix one of dissimilarities.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "soft_clustering/core/source.hpp"
#include "soft_clustering/simd/scans.hpp"

namespace soft_clustering {

/// How far rounding may take a matrix from the rules.
struct DissimilarityTolerance {
  /// Of the largest entry, below 0 or between mirror images: a few roundings in float.
  static constexpr double noise = 1e-6;
  /// Of a pair's value, between its mirror images: files often hold five digits.
  static constexpr double digits = 1e-4;
  /// Of the largest entry, on the diagonal: the root of a square that was rounded in float.
  static constexpr double diagonal = 5e-3;

  /// By how much two values of one pair differ beyond their last digits.
  static double disagreement(double a, double b) {
    return std::abs(a - b) - digits * std::max(a, b);
  }
};

/// An entry that no matrix of dissimilarities can hold.
struct MatrixFault {
  /// The rule that it breaks, in the order in which faults are reported.
  enum Kind {
    not_finite,  ///< infinite, or NaN where that is not allowed
    negative,    ///< below 0
    diagonal,    ///< on the diagonal, and not 0
    asymmetric,  ///< unlike its mirror image
  };
  Kind kind = not_finite;  ///< the rule that it breaks
  Index row = 0;           ///< from 0, and at most `col` if the fault is asymmetry
  Index col = 0;           ///< from 0
  double value = 0;        ///< at (row, col)
  double mirrored = 0;     ///< at (col, row)
};

namespace detail {

/// The worst entry of each kind in some tiles of a matrix.
struct MatrixFindings {
  static constexpr Index side = 32;
  using Tile = std::array<double, side * side>;  // by columns

  std::array<double, 4> excess{};
  std::array<MatrixFault, 4> worst{};
  double largest = 0;

  void keep(double by, const MatrixFault& fault) {
    if (by <= excess[fault.kind]) return;
    excess[fault.kind] = by;
    worst[fault.kind] = fault;
  }

  void see_entry(Index i, Index j, const double& a, bool allow_missing) {
    if (!is_finite(a))
      return keep(!is_nan(a) || !allow_missing, {MatrixFault::not_finite, i, j, a});
    largest = std::max(largest, a);
    keep(-a, {MatrixFault::negative, i, j, a});
    if (i == j) keep(a, {MatrixFault::diagonal, i, j, a});
  }

  void see_pair(Index i, Index j, const double& a, const double& b, bool allow_missing) {
    see_entry(i, j, a, allow_missing);
    see_entry(j, i, b, allow_missing);
    if (is_nan(a) && is_nan(b)) return;
    keep(is_finite(a) && is_finite(b) ? DissimilarityTolerance::disagreement(a, b)
                                      : std::numeric_limits<double>::max(),
         {MatrixFault::asymmetric, i, j, a, b});
  }

  /// The quick way past two full tiles in which nothing is amiss.
  bool passes(const Tile& upper, const Tile& lower) {
    const auto extent = simd::dispatch<simd::MeasureExtent<double>>(upper.data(), side * side);
    if (!extent.finite || extent.lowest < 0) return false;
    for (Index c = 0; c < side; ++c) {
      for (Index r = 0; r < side; ++r) {
        if (upper[c * side + r] != lower[r * side + c]) return false;
      }
    }
    largest = std::max(largest, extent.highest);
    return true;
  }

  /// The columns from `col`, down to the diagonal, and their mirror image.
  void see_strip(const MatrixSource<double>& D, Index col, bool allow_missing) {
    const Index cols = std::min(side, D.cols() - col);
    Tile upper{}, lower{};
    for (Index row = 0; row <= col; row += side) {
      const Index rows = std::min(side, D.rows() - row);
      D.copy_block(row, col, as_block(upper.data(), rows, cols, side));
      D.copy_block(col, row, as_block(lower.data(), cols, rows, side));
      if (row < col && passes(upper, lower)) continue;
      for (Index c = 0; c < cols; ++c) {
        for (Index r = 0; r < rows && row + r <= col + c; ++r) {
          see_pair(row + r, col + c, upper[c * side + r], lower[r * side + c], allow_missing);
        }
      }
    }
  }
};

inline std::optional<MatrixFault> find_fault(const MatrixSource<double>& D, bool allow_missing,
                                             const Threads& threads) {
  constexpr Index side = MatrixFindings::side;
  std::vector<MatrixFindings> strips(ceil_div(D.cols(), side));
  threads.for_each(std::ssize(strips), 2.0 * side * D.rows(),
                   [&](Index strip) { strips[strip].see_strip(D, strip * side, allow_missing); });
  MatrixFindings all;
  for (const MatrixFindings& strip : strips) {
    all.largest = std::max(all.largest, strip.largest);
    for (std::size_t kind = 0; kind < strip.worst.size(); ++kind) {
      all.keep(strip.excess[kind], strip.worst[kind]);
    }
  }
  using Tolerance = DissimilarityTolerance;
  const std::array allowed{0.0, Tolerance::noise, Tolerance::diagonal, Tolerance::noise};
  for (std::size_t kind = 0; kind < allowed.size(); ++kind) {
    if (all.excess[kind] > allowed[kind] * all.largest) return all.worst[kind];
  }
  return std::nullopt;
}

inline void require_square(const MatrixSource<double>& D) {
  require_not_empty(D.rows(), D.cols());
  if (D.rows() == D.cols()) return;
  refuse("a precomputed matrix must be square, but this is ", D.rows(), " x ", D.cols(),
         "; for features, choose another metric");
}

[[noreturn]] inline void refuse_fault(const MatrixFault& fault) {
  const auto& [kind, row, col, value, mirrored] = fault;
  if (kind == MatrixFault::not_finite) check_cell(value, row, col, false);
  const std::string entry = concat("the dissimilarity at row ", row, ", column ", col, " is ");
  if (kind == MatrixFault::negative) {
    refuse(entry, "negative (", value, "); are these correlations or features?");
  }
  if (kind == MatrixFault::diagonal) {
    refuse(entry, value,
           ", but the diagonal must be 0; is this a similarity matrix? Then pass 1 - s");
  }
  const auto is_blank = [](const double& x) { return is_nan(x) || x == 0; };
  refuse("the matrix is not symmetric: row ", row, ", column ", col, " is ", value, ", but row ",
         col, ", column ", row, " is ", mirrored,
         is_blank(value) || is_blank(mirrored) ? "; if only one triangle is filled, mirror it"
                                               : "; average it with its transpose");
}

}  // namespace detail

/// The entry for which a fit would refuse the n x n matrix D, or nothing. NaN is an unknown pair if
/// `allow_missing`. Throws std::invalid_argument if D is empty or not square.
std::optional<MatrixFault> find_matrix_fault(const MatrixInput auto& D, bool allow_missing = false,
                                             Index n_threads = 0) {
  return detail::with_source<double>(D, [&](const MatrixSource<double>& source) {
    detail::require_square(source);
    return detail::find_fault(source, allow_missing, detail::Threads(n_threads));
  });
}

}  // namespace soft_clustering
