#pragma once

#include <Eigen/Cholesky>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "soft_clustering/cmwf/geometry/elliptic_kernels.hpp"
#include "soft_clustering/cmwf/geometry/euclidean.hpp"

namespace soft_clustering {
namespace geometry {

/// Gustafson and Kessel (1979): d_ij = det(F_j)^(1/d) (x_i - z_j)ᵀ F_j⁻¹ (x_i - z_j), where F_j is
/// cluster j's covariance under the weights g(u_ij). Clusters are ellipsoids of equal volume.
/// Constant columns are left out, and a missing cell is refused.
///
/// A shape holds two d x d matrices: the lower triangular W with d_ij = ‖W (x_i - z_j)‖², then F.
class Elliptic : public MeanCenters {
 public:
  /// With the default ridge.
  Elliptic() = default;

  /// `ridge` keeps F_j regular. A cluster that holds 1/K of the weight has the share `ridge` d of
  /// each column's variance within clusters added to its own, and a smaller cluster more.
  /// @throws std::invalid_argument if it is negative or not finite.
  explicit Elliptic(double ridge) : ridge_(ridge) {
    detail::require_at_least("Elliptic's ridge", ridge_, 0);
  }

  /// As given to the constructor.
  double ridge() const { return ridge_; }

  /// It learns shapes.
  Traits traits() const { return {.learns_shapes = true}; }

  /// W and F.
  Index shape_size(Index d) const { return 2 * d * d; }

  /// Fills Block::values with the distances, which are Euclidean until the first update.
  template <class T>
  void measure(const Prototypes<T>& prototypes, const Block<T>& block) const {
    if (prototypes.shapes.size() == 0) return Euclidean().measure(prototypes, block);
    T* offsets = scratch(block).data;
    for (Index j = 0; j < block.values.cols; ++j) {
      detail::simd::dispatch<detail::WhitenedDistance<T>>(block.x, center(prototypes, j),
                                                          &prototypes.shapes(0, j), offsets,
                                                          block.values.columns(j, 1), block.lone);
    }
  }

  /// Those of the means, then for each cluster the d x d scatter about its present centre.
  Index n_sums(Index k, Index d, bool /*masked*/) const { return k * (d + 1 + d * d); }

  /// Of each scatter, only the lower triangle is summed.
  template <class T>
  void add_sums(const Prototypes<T>& prototypes, const Block<T>& block,
                std::span<double> sums) const {
    constexpr Index strip = 4;  // the height of the kernel's tile
    const Index k = block.values.cols;
    const Index d = block.x.cols;
    MeanCenters::add_sums(prototypes, block, sums);
    const detail::PanelSpan<T> offsets = scratch(block);
    for (Index j = 0; j < k; ++j) {
      detail::simd::dispatch<detail::WeightedOffsets<T>>(block.x, center(prototypes, j),
                                                         block.values.columns(j, 1), offsets);
      for (Index a = 0; a < d; a += strip) {
        const Index end = std::min(a + strip, d);
        detail::simd::add_inner_products<T>(offsets.columns(d + a, end - a),
                                            offsets.columns(0, end),
                                            &sums[k * (d + 1) + j * d * d + a], d);
      }
    }
  }

  /// The weighted mean and covariance.
  /// @throws std::invalid_argument if the covariance is singular, which needs a ridge near 0.
  template <class T>
  bool update(Index j, std::span<const double> sums, const TableSummary& table,
              Prototypes<T>& prototypes) const {
    const Index k = prototypes.centers.rows();
    const Index d = prototypes.centers.cols();
    if (prototypes.shapes.size() == 0) make_round(table, prototypes);
    const double weight = sums[k * d + j];
    if (weight <= 0) return false;

    std::vector<double> shift(d);
    for (Index f = 0; f < d; ++f) shift[f] = sums[k * f + j] / weight - prototypes.centers(j, f);
    MeanCenters::update(j, sums.first(k * (d + 1)), table, prototypes);
    const std::vector<Index> varied = varied_columns(table);
    const auto size = std::ssize(varied);
    const double* scatter = &sums[k * (d + 1) + j * d * d];
    // A cluster of next to no weight takes the table's shape, and must not overflow.
    const double ridge = std::min(prior_weight(table, k) / weight, 1 / rounding<T>);
    Square<T> covariance = Square<T>::Zero(size, size);
    for (Index b = 0; b < size; ++b) {
      for (Index a = b; a < size; ++a) {
        covariance(a, b) =
            scatter[varied[b] * d + varied[a]] / weight - shift[varied[a]] * shift[varied[b]];
      }
      covariance(b, b) += ridge * table.variances[varied[b]];
    }
    if (!store_shape(covariance, varied, d, &prototypes.shapes(0, j))) {
      detail::refuse("a cluster's covariance is singular: it has too few rows, or its columns ",
                     "depend on each other; raise Elliptic's ridge, which is ", ridge_);
    }
    return true;
  }

