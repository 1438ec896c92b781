// A c-means model in JSON.
#pragma once

#include <optional>
#include <string>

#include "soft_clustering/cmwf/any_model.hpp"
#include "soft_clustering/json/values.hpp"

namespace soft_clustering::detail {

/// How a weight of a known type is named, written and read.
template <class WeightFn>
struct WeightFormat {
  static_assert(!weight_name<WeightFn>.empty(), "specialise weight_name to save this weight");

  static std::string_view name(const WeightFn& /*weight*/) { return weight_name<WeightFn>; }
  static bool accepts(std::string_view name) { return name == weight_name<WeightFn>; }

  static void write([[maybe_unused]] const WeightFn& weight, [[maybe_unused]] Json& out) {
    if constexpr (HasM<WeightFn>) out["m"] = weight.m();
    if constexpr (HasBeta<WeightFn>) out["beta"] = weight.beta();
  }

  static WeightFn read([[maybe_unused]] const Json& in, std::string_view /*name*/) {
    if constexpr (HasM<WeightFn> || HasBeta<WeightFn>) {
      return WeightFn(in.at(HasM<WeightFn> ? "m" : "beta").template get<double>());
    } else {
      return WeightFn{};
    }
  }
};

template <>
struct WeightFormat<AnyWeight> {
  static std::string_view name(const AnyWeight& weight) {
    if (weight.is_custom()) refuse("a model with a custom weight cannot be saved");
    return weight.name();
  }

  static bool accepts(std::string_view /*name*/) { return true; }  // `read` lists the known ones

  static void write(const AnyWeight& weight, Json& out) {
    if (const auto m = weight.m()) out["m"] = *m;
    if (const auto beta = weight.beta()) out["beta"] = *beta;
  }

  static AnyWeight read(const Json& in, std::string_view name) {
    const AnyWeight family = AnyWeight::named(name);
    const auto parameter = [&](const std::optional<double>& usual, const char* key) {
      return usual ? std::optional(in.at(key).get<double>()) : std::nullopt;
    };
    return AnyWeight::named(name, parameter(family.m(), "m"), parameter(family.beta(), "beta"));
  }
};

/// The same for a geometry.
template <class Geometry>
struct GeometryFormat {
  static_assert(!geometry_name<Geometry>.empty(), "specialise geometry_name to save this geometry");
  static constexpr bool has_ridge = std::is_same_v<Geometry, geometry::Elliptic>;

  static std::string_view name(const Geometry& /*policy*/) { return geometry_name<Geometry>; }
  static bool accepts(std::string_view name) { return name == geometry_name<Geometry>; }

  static void write([[maybe_unused]] const Geometry& policy, [[maybe_unused]] Json& out) {
    if constexpr (has_ridge) out["ridge"] = policy.ridge();
  }

  static Geometry read([[maybe_unused]] const Json& in, std::string_view /*name*/) {
    if constexpr (has_ridge) {
      return Geometry(in.at("ridge").template get<double>());
    } else {
      return Geometry{};
    }
  }
};

template <>
struct GeometryFormat<AnyGeometry> {
  using OfElliptic = GeometryFormat<geometry::Elliptic>;

  static std::string_view name(const AnyGeometry& any) { return any.name(); }
  static bool accepts(std::string_view /*name*/) { return true; }

  static void write(const AnyGeometry& any, Json& out) {
    if (const auto* elliptic = any.get_if<geometry::Elliptic>()) OfElliptic::write(*elliptic, out);
  }

  static AnyGeometry read(const Json& in, std::string_view name) {
    return OfElliptic::accepts(name) ? AnyGeometry(OfElliptic::read(in, name))
                                     : AnyGeometry::named(name);
  }
};

template <class WeightFn, class Scalar, class Geometry>
struct ModelFormat<CMWFModel<WeightFn, Scalar, Geometry>> {
  using Model = CMWFModel<WeightFn, Scalar, Geometry>;
  using OfWeight = WeightFormat<WeightFn>;
  using OfGeometry = GeometryFormat<Geometry>;

  /// What the type alone says.
  static Json kind() {
    const auto or_any = [](std::string_view name) { return name.empty() ? "any" : name; };
    return kind_of(or_any(weight_name<WeightFn>), or_any(geometry_name<Geometry>));
  }

  static Json kind(const Model& model) {
    return kind_of(OfWeight::name(model.weight), OfGeometry::name(model.geometry));
  }

  /// A model of floats can be read as one of doubles too.
  static bool holds(const Json& kind) {
    const auto [weight, geometry] = names_in(kind);
    const bool fits_scalar =
        kind == kind_of(weight, geometry) || kind == kind_of(weight, geometry, scalar_name<float>);
    return fits_scalar && OfWeight::accepts(weight) && OfGeometry::accepts(geometry);
  }

  static Index n_columns(const Model& model) { return model.centers.cols(); }

  static Json write(const Model& model) {
    Json out{{"centers", rows_to_json(model.centers)},
             {"origin", values_to_json(model.frame.origin)},
             {"unit", model.frame.unit},
             {"allow_missing", model.allow_missing},
             {"has_noise_cluster", model.noise_distance.has_value()}};
    if (model.noise_distance) out["noise_distance"] = *model.noise_distance;
    if (model.geometry.traits().learns_shapes) {
      out["shapes"] = rows_to_json<Scalar>(model.shapes.transpose());
    }
    out["sparse"] = model.frame.sparse;
    out["radii"] = model.spread.radii;
    out["tolerance"] = model.spread.tolerance;
    OfWeight::write(model.weight, out);
    OfGeometry::write(model.geometry, out);
    return out;
  }

  static Model read(const Json& in, const Json& of_kind = kind()) {
    const auto [weight, geometry] = names_in(of_kind);
    Model model{.weight = OfWeight::read(in, weight), .geometry = OfGeometry::read(in, geometry)};
    model.centers = matrix_from_json<Scalar>(in.at("centers"));
    model.frame.origin = vector_from_json<Scalar>(in.at("origin"));
    in.at("unit").get_to(model.frame.unit);
    in.at("sparse").get_to(model.frame.sparse);
    in.at("allow_missing").get_to(model.allow_missing);
    if (in.at("has_noise_cluster").get<bool>()) {
      model.noise_distance = in.at("noise_distance").get<double>();
      require_above("noise_distance", *model.noise_distance, 0);
    }
    if (model.geometry.traits().learns_shapes) {
      model.shapes = matrix_from_json<Scalar>(in.at("shapes")).transpose();
    }
    in.at("radii").get_to(model.spread.radii);
    in.at("tolerance").get_to(model.spread.tolerance);
    check_radii(model.spread, model.centers.rows());
    require_not_empty(model.centers.rows(), model.centers.cols());
    require_finite("centers", model.centers);
    require_finite("origin", model.frame.origin);
    model.check_shapes();
    return model;
  }

 private:
  static Json kind_of(std::string_view weight, std::string_view geometry,
                      std::string_view scalar = scalar_name<Scalar>) {
    return {{"method", "fcm"}, {"weight", weight}, {"geometry", geometry}, {"scalar", scalar}};
  }

  /// Those of the weight and the geometry.
  static std::pair<std::string, std::string> names_in(const Json& kind) {
    const auto text = [&](const char* key) {
      const auto found = kind.find(key);
      return found != kind.end() && found->is_string() ? found->get<std::string>() : std::string();
    };
    return {text("weight"), text("geometry")};
  }
};

}  // namespace soft_clustering::detail
