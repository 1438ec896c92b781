#pragma once

#include "soft_clustering/cmwf/geometry/policy.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::geometry {

/// A geometry without its distance: each centre is the weighted mean of the rows. Derive from it,
/// add `template <class T> void measure(const Prototypes<T>&, const Block<T>&) const`, which fills
/// Block::values with distances of at least 0, and declare again whatever else differs.
struct MeanCenters {
  /// What the fit has to know.
  Traits traits() const { return {}; }

  /// Changes rows, and centres, before they are used. Returns the first that it cannot use, if any.
  /// Called only if Traits::own_coordinates.
  template <class T>
  std::optional<Index> prepare(Rows<T> /*rows*/) const {
    return std::nullopt;
  }

  /// What `measure` gives at the distance CMWFOptions::noise_distance.
  double noise_cost(double distance) const { return distance * distance; }

  /// The rows of Prototypes::shapes, for d columns.
  Index shape_size(Index /*d*/) const { return 0; }

  /// How many sums an update needs: K x d of weight times x, then those of the weights.
  Index n_sums(Index k, Index d, bool masked) const { return k * (d + (masked ? d : 1)); }

  /// Adds a block's part to the sums. The fit adds up those of all threads and ranks.
  template <class T>
  void add_sums(const Prototypes<T>& /*prototypes*/, const Block<T>& block,
                std::span<double> sums) const {
    const Index k = block.values.cols;
    detail::simd::add_inner_products<T>(block.values, block.x, sums.data(), k,
                                        detail::simd::Prefetch(block.next));
    detail::simd::add_inner_products<T>(block.values, block.present, &sums[k * block.x.cols], k);
  }

  /// Moves cluster j to where its part of the objective is least. Returns false, and leaves it, if
  /// no row gave it any weight. If the geometry learns shapes, all clusters after the first may be
  /// moved at once.
  template <class T>
  bool update(Index j, std::span<const double> sums, const TableSummary& /*table*/,
              Prototypes<T>& prototypes) const {
    const Index k = prototypes.centers.rows();
    const Index d = prototypes.centers.cols();
    const bool masked = std::ssize(sums) == n_sums(k, d, true);
    bool moved = false;
    for (Index f = 0; f < d; ++f) {
      const double weight = sums[k * (d + (masked ? f : 0)) + j];
      if (weight <= 0) continue;
      prototypes.centers(j, f) = static_cast<T>(sums[k * f + j] / weight);
      moved = true;
    }
    return moved;
  }

  /// What `update` minimises besides Σ w g(u) d.
  template <class T>
  double penalty(const Prototypes<T>& /*prototypes*/, const TableSummary& /*table*/) const {
    return 0;
  }
};

}  // namespace soft_clustering::geometry
