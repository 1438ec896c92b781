// Telling similarities from dissimilarities.
#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/dissimilarity/edges.hpp"
#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/preparation/column_sample.hpp"

namespace soft_clustering {
namespace detail {

/// How differently objects s and t stand to all others: the deviation of the difference of their
/// rows. Negative if they have too few others in common.
inline double row_difference(const Eigen::MatrixXd& values, Index s, Index t, double unit) {
  RunningMoments difference{0, unit};
  for (Index k = 0; k < values.rows(); ++k) {
    if (k == s || k == t || !is_finite(values(k, s)) || !is_finite(values(k, t))) continue;
    difference.add(values(k, s) - values(k, t));
  }
  return difference.count < 2 ? -1 : difference.deviation();
}

inline bool resembles_similarities(const MatrixSource<double>& D) {
  constexpr Index most_objects = 64, fewest_pairs = 6;
  // Samples of m objects from real and random dissimilarities stayed above -chance / sqrt(m).
  constexpr double chance = 1.7;
  if (D.is_sparse()) {
    // A sample of a thin graph has hardly any pairs. Otherwise its absent ones are left out.
    const SparseRows edges = undirected(SparseRows(D));
    if (2.0 * edges.n_entries() < 1.0 * D.rows() * D.rows())
      return pattern_of(edges).has_similarities();
    return resembles_similarities(pairwise(D.rows(), [&](Index i, Index j) {
      const auto found = std::ranges::find(edges.row(i), j, &SparseRows::Entry::column);
      return found != edges.row(i).end() ? found->value : std::numeric_limits<double>::quiet_NaN();
    }));
  }
  const Index m = std::min(D.rows(), most_objects);
  const std::vector<Index> sample = Random(0).spread_sample(D.rows(), m);
  Eigen::MatrixXd values(m, m);
  double unit = std::numeric_limits<double>::min();
  for (Index t = 0; t < m; ++t) {
    for (Index s = 0; s < m; ++s) {
      D.copy_block(sample[s], sample[t], as_block(&values(s, t), 1, 1, 1));
      if (is_finite(values(s, t))) unit = std::max(unit, std::abs(values(s, t)));
    }
  }
  RunningMoments x, y;
  double products = 0;
  for (Index t = 0; t < m; ++t) {
    for (Index s = 0; s < t; ++s) {
      const double difference = row_difference(values, s, t, unit);
      if (difference < 0 || !is_finite(values(s, t))) continue;
      x.add(values(s, t) / unit);
      y.add(difference / unit);
      products += values(s, t) / unit * (difference / unit);
    }
  }
  constexpr double rounding = 1e-6;  // a smaller deviation is that of equal values
  if (x.count < fewest_pairs || std::min(x.deviation(), y.deviation()) < rounding) return false;
  const double correlation =
      (products / x.count - x.mean() * y.mean()) / (x.deviation() * y.deviation());
  const double n_objects = 0.5 + std::sqrt(0.25 + 2 * x.count);  // that would have so many pairs
  return correlation < -chance / std::sqrt(n_objects);
}

}  // namespace detail

/// Whether the symmetric n x n matrix D, in which NaN is unknown, plainly holds similarities:
/// objects that stand alike to all others have large values, where dissimilarities would be small.
/// Only a sample is read, and the diagonal does not count. In a sparse D, which need not be
/// symmetric, objects are alike if they share neighbours. Throws std::invalid_argument unless D is
/// square.
bool looks_like_similarities(const MatrixInput auto& D) {
  return detail::with_source<double>(D, [](const MatrixSource<double>& source) {
    detail::require_not_empty(source.rows(), source.cols());
    detail::require_fitted_columns(source.cols(), source.rows());
    return detail::resembles_similarities(source);
  });
}

}  // namespace soft_clustering
