#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <variant>

#include "soft_clustering/cmwf/geometry/cosine.hpp"
#include "soft_clustering/cmwf/geometry/elliptic.hpp"
#include "soft_clustering/cmwf/named_choice.hpp"

namespace soft_clustering {

/// One of the library's geometries, chosen at run time. It is itself a geometry, with the same
/// results as the one that it holds.
class AnyGeometry {
  using Choice = std::variant<geometry::Euclidean, geometry::Cosine, geometry::Correlation,
                              geometry::Elliptic>;

 public:
  /// What `named` accepts.
  static constexpr auto names = []<class... G>(std::type_identity<std::variant<G...>>) {
    return std::array{geometry_name<G>...};
  }(std::type_identity<Choice>());

  /// Euclidean.
  AnyGeometry() = default;

  /// Holds a copy of one of the four.
  template <detail::AlternativeOf<Choice> Geometry>
  explicit AnyGeometry(Geometry geometry) : choice_(geometry) {}

  /// @throws std::invalid_argument if `name` is not among `names`.
  static AnyGeometry named(std::string_view name) {
    AnyGeometry any;
    any.choice_ = detail::alternative_named<Choice>("geometry", names, name);
    return any;
  }

  /// One of `names`.
  std::string_view name() const { return names[choice_.index()]; }

  /// The geometry that it holds, or null if that is no Geometry.
  template <class Geometry>
  const Geometry* get_if() const {
    return std::get_if<Geometry>(&choice_);
  }

  /// See geometry::MeanCenters::traits.
  geometry::Traits traits() const {
    return std::visit([](const auto& held) { return held.traits(); }, choice_);
  }

  /// For the library: the detail::sparse_factor of the geometry that it holds.
  double held_sparse_factor() const {
    return std::visit([]<class G>(const G& /*held*/) { return detail::sparse_factor<G>; }, choice_);
  }

  /// See geometry::MeanCenters::prepare.
  template <class T>
  std::optional<Index> prepare(geometry::Rows<T> rows) const {
    return std::visit([&](const auto& held) { return held.template prepare<T>(rows); }, choice_);
  }

  /// See geometry::MeanCenters::noise_cost.
  double noise_cost(double distance) const {
    return std::visit([&](const auto& held) { return held.noise_cost(distance); }, choice_);
  }

  /// See geometry::MeanCenters::shape_size.
  Index shape_size(Index d) const {
    return std::visit([&](const auto& held) { return held.shape_size(d); }, choice_);
  }

  /// Fills geometry::Block::values with the distances.
  template <class T>
  void measure(const geometry::Prototypes<T>& prototypes, const geometry::Block<T>& block) const {
    std::visit([&](const auto& held) { held.measure(prototypes, block); }, choice_);
  }

  /// See geometry::MeanCenters::n_sums.
  Index n_sums(Index k, Index d, bool masked) const {
    return std::visit([&](const auto& held) { return held.n_sums(k, d, masked); }, choice_);
  }

  /// See geometry::MeanCenters::add_sums.
  template <class T>
  void add_sums(const geometry::Prototypes<T>& prototypes, const geometry::Block<T>& block,
                std::span<double> sums) const {
    std::visit([&](const auto& held) { held.add_sums(prototypes, block, sums); }, choice_);
  }

  /// See geometry::MeanCenters::update.
  template <class T>
  bool update(Index j, std::span<const double> sums, const geometry::TableSummary& table,
              geometry::Prototypes<T>& prototypes) const {
    return std::visit([&](const auto& held) { return held.update(j, sums, table, prototypes); },
                      choice_);
  }

  /// See geometry::MeanCenters::penalty.
  template <class T>
  double penalty(const geometry::Prototypes<T>& prototypes,
                 const geometry::TableSummary& table) const {
    return std::visit([&](const auto& held) { return held.penalty(prototypes, table); }, choice_);
  }

  /// See geometry::Elliptic::covariance. Only that geometry has shapes.
  template <class T>
  Matrix<T> covariance(const Matrix<T>& shapes, Index j, Index d) const {
    return std::get<geometry::Elliptic>(choice_).covariance(shapes, j, d);
  }

 private:
  Choice choice_;
};

}  // namespace soft_clustering
