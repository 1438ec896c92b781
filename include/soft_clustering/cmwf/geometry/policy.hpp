// What a geometry must offer, and the types through which it sees a fit.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include "soft_clustering/core/source.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering {

/// How c-means measures a row against a cluster, and moves the cluster to its rows.
namespace geometry {

/// All that a fit knows of its K clusters.
template <class T>
struct Prototypes {
  Matrix<T> centers{};  ///< K x d
  /// Column j is whatever else the geometry keeps of cluster j. It is empty until the first update.
  Matrix<T> shapes{};
};

/// Some rows of the table. Each table in it is read as `table(row, column)`, and has `cols`.
template <class T>
struct Block {
  Index rows;                          ///< rows of weight 0 pad it to whole panels
  detail::PanelSpan<const T> x;        ///< rows x d, with 0 for a missing cell
  detail::PanelSpan<const T> present;  ///< rows x d of 1 or 0 if `masked`, else a column of ones
  bool masked;                         ///< whether cells may be missing
  /// rows x K. `measure` writes the distances here, and `add_sums` reads the weights w_i g(u_ij).
  detail::PanelSpan<T> values;
  detail::PanelSpan<const T> next;  ///< the following rows if they are in memory, to prefetch
  detail::Panels<T>* scratch;       ///< this thread's, kept from block to block
  bool lone = false;                ///< whether all rows but the first are padding
};

/// What an update may know of the whole table. It is filled only if the geometry learns shapes.
struct TableSummary {
  /// d: within the clusters that a run starts from. Exactly 0 only for a constant column.
  Eigen::VectorXd variances{};
  double weight = 0;  ///< of all rows

  /// How many columns are not constant.
  Index n_varied() const {
    return variances.size() -
           std::count(variances.data(), variances.data() + variances.size(), 0.0);
  }
};

/// What the fit has to know of a geometry.
struct Traits {
  /// Whether `measure` and `add_sums` heed Block::present. Otherwise a missing cell is refused.
  bool takes_missing_cells = false;

  /// If false, the fit shifts and scales the rows, so a distance must ignore a shift and grow as
  /// the square of a scale. If true, the rows are just as `prepare` leaves them.
  bool own_coordinates = false;

  /// Whether `update` fills Prototypes::shapes. The fit then starts from round clusters.
  bool learns_shapes = false;

  /// Whether a distance is a multiple of ‖x - z‖² between prepared rows. The search is then
  /// quicker, and so is a run with many clusters.
  bool is_euclidean = false;

  /// Ends the message for a row that `prepare` rejects.
  const char* rejection = "does not suit this geometry";
};

/// Whole rows, in any layout of columns.
template <class T>
using Rows = typename MatrixSource<T>::Block;

}  // namespace geometry

/// A geometry of c-means in the scalar type T. geometry::MeanCenters has every member but
/// `measure`, and says what each does. All are called from several threads at once.
template <class G, class T = double>
concept GeometryPolicy =
    std::copy_constructible<G> &&
    requires(const G& policy, geometry::Prototypes<T>& prototypes, const geometry::Block<T>& block,
             geometry::Rows<T> rows, std::span<double> sums, const geometry::TableSummary& table) {
      policy.measure(prototypes, block);
      { policy.traits() } -> std::same_as<geometry::Traits>;
      { policy.template prepare<T>(rows) } -> std::same_as<std::optional<Index>>;
      { policy.noise_cost(1.0) } -> std::convertible_to<double>;
      { policy.n_sums(Index(), Index(), false) } -> std::convertible_to<Index>;
      policy.add_sums(prototypes, block, sums);
      { policy.update(Index(), sums, table, prototypes) } -> std::same_as<bool>;
      { policy.penalty(prototypes, table) } -> std::convertible_to<double>;
      { policy.shape_size(Index()) } -> std::convertible_to<Index>;
    };

/// The name under which a geometry is chosen and saved. Specialise it to save one of your own.
template <class Geometry>
inline constexpr std::string_view geometry_name{};

namespace detail {

/// A geometry takes sparse rows if its distance is this multiple of ‖x - z‖², its sums are those of
/// MeanCenters, and its `prepare` needs only a row's entries. This is no trait, because a geometry
/// that derives from one of those may measure otherwise.
template <class Geometry>
inline constexpr double sparse_factor = 0;

}  // namespace detail
}  // namespace soft_clustering