  /// The term whose minimum adds the ridge: a multiple of Σ_j Σ_f variance_f (W_jᵀ W_j)_ff.
  template <class T>
  double penalty(const Prototypes<T>& prototypes, const TableSummary& table) const {
    const Index k = prototypes.centers.rows();
    const Index d = prototypes.centers.cols();
    if (prototypes.shapes.size() == 0) return prior_weight(table, 1) * table.variances.sum();
    double total = 0;
    for (Index j = 0; j < k; ++j) {
      for (Index f = 0; f < d; ++f) {
        const T* lower = &prototypes.shapes(f * d + f, j);
        total += table.variances[f] * std::transform_reduce(lower, lower + (d - f), lower, 0.0,
                                                            std::plus(), std::multiplies<double>());
      }
    }
    return prior_weight(table, k) * total;
  }

  /// F_j, d x d.
  template <class T>
  Matrix<T> covariance(const Matrix<T>& shapes, Index j, Index d) const {
    return Eigen::Map<const Matrix<T>>(&shapes(d * d, j), d, d);
  }

 private:
  /// Doubles, under a name that depends on T, so that only those who fit ellipses compile LLT.
  template <class T>
  using Square = Matrix<std::common_type_t<T, double>>;

  template <class T>
  static constexpr double rounding = std::numeric_limits<T>::epsilon();

  double prior_weight(const TableSummary& table, Index k) const {
    return ridge_ * static_cast<double>(table.n_varied()) * table.weight / static_cast<double>(k);
  }

  template <class T>
  static detail::CenterView<T> center(const Prototypes<T>& prototypes, Index j) {
    return {&prototypes.centers(j, 0), prototypes.centers.rows()};
  }

  /// rows x 2d.
  template <class T>
  static detail::PanelSpan<T> scratch(const Block<T>& block) {
    const Index cols = 2 * block.x.cols;
    if (block.scratch->size() < block.rows * cols) {
      *block.scratch = detail::Panels<T>(block.rows, cols);
    }
    return {block.scratch->data(), block.x.count, cols, cols * detail::panel_rows<T>};
  }

  static std::vector<Index> varied_columns(const TableSummary& table) {
    std::vector<Index> varied;
    for (Index f = 0; f < table.variances.size(); ++f) {
      if (table.variances[f] > 0) varied.push_back(f);
    }
    return varied;
  }

  template <class T>
  void make_round(const TableSummary& table, Prototypes<T>& prototypes) const {
    const Index d = prototypes.centers.cols();
    prototypes.shapes.setZero(shape_size(d), prototypes.centers.rows());
    for (const Index f : varied_columns(table)) prototypes.shapes.row(f * d + f).setOnes();
  }

  /// From the lower triangle of F over the varied columns. Returns false if it is singular.
  template <class Doubles, class T>
  static bool store_shape(const Doubles& covariance, const std::vector<Index>& varied, Index d,
                          T* shape) {
    const Index size = covariance.rows();
    if (size == 0) return true;
    const Eigen::LLT<Doubles> factor(covariance);
    if (factor.info() != Eigen::Success) return false;
    double log_volume = 0;
    for (Index a = 0; a < size; ++a) {
      const double pivot = factor.matrixLLT()(a, a);
      if (pivot * pivot <= 8 * rounding<T> * covariance(a, a)) return false;
      log_volume += std::log(pivot);
    }
    Doubles whitening = Doubles::Identity(size, size);
    constexpr Index strip = 64;  // columns of the inverse at a time, without the zeros above them
    for (Index first = 0; first < size; first += strip) {
      const Index rest = size - first;
      factor.matrixLLT()
          .bottomRightCorner(rest, rest)
          .template triangularView<Eigen::Lower>()
          .solveInPlace(whitening.block(first, first, rest, std::min(strip, rest)));
    }
    const double radius = std::exp(log_volume / static_cast<double>(size));
    for (Index b = 0; b < size; ++b) {
      for (Index a = b; a < size; ++a) {
        const Index lower = varied[b] * d + varied[a];
        const Index upper = varied[a] * d + varied[b];
        shape[lower] = static_cast<T>(radius * whitening(a, b));
        shape[d * d + lower] = shape[d * d + upper] = static_cast<T>(covariance(a, b));
      }
    }
    return true;
  }

  /// Thin enough for lines and planes, and wide enough that no cluster shrinks onto tied values.
  double ridge_ = 5e-4;
};

}  // namespace geometry

/// The name of geometry::Elliptic.
template <>
inline constexpr std::string_view geometry_name<geometry::Elliptic> = "elliptic";

}  // namespace soft_clustering
