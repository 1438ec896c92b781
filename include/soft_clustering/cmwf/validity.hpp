// The validity indices of a fit of c-means, in its own geometry.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/cmwf/geometry/euclidean.hpp"
#include "soft_clustering/cmwf/predictor.hpp"
#include "soft_clustering/metrics/validity.hpp"

namespace soft_clustering {

/// A CMWFFuzzyCMeans of any weight, scalar type and geometry.
template <class Estimator>
concept CMeansEstimator = requires(const Estimator& estimator) { estimator.model().shapes; };

namespace detail {

template <class Geometry>
bool is_euclidean([[maybe_unused]] const Geometry& policy) {
  if constexpr (requires { policy.template get_if<geometry::Euclidean>(); }) {
    return policy.template get_if<geometry::Euclidean>() != nullptr;
  } else {
    return std::is_same_v<Geometry, geometry::Euclidean>;
  }
}

template <class T>
double xie_beni_in(const Predictor<T>& model, const MatrixSource<T>& X, const Matrix<T>& u,
                   const std::vector<Index>& aside, Index n_threads) {
  require_row_for_each(u.rows(), X.rows());
  if (u.cols() < 2) refuse("Xie-Beni needs at least 2 clusters");
  Eigen::MatrixXd gaps = model.geometry().between(model.prototypes());
  gaps.diagonal().setConstant(std::numeric_limits<double>::max());
  const double separation = gaps.minCoeff();
  if (separation == 0) return std::numeric_limits<double>::max();
  return model.with_scanner(X, n_threads, std::nullopt, [&](BlockScanner<T>& scanner) {
    scanner.set_aside(aside);
    std::vector<double> sums(scanner.tasks(u.cols()));
    scanner.scan(model.prototypes(), [&](const auto& block) {
      using Column = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;
      double total = 0;
      for (Index row = 0; row < block.rows; row += panel_rows<T>) {
        const Index count = std::min(panel_rows<T>, block.rows - row);
        const Column weights(block.step.row_weights + row, count);
        for (Index j = 0; j < u.cols(); ++j) {
          const Column memberships(&u(block.first_row + row, j), count);
          total +=
              (memberships.square() * weights * Column(&block.view.values(row, j), count)).sum();
        }
      }
      sums[block.task] += total;
    });
    const Collective& ranks = X.collective();
    const auto kept = static_cast<double>(X.rows() - std::ssize(aside));
    return ranks.total(sum(sums)) / ranks.total(kept) / separation;
  });
}

/// n x K: the summed dissimilarity from each row to each cluster's rows. It is the geometry's
/// distance from that cluster, were it centred on the other row, and the root of that if squared.
/// Where the other row has no cell, the cluster's own centre stands in.
template <class T>
Eigen::MatrixXd summed_dissimilarities(const Predictor<T>& model, BlockScanner<T>& scanner,
                                       const Labels& labels) {
  constexpr Index chunk = 64;  // centres at a time, each with a copy of its shape
  const Index n = labels.size();
  const bool squared = !model.geometry().traits().own_coordinates;
  const Points<T>& points = scanner.points();
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(n, model.prototypes().centers.rows());
  for (Index first = 0; first < n; first += chunk) {
    const Index count = std::min(chunk, n - first);
    Prototypes<T> others =
        take_clusters(model.prototypes(), {&labels[first], &labels[first] + count});
    const Matrix<T> cells =
        converted<T>(gather_rows(points.source(), points.range(), all_indices(count, first)));
    const Matrix<T> entered = points.frame().enter(cells);
    for (Index e = 0; e < cells.size(); ++e) {
      if (!is_nan(cells(e))) others.centers(e) = entered(e);
    }
    scanner.scan(others, [&](const auto& block) {
      for (Index row = 0; row < block.rows; row += panel_rows<T>) {
        const Index height = std::min(panel_rows<T>, block.rows - row);
        for (Index j = 0; j < count; ++j) {
          Eigen::Map<Vector<T>> distances(&block.view.values(row, j), height);
          if (squared) distances = distances.cwiseSqrt();
          sums.col(labels[first + j]).segment(block.first_row + row, height) +=
              distances.template cast<double>();
        }
      }
    });
  }
  return sums;
}

template <class T>
Silhouettes silhouettes_in(const Predictor<T>& model, const MatrixSource<T>& X, const Matrix<T>& u,
                           const ValidityOptions& options) {
  constexpr Index most_with_shapes = 2000;  // a pair costs d² there, and not d
  require_at_least("max_objects", options.max_objects, 2);
  require_row_for_each(u.rows(), RowRange(X).total);
  const Index most = model.prototypes().shapes.size() > 0
                         ? std::min(options.max_objects, most_with_shapes)
                         : options.max_objects;
  const std::vector<Index> rows = Random(options.random_state).spread_sample(X.rows(), most);
  const Matrix<T> sample = converted<T>(gather_rows(X, RowRange(X), rows));
  Matrix<T> memberships = take_rows(u, rows);
  const Labels labels = row_argmax(memberships);
  const Eigen::MatrixXd sums = model.with_scanner(
      StridedSource<T>(sample), options.n_threads, std::nullopt,
      [&](BlockScanner<T>& scanner) { return summed_dissimilarities(model, scanner, labels); });

  std::vector<double> sizes(u.cols());
  for (const int label : labels) ++sizes[label];
  Eigen::VectorXd widths(labels.size()), margins(labels.size());
  for (Index i = 0; i < labels.size(); ++i) {
    const int label = labels[i];
    const double own = sizes[label] > 1 ? sums(i, label) / (sizes[label] - 1) : -1;
    double other = -1;
    for (Index j = 0; j < u.cols(); ++j) {
      if (j == label || sizes[j] == 0) continue;
      if (other < 0 || sums(i, j) / sizes[j] < other) other = sums(i, j) / sizes[j];
    }
    widths[i] = own < 0 || other < 0 || own == other ? 0 : (other - own) / std::max(own, other);
    const T largest = std::exchange(memberships(i, label), T(0));
    margins[i] = largest - memberships.row(i).maxCoeff();
  }
  return {widths.mean(), margins.sum() > 0 ? widths.dot(margins) / margins.sum() : 0};
}

/// Of some ascending rows, for a fit that measured its rows by their entries.
template <CMeansEstimator Estimator, class T>
Silhouettes sparse_silhouettes(const MatrixSource<T>& X, const Estimator& fitted,
                               const std::vector<Index>& rows, Index n_threads) {
  const auto geometry = share_geometry<T>(fitted.geometry());
  const PreparedRows<T> prepared(X, *geometry);
  const SparseObjects sample(
      gather_entries(X, prepared.entry_reader(false, fitted.model().frame), rows),
      is_euclidean(fitted.geometry()) ? Metric::euclidean : Metric::cosine);
  return silhouettes(sample, by_margin(fitted.memberships()), rows, n_threads);
}

/// Both silhouettes. The Euclidean ones come from the general code, which takes missing cells.
template <CMeansEstimator Estimator>
Silhouettes fit_silhouettes(const MatrixInput auto& X, const Estimator& fitted,
                            ValidityOptions options) {
  using Scalar = typename decltype(Estimator::Model::centers)::Scalar;
  if (fitted.model().frame.sparse) {
    return with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
      require_at_least("max_objects", options.max_objects, 2);
      require_row_for_each(fitted.memberships().rows(), source.rows());
      const auto rows =
          Random(options.random_state).spread_sample(source.rows(), options.max_objects);
      return sparse_silhouettes(source, fitted, rows, options.n_threads);
    });
  }
  if (is_euclidean(fitted.geometry())) {
    options.metric = Metric::euclidean;
    options.allow_missing = fitted.options().allow_missing;
    return with_source<double>(X, [&](const MatrixSource<double>& source) {
      return silhouettes(source, fitted.memberships(), options);
    });
  }
  return with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
    return silhouettes_in(fitted.model().predictor({}), source, fitted.memberships(), options);
  });
}

}  // namespace detail

