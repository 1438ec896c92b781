// A picture of some objects in two dimensions. Not part of soft_clustering.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/dissimilarity/principal_coordinates.hpp"
#include "soft_clustering/simd/pack.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering {

/// Where map_objects() puts the objects, and how true that is.
struct ObjectMap {
  Eigen::MatrixXd points{};  ///< n x 2
  /// True for principal coordinates, whose distances mean what the input's do. False for t-SNE,
  /// which keeps who is near whom, but neither the sizes of groups nor the gaps between them.
  bool is_linear = true;
  std::array<double, 2> variance_shares{};  ///< of the two principal coordinates
  double neighbours_kept = 1;  ///< the share of each object's nearest that are near it on the map
};

namespace detail {

/// Squared dissimilarities over that of `unit`, the largest. An unknown one is the mean.
inline Eigen::MatrixXd relative_squares(Eigen::MatrixXd D, double& unit) {
  double mean = 0, count = 0;
  unit = std::numeric_limits<double>::min();
  for (const double& d : entries(D)) {
    if (is_nan(d) || d == 0) continue;
    mean += (d - mean) / ++count;
    unit = std::max(unit, d);
  }
  for (double& d : entries(D)) d = std::pow((is_nan(d) ? mean : d) / unit, 2);
  D.diagonal().setZero();
  return D;
}

/// The first two principal coordinates, in units of `unit`.
inline ObjectMap linear_map(const Objects& objects, double unit, const Threads& threads) {
  const Index n = objects.size();
  const PrincipalCoordinates found =
      principal_coordinates(objects, std::vector<double>(n, 1), 2, threads);
  ObjectMap map{Eigen::MatrixXd::Zero(n, 2)};
  for (Index axis = 0; axis < found.points.cols(); ++axis) {
    const double variance = found.points.col(axis).squaredNorm() / static_cast<double>(n);
    map.points.col(axis) = found.points.col(axis) * (found.unit / unit);
    map.variance_shares[axis] = variance / found.total_variance;
  }
  return map;
}

/// The `count` objects other than i with the smallest distance, nearest first.
inline std::vector<Index> nearest_others(Values distances, Index i, Index count) {
  std::vector<Index> others = all_indices(std::ssize(distances));
  others.erase(others.begin() + i);
  count = std::min<Index>(count, std::ssize(others));
  std::partial_sort(others.begin(), others.begin() + count, others.end(), [&](Index a, Index b) {
    return std::pair(distances[a], a) < std::pair(distances[b], b);
  });
  return {others.begin(), others.begin() + count};
}

/// The share of each object's 10 nearest that are among its 30 nearest on the map, which has less
/// room around a point than the data may have.
inline double neighbours_kept(const Eigen::MatrixXd& squares, const Eigen::MatrixXd& points) {
  constexpr Index n_true = 10, n_drawn = 30;
  double kept = 0, count = 0;
  for (Index i = 0; i < squares.rows(); ++i) {
    const Eigen::VectorXd drawn = (points.rowwise() - points.row(i)).rowwise().squaredNorm();
    const std::vector<Index> nearby =
        nearest_others({drawn.data(), drawn.data() + drawn.size()}, i, n_drawn);
    for (const Index j : nearest_others(column(squares, i), i, n_true)) {
      kept += drawn[j] <= drawn[nearby.back()];
      count += 1;
    }
  }
  return count > 0 ? kept / count : 1;
}

/// For a panel of objects i, with w_ij = 1 / (1 + |y_i - y_j|²), the sums over all j of
/// p_ij w_ij (y_j - y_i), of w_ij² (y_j - y_i), and of w_ij: in two, two and one columns.
struct PairForces {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const float* p, const float* x, const float* y, Index n,
                                         Index first, float* sums) {
    using V = simd::Pack<float, Bytes>;
    constexpr Index height = panel_rows<float>;
    for (Index lane = 0; lane < height; lane += V::size) {
      const V own_x = V::load(x + first + lane), own_y = V::load(y + first + lane);
      V totals[5] = {0, 0, 0, 0, 0};
      for (Index j = 0; j < n; ++j) {
        const V dx = V(x[j]) - own_x, dy = V(y[j]) - own_y;
        const V w = V(1) / mul_add(dx, dx, mul_add(dy, dy, 1));
        const V pull = V::load(p + j * height + lane) * w, push = w * w;
        totals[0] = mul_add(pull, dx, totals[0]);
        totals[1] = mul_add(pull, dy, totals[1]);
        totals[2] = mul_add(push, dx, totals[2]);
        totals[3] = mul_add(push, dy, totals[3]);
        totals[4] = totals[4] + w;
      }
      SOFT_CLUSTERING_UNROLL
      for (int c = 0; c < 5; ++c) totals[c].store(sums + c * height + lane);
    }
  }
};

/// t-SNE (van der Maaten and Hinton 2008), with exact repulsion and the customary settings.
class NeighbourEmbedding {
 public:
  NeighbourEmbedding(const Eigen::MatrixXd& squares, const Threads& threads)
      : n_(squares.rows()), threads_(threads), p_(n_, n_) {
    p_.fill(0);
    const double perplexity = std::min(30.0, (n_ - 1) / 4.0);
    for (Index i = 0; i < n_; ++i) link(column(squares, i), i, perplexity);
  }

