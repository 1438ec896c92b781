// Indices that judge a soft partition without knowing the true one. None needs more than O(nK)
// memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "soft_clustering/dissimilarity/make_objects.hpp"

namespace soft_clustering {

namespace detail {

/// -Σ u log2 u.
struct Information {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static double run(const double* u, Index size) {
    using V = simd::Pack<double, Bytes>;
    V sum = 0;
    for (Index i = 0; i < size; i += V::size) sum = sum - V::load(u + i) * log2(V::load(u + i));
    return sum.sum();
  }
};

}  // namespace detail

/// The mean of Σ_k u_ik²: 1 if crisp, and 1/K if uniform.
template <class Scalar>
double partition_coefficient(const Matrix<Scalar>& memberships) {
  detail::require_not_empty(memberships.rows(), memberships.cols());
  return memberships.template cast<double>().squaredNorm() / memberships.rows();
}

/// The mean of -Σ_k u_ik ln u_ik: 0 if crisp, and ln K if uniform.
template <class Scalar>
double partition_entropy(const Matrix<Scalar>& memberships) {
  detail::require_not_empty(memberships.rows(), memberships.cols());
  constexpr Index chunk = 1024;
  double total = 0;
  for (Index c = 0; c < detail::ceil_div(memberships.size(), chunk); ++c) {
    double u[chunk] = {};
    std::copy_n(memberships.data() + c * chunk, std::min(chunk, memberships.size() - c * chunk), u);
    total += detail::simd::dispatch<detail::Information>(&u[0], chunk);
  }
  return total * std::numbers::ln2 / memberships.rows();
}

/// How an index reads the input.
struct ValidityOptions {
  /// Not used for pairwise() or condensed(), which are always dissimilarities.
  Metric metric = Metric::euclidean;

  /// Whether NaN marks an unknown dissimilarity or a missing cell. Otherwise it is an error.
  bool allow_missing = false;

  /// Above this many objects, a silhouette is that of a sample of this size.
  Index max_objects = 5000;

  /// Draws that sample.
  std::uint64_t random_state = 0;

