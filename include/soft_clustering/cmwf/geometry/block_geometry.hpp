#pragma once

#include <cassert>
#include <memory>
#include <utility>

#include "soft_clustering/cmwf/geometry/policy.hpp"

namespace soft_clustering::detail {

using geometry::Prototypes;
using geometry::TableSummary;

/// A geometry behind one call for each block, so that the loops are compiled once for all.
template <class T>
class BlockGeometry {
 public:
  using Block = geometry::Block<T>;

  virtual ~BlockGeometry() = default;

  virtual geometry::Traits traits() const = 0;
  virtual double sparse_factor() const = 0;
  virtual std::optional<Index> prepare(geometry::Rows<T> rows) const = 0;
  virtual double noise_cost(double distance) const = 0;
  virtual void measure(const Prototypes<T>& prototypes, const Block& block) const = 0;
  virtual Index n_sums(Index k, Index d, bool masked) const = 0;
  virtual void add_sums(const Prototypes<T>& prototypes, const Block& block,
                        std::span<double> sums) const = 0;
  virtual bool update(Index j, std::span<const double> sums, const TableSummary& table,
                      Prototypes<T>& prototypes) const = 0;
  virtual double penalty(const Prototypes<T>& prototypes, const TableSummary& table) const = 0;

  /// Puts centres that were not made by `update` where the geometry allows them, such as on the
  /// sphere. Returns the first that has no such place.
  std::optional<Index> project(Matrix<T>& centers) const {
    if (!traits().own_coordinates) return std::nullopt;
    return prepare(as_block(centers.data(), centers.rows(), centers.cols(), centers.rows()));
  }

  /// n x K, for a few whole rows.
  Eigen::MatrixXd distances(const Eigen::MatrixXd& rows, const Prototypes<T>& prototypes) const {
    assert(rows.cols() == prototypes.centers.cols());
    Eigen::MatrixXd all(rows.rows(), prototypes.centers.rows());
    const Panels<T> x(rows), values(all.rows(), all.cols());
    Panels<T> scratch;
    const Index padded = x.span().count * panel_rows<T>;
    measure(prototypes, {padded, x.span(), {}, false, values.span(), {}, &scratch});
    values.span().copy_to(all.data(), all.rows(), all.rows());
    return all;
  }

  /// K x K: entry (a, b) is the distance of centre a, taken as a row, from cluster b.
  Eigen::MatrixXd between(const Prototypes<T>& prototypes) const {
    return distances(converted<double>(prototypes.centers), prototypes);
  }
};

template <class T, class Geometry>
class BlockGeometryOf final : public BlockGeometry<T> {
 public:
  using Block = geometry::Block<T>;

  explicit BlockGeometryOf(Geometry policy) : policy_(std::move(policy)) {}

  geometry::Traits traits() const override { return policy_.traits(); }
  double sparse_factor() const override {
    if constexpr (requires { policy_.held_sparse_factor(); }) return policy_.held_sparse_factor();
    return detail::sparse_factor<Geometry>;
  }
  std::optional<Index> prepare(geometry::Rows<T> rows) const override {
    return policy_.template prepare<T>(rows);
  }
  double noise_cost(double distance) const override { return policy_.noise_cost(distance); }
  void measure(const Prototypes<T>& prototypes, const Block& block) const override {
    policy_.measure(prototypes, block);
  }
  Index n_sums(Index k, Index d, bool masked) const override {
    return policy_.n_sums(k, d, masked);
  }
  void add_sums(const Prototypes<T>& prototypes, const Block& block,
                std::span<double> sums) const override {
    policy_.add_sums(prototypes, block, sums);
  }
  bool update(Index j, std::span<const double> sums, const TableSummary& table,
              Prototypes<T>& prototypes) const override {
    return policy_.update(j, sums, table, prototypes);
  }
  double penalty(const Prototypes<T>& prototypes, const TableSummary& table) const override {
    return policy_.penalty(prototypes, table);
  }

 private:
  Geometry policy_;
};

template <class T>
using SharedGeometry = std::shared_ptr<const BlockGeometry<T>>;

template <class T, class Geometry>
SharedGeometry<T> share_geometry(const Geometry& policy) {
  return std::make_shared<const BlockGeometryOf<T, Geometry>>(policy);
}

/// The given clusters, in that order.
template <class T>
Prototypes<T> take_clusters(const Prototypes<T>& all, const std::vector<Index>& clusters) {
  Prototypes<T> taken{take_rows(all.centers, clusters)};
  const Index size = all.shapes.rows();
  if (size > 0) taken.shapes.resize(size, std::ssize(clusters));
  for (Index j = 0; j < taken.shapes.cols(); ++j) {
    std::copy_n(&all.shapes(0, clusters[j]), size, &taken.shapes(0, j));
  }
  return taken;
}

}  // namespace soft_clustering::detail