  /// From `start`, which gives the picture its large-scale order.
  Eigen::MatrixXd unfold(const Eigen::MatrixXd& start) const {
    constexpr int n_early = 100, n_steps = 400;  // early steps pull harder, so that groups form
    constexpr float exaggeration = 12, momentum = 0.8F, first_size = 1e-2F;
    const Index padded = p_.span().count * panel_rows<float>;
    Eigen::MatrixXf y = Eigen::MatrixXf::Zero(padded, 2), step = y;
    y.topRows(n_) = (start / start.cwiseAbs().maxCoeff()).cast<float>() * first_size;
    const Panels<float> forces(n_, 5);
    const PanelSpan<float> sums = forces.span();
    for (int t = 0; t < n_steps; ++t) {
      const float pull = t < n_early ? exaggeration : 1;
      const auto push = static_cast<float>(1 / sum_forces(y, sums));
      for (Index axis = 0; axis < 2; ++axis) {
        for (Index i = 0; i < n_; ++i) {
          // Σ_j (pull p_ij - q_ij) w_ij (y_j - y_i), with q = w / Σ w.
          const float force = pull * sums(i, axis) - push * sums(i, 2 + axis);
          step(i, axis) = momentum * step(i, axis) + static_cast<float>(n_) / pull * force;
          y(i, axis) += step(i, axis);
        }
      }
    }
    return y.topRows(n_).cast<double>();
  }

 private:
  /// Gaussian weights on the nearest, as wide as makes them worth `perplexity` equal ones.
  void link(Values squares, Index i, double perplexity) {
    constexpr int halvings = 30;
    const std::vector<Index> nearby =
        nearest_others(squares, i, static_cast<Index>(3 * perplexity));
    Eigen::ArrayXd excess(nearby.size()), p;
    for (Index s = 0; s < excess.size(); ++s) excess[s] = squares[nearby[s]] - squares[nearby[0]];
    excess /= std::max(excess.mean(), std::numeric_limits<double>::min());
    double log_precision = 0, reach = 16;
    for (int round = 0; round < halvings; ++round, reach /= 2) {
      const double precision = std::exp(log_precision);
      p = (-precision * excess).exp();
      const double entropy = std::log(p.sum()) + precision * (p * excess).sum() / p.sum();
      log_precision += entropy > std::log(perplexity) ? reach : -reach;
    }
    p /= 2 * n_ * p.sum();
    for (Index s = 0; s < p.size(); ++s) {
      p_.span()(nearby[s], i) = p_.span()(i, nearby[s]) += static_cast<float>(p[s]);
    }
  }

  /// Fills the n x 5 sums of PairForces, and returns Σ w over the pairs of different objects.
  double sum_forces(const Eigen::MatrixXf& y, PanelSpan<float> sums) const {
    constexpr Index height = panel_rows<float>;
    threads_.for_each(sums.count, static_cast<double>(height * n_), [&](Index panel) {
      simd::dispatch<PairForces>(p_.span().column(panel, 0), &y(0, 0), &y(0, 1), n_, panel * height,
                                 sums.column(panel, 0));
    });
    double total = 0;
    for (Index i = 0; i < n_; ++i) total += sums(i, 4) - 1;
    return std::max(total, double{std::numeric_limits<float>::epsilon()});
  }

  Index n_;
  Threads threads_;
  Panels<float> p_;  // n x n: (p(j | i) + p(i | j)) / 2n
};

inline ObjectMap draw_map(const MatrixSource<double>& X, Metric metric) {
  constexpr double true_enough = 0.95;  // of the neighbours: hardly any groups overlap then
  const Threads threads;
  double unit = 1;
  const auto objects = make_objects(X, {metric, true, threads});
  const auto resident = objects->subset(all_indices(X.rows()));
  const Eigen::MatrixXd squares = relative_squares(square_matrix(*resident, threads), unit);
  ObjectMap linear = linear_map(*resident, unit, threads);
  linear.neighbours_kept = neighbours_kept(squares, linear.points);
  if (linear.neighbours_kept < true_enough) {
    Eigen::MatrixXd points = NeighbourEmbedding(squares, threads).unfold(linear.points);
    const double kept = neighbours_kept(squares, points);
    if (kept > linear.neighbours_kept)
      return {std::move(points), false, linear.variance_shares, kept};
  }
  linear.points *= unit;
  return linear;
}

}  // namespace detail

/// Places objects in the plane: by principal coordinates if those keep neighbours together, and
/// otherwise by t-SNE. X is what EVCLUS takes under `metric`, and may have missing values. Time and
/// memory grow as n², so give it a sample of a few thousand at most. Throws std::invalid_argument
/// for an input that a fit would refuse.
ObjectMap map_objects(const MatrixInput auto& X, Metric metric = Metric::euclidean) {
  return detail::with_source<double>(
      X, [&](const MatrixSource<double>& source) { return detail::draw_map(source, metric); });
}

}  // namespace soft_clustering