  /// 0 is OpenMP's default. The result does not depend on it.
  Index n_threads = 0;
};

namespace detail {

inline void require_row_for_each(Index rows, Index objects) {
  if (rows != objects) refuse("the partition has ", rows, " rows, but the input has ", objects);
}

/// Adds each column of a panel to the column of `sums` that its label names.
struct AddByLabel {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const double* tile, const int* labels, Index count,
                                         double* sums) {
    using V = simd::Pack<double, Bytes>;
    constexpr Index height = Objects::height;
    for (Index c = 0; c < count; ++c) {
      double* sum = sums + labels[c] * height;
      for (Index r = 0; r < height; r += V::size)
        (V::load(sum + r) + V::load(tile + c * height + r)).store(sum + r);
    }
  }
};

/// (other - own) / max(own, other), or 0 if either is negative, which stands for undefined.
inline double silhouette_width(double own, double other) {
  return own < 0 || other < 0 || own == other ? 0 : (other - own) / std::max(own, other);
}

/// Each object's (b - a) / max(a, b), where a is its mean dissimilarity to its own cluster and b
/// that to the nearest other. It is 0 if either is undefined. `labels` are from 0.
inline Eigen::VectorXd silhouette_widths(const Objects& objects, const Labels& labels,
                                         const Threads& threads) {
  constexpr Index height = Objects::height, width = 2 * height;
  const Index n = objects.size();
  const Index k = labels.maxCoeff() + 1;
  std::vector<double> sizes(k);
  for (const int label : labels) sizes[label] += 1;
  Eigen::VectorXd widths(n);
  threads.for_each(objects.n_panels(), objects.cycles() * height * n, [&](Index panel) {
    const Index row = panel * height;
    const Panels<double> memory(height, width + 2 * k);
    memory.fill(0);
    const PanelSpan<double> tile = memory.span().columns(0, width);
    const PanelSpan<double> sums = memory.span().columns(width, k);
    const PanelSpan<double> left_out = memory.span().columns(width + k, k);
    for (Index col = 0; col < n; col += width) {
      const Index count = std::min(width, n - col);
      objects.measure(row, objects, col, count, tile.data);
      const auto leave_out = [&](Index r, Index j) {
        tile(r, j - col) = 0;
        left_out(r, labels[j]) += 1;
      };
      for (Index j = std::max(row, col); j < std::min(row + height, col + count); ++j)
        leave_out(j - row, j);
      for (Index e = 0; objects.allows_unknown() && e < height * count; ++e) {
        if (is_nan(tile.data[e])) leave_out(e % height, col + e / height);
      }
      simd::dispatch_with_subnormals<AddByLabel>(tile.data, &labels[col], count, sums.data);
    }
    for (Index i = row; i < std::min(n, row + height); ++i) {
      double own = -1;
      double other = -1;
      for (Index c = 0; c < k; ++c) {
        const double count = sizes[c] - left_out(i - row, c);
        if (count == 0) continue;
        const double mean = sums(i - row, c) / count;
        if (c == labels[i]) own = mean;
        if (c != labels[i] && (other < 0 || mean < other)) other = mean;
      }
      widths[i] = silhouette_width(own, other);
    }
  });
  return widths;
}

struct Silhouettes {
  double crisp, fuzzy;
};

/// An object's cluster, and its weight in the fuzzy silhouette.
using Verdict = std::pair<int, double>;

/// `rows` says what to ask `verdict` about each object of the sample.
inline Silhouettes silhouettes(const Objects& sample, const std::function<Verdict(Index)>& verdict,
                               const std::vector<Index>& rows, Index n_threads) {
  std::vector<int> names;
  Labels numbers(rows.size());
  Eigen::VectorXd weights(rows.size());
  for (Index s = 0; s < numbers.size(); ++s) {
    const auto [label, weight] = verdict(rows[s]);
    numbers[s] = static_cast<int>(std::find(names.begin(), names.end(), label) - names.begin());
    if (numbers[s] == std::ssize(names)) names.push_back(label);
    weights[s] = weight;
  }
  const Eigen::VectorXd widths = silhouette_widths(sample, numbers, Threads(n_threads));
  return {widths.mean(), weights.sum() > 0 ? widths.dot(weights) / weights.sum() : 0};
}

/// An object weighs the gap between its two largest memberships. They must outlive the result.
template <class Scalar>
std::function<Verdict(Index)> by_margin(const Matrix<Scalar>& memberships) {
  require_not_empty(memberships.rows(), memberships.cols());
  return [&memberships](Index i) {
    int label = 0;
    Scalar second = 0;
    for (int k = 1; k < memberships.cols(); ++k) {
      second = std::max(second, std::min(memberships(i, k), memberships(i, label)));
      if (memberships(i, k) > memberships(i, label)) label = k;
    }
    return Verdict(label, memberships(i, label) - second);
  };
}

/// `verdict(i)` is asked only for the sampled ones of the n objects.
inline Silhouettes silhouettes(const MatrixSource<double>& X, Index n,
                               const std::function<Verdict(Index)>& verdict,
                               const ValidityOptions& options) {
  require_at_least("max_objects", options.max_objects, 2);
  require_row_for_each(n, RowRange(X).total);
  const auto objects =
      make_objects(X, {options.metric, options.allow_missing, Threads(options.n_threads)});
  const std::vector<Index> rows =
      Random(options.random_state).spread_sample(X.rows(), options.max_objects);
  return silhouettes(*objects->subset(rows), verdict, rows, options.n_threads);
}

template <class Scalar>
Silhouettes silhouettes(const MatrixSource<double>& X, const Matrix<Scalar>& memberships,
                        const ValidityOptions& options) {
  return silhouettes(X, memberships.rows(), by_margin(memberships), options);
}

template <class Scalar>
double xie_beni(const MatrixSource<double>& X, const Matrix<Scalar>& memberships,
                const Eigen::MatrixXd& centers, const ValidityOptions& options) {
  require_row_for_each(memberships.rows(), X.rows());
  if (centers.rows() != memberships.cols() || centers.rows() < 2) {
    refuse("Xie-Beni needs a centre for each of at least 2 clusters, but got ", centers.rows(),
           " for ", memberships.cols());
  }
  const FeatureObjects::Settings settings{Metric::euclidean, options.allow_missing,
                                          Threads(options.n_threads)};
  std::unique_ptr<Objects> prototypes, points;
  if (stays_sparse(X, options.allow_missing)) {
    require_fitted_columns(X.cols(), centers.cols());
    auto rows = sparse_objects(X, Metric::euclidean);
    prototypes = std::make_unique<SparseObjects>(SparseRows(StridedSource<double>(centers)),
                                                 Metric::euclidean, rows->unit());
    points = std::move(rows);
  } else {
    prototypes = std::make_unique<FeatureObjects>(centers, settings);
    points = std::make_unique<FeatureObjects>(X, settings, prototypes->features().frame());
  }
  Eigen::MatrixXd gaps = square_matrix(*prototypes, settings.threads);
  gaps.diagonal().setConstant(std::numeric_limits<double>::max());
  const double separation = gaps.minCoeff();
  if (separation == 0) return std::numeric_limits<double>::max();

  Eigen::VectorXd sums(points->n_panels());
  settings.threads.for_each(
      sums.size(), points->cycles() * Objects::height * centers.rows(), [&](Index p) {
        const Index rows = std::min(Objects::height, X.rows() - p * Objects::height);
        Eigen::ArrayXXd d(Objects::height, centers.rows());
        points->measure(p * Objects::height, *prototypes, 0, d.cols(), d.data());
        if (options.allow_missing)
          std::replace_if(d.data(), d.data() + d.size(), is_nan<double>, 0.0);
        const auto u =
            memberships.middleRows(p * Objects::height, rows).array().template cast<double>();
        sums[p] = (u * d.topRows(rows) * (1 / separation)).square().sum();
      });
  return sums.sum() / X.rows();
}

}  // namespace detail

/// Σ u_ik² ‖x_i - z_k‖² / (n min ‖z_j - z_k‖²). Lower is better; the largest double if centres
/// coincide.
template <class Scalar>
double xie_beni(const MatrixInput auto& X, const Matrix<Scalar>& memberships,
                const Matrix<Scalar>& centers, const ValidityOptions& options = {}) {
  return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
    return detail::xie_beni(source, memberships, centers.template cast<double>(), options);
  });
}

/// The mean silhouette width (Rousseeuw 1987), from -1 to 1. Higher is better.
double silhouette(const MatrixInput auto& X, const Labels& labels,
                  const ValidityOptions& options = {}) {
  return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
    const auto alike = [&](Index i) { return detail::Verdict(labels[i], 1); };
    return detail::silhouettes(source, labels.size(), alike, options).crisp;
  });
}

/// The same, with each object weighted by the gap between its two largest memberships (Campello
/// and Hruschka 2006).
template <class Scalar>
double fuzzy_silhouette(const MatrixInput auto& X, const Matrix<Scalar>& memberships,
                        const ValidityOptions& options = {}) {
  return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
    return detail::silhouettes(source, memberships, options).fuzzy;
  });
}

}  // namespace soft_clustering