/// Σ u_ik² d_ik / (n times the least distance of a centre from another cluster), over the rows of X
/// that were not set aside. X is the table that was fitted. Lower is better; the largest double if
/// centres coincide. Of the options, only `n_threads` counts.
/// @throws std::invalid_argument if X has another shape than that table, or K is 1.
template <CMeansEstimator Estimator>
double xie_beni(const MatrixInput auto& X, const Estimator& fitted,
                const ValidityOptions& options = {}) {
  using Scalar = typename decltype(Estimator::Model::centers)::Scalar;
  return detail::with_source<Scalar>(X, [&](const MatrixSource<Scalar>& source) {
    return detail::xie_beni_in(fitted.model().predictor({}), source, fitted.memberships(),
                               fitted.set_aside(), options.n_threads);
  });
}

/// The mean silhouette width of a fit of X, with the dissimilarities of its geometry. Under
/// geometry::Elliptic, those to a cluster's rows are measured in that cluster's shape, and the
/// sample has at most 2,000 rows. The options' `metric` and `allow_missing` are not used.
/// @throws std::invalid_argument if X has another shape than the table that was fitted.
template <CMeansEstimator Estimator>
double silhouette(const MatrixInput auto& X, const Estimator& fitted,
                  const ValidityOptions& options = {}) {
  return detail::fit_silhouettes(X, fitted, options).crisp;
}

/// The same, with each row weighted by the gap between its two largest memberships.
template <CMeansEstimator Estimator>
double fuzzy_silhouette(const MatrixInput auto& X, const Estimator& fitted,
                        const ValidityOptions& options = {}) {
  return detail::fit_silhouettes(X, fitted, options).fuzzy;
}

}  // namespace soft_clustering
