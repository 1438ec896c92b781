// A c-means model in JSON.
#pragma once

#include <string_view>

#include "soft_clustering/cmwf/model.hpp"
#include "soft_clustering/json/values.hpp"

namespace soft_clustering {

/// The name under which a weight is saved. Specialise it to save a weight of your own; if that has
/// a member m() or beta(), it is saved too, and given to the constructor on loading.
template <class WeightFn>
inline constexpr std::string_view weight_name{};
template <>
inline constexpr std::string_view weight_name<weights::G1> = "g1";
template <>
inline constexpr std::string_view weight_name<weights::G2> = "g2";
template <>
inline constexpr std::string_view weight_name<weights::G3> = "g3";
template <>
inline constexpr std::string_view weight_name<weights::G4> = "g4";
template <>
inline constexpr std::string_view weight_name<weights::G5> = "g5";
template <>
inline constexpr std::string_view weight_name<weights::G6> = "g6";
template <>
inline constexpr std::string_view weight_name<weights::G7> = "g7";

namespace detail {

template <class WeightFn, class Scalar>
struct ModelFormat<CMWFModel<WeightFn, Scalar>> {
  static_assert(!weight_name<WeightFn>.empty(), "specialise weight_name to save this weight");
  using Model = CMWFModel<WeightFn, Scalar>;

  static Json kind() {
    return {{"method", "fcm"}, {"weight", weight_name<WeightFn>}, {"scalar", scalar_name<Scalar>}};
  }

  static Index n_columns(const Model& model) { return model.centers.cols(); }

  static Json write(const Model& model) {
    Json out{{"centers", rows_to_json(model.centers)},
             {"origin", values_to_json(model.frame.origin)},
             {"unit", model.frame.unit},
             {"allow_missing", model.allow_missing}};
    if (model.noise_distance) out["noise_distance"] = *model.noise_distance;
    if constexpr (HasM<WeightFn>) out["m"] = model.weight.m();
    if constexpr (HasBeta<WeightFn>) out["beta"] = model.weight.beta();
    return out;
  }

  static Model read(const Json& in) {
    Model model{.centers = matrix_from_json<Scalar>(in.at("centers")),
                .frame = {vector_from_json<Scalar>(in.at("origin")), in.at("unit").get<double>()},
                .allow_missing = in.at("allow_missing").get<bool>()};
    if constexpr (HasM<WeightFn> || HasBeta<WeightFn>) {
      model.weight = WeightFn(in.at(HasM<WeightFn> ? "m" : "beta").template get<double>());
    }
    if (in.contains("noise_distance")) {
      model.noise_distance = in.at("noise_distance").get<double>();
      require_above("noise_distance", *model.noise_distance, 0);
    }
    require_not_empty(model.centers.rows(), model.centers.cols());
    require_finite("centers", model.centers);
    require_finite("origin", model.frame.origin);
    return model;
  }
};

}  // namespace detail
}  // namespace soft_clustering
