#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>

#include "soft_clustering/cmwf/named_choice.hpp"
#include "soft_clustering/cmwf/weights.hpp"
#include "soft_clustering/cmwf/weights/membership_step.hpp"

namespace soft_clustering {
namespace detail {

/// A user's weight, whatever its type.
struct CustomWeight {
  std::function<double(double)> value, derivative;
  std::function<std::optional<CustomWeight>()> crisper;

  template <class W>
  static CustomWeight of(const W& weight) {
    return {[weight](double u) { return weight.value(u); },
            [weight](double u) { return weight.derivative(u); },
            [=]() -> std::optional<CustomWeight> {
              if constexpr (HasCrispLimit<W>) {
                if (const auto next = weight.crisper()) return of(*next);
              }
              return std::nullopt;
            }};
  }
};

}  // namespace detail

/// A weight that is chosen at run time: one of G1 to G7, with the same results and speed, or a
/// user's. It is itself a weight.
class AnyWeight {
  template <class... W>
  struct List {
    using Choice = std::variant<W..., detail::CustomWeight>;
    static constexpr std::array names{weight_name<W>...};
  };
  using Known = List<weights::G1, weights::G2, weights::G3, weights::G4, weights::G5, weights::G6,
                     weights::G7>;
  using Choice = Known::Choice;

 public:
  /// What `named` accepts.
  static constexpr auto names = Known::names;

  /// G1 with m = 2.
  AnyWeight() = default;

  /// Holds a copy. Of a user's weight it keeps `value`, `derivative` and any `crisper`.
  template <class W>
    requires(!std::same_as<W, AnyWeight> && WeightFunction<W>)
  explicit AnyWeight(const W& weight) {
    if constexpr (detail::AlternativeOf<W, Choice>) {
      choice_ = weight;
    } else {
      choice_ = detail::CustomWeight::of(weight);
    }
  }

  /// Without `m` or `beta`, a family has its default parameter.
  /// @throws std::invalid_argument if `name` is not among `names`, or the parameter is out of range
  /// or belongs to another family.
  static AnyWeight named(std::string_view name, std::optional<double> m = std::nullopt,
                         std::optional<double> beta = std::nullopt) {
    const auto with_parameter = [&]<class W>(const W& weight) {
      if ((m && !HasM<W>) || (beta && !HasBeta<W>)) {
        detail::refuse("m belongs to the weights g1 and g3, and beta to g6 and g7, but the weight ",
                       "is ", name);
      }
      if constexpr (HasM<W> || HasBeta<W>) {
        if (m || beta) return AnyWeight(W(m ? *m : *beta));
      }
      return AnyWeight(weight);
    };
    return std::visit(with_parameter, detail::alternative_named<Choice>("weight", names, name));
  }

  /// One of `names`, or "custom" for a user's weight.
  std::string_view name() const { return is_custom() ? "custom" : names[choice_.index()]; }

  /// Whether it holds a user's weight.
  bool is_custom() const { return choice_.index() == names.size(); }

  /// The parameter of G1 or G3.
  std::optional<double> m() const {
    const auto read = []<class W>([[maybe_unused]] const W& weight) -> std::optional<double> {
      if constexpr (HasM<W>) return weight.m();
      return std::nullopt;
    };
    return std::visit(read, choice_);
  }

  /// The parameter of G6 or G7.
  std::optional<double> beta() const {
    const auto read = []<class W>([[maybe_unused]] const W& weight) -> std::optional<double> {
      if constexpr (HasBeta<W>) return weight.beta();
      return std::nullopt;
    };
    return std::visit(read, choice_);
  }

  /// g(u).
  double value(double u) const {
    return std::visit([u](const auto& weight) { return weight.value(u); }, choice_);
  }

  /// g′(u).
  double derivative(double u) const {
    return std::visit([u](const auto& weight) { return weight.derivative(u); }, choice_);
  }

  /// One step towards the crisp limit; nothing after the last, or if the family has none.
  std::optional<AnyWeight> crisper() const {
    const auto step = []<class W>([[maybe_unused]] const W& weight) -> std::optional<AnyWeight> {
      if constexpr (HasCrispLimit<W>) {
        if (const auto next = weight.crisper()) return AnyWeight(*next);
      }
      return std::nullopt;
    };
    return std::visit(step, choice_);
  }

  /// For the estimator: the membership step of the weight that it holds.
  template <class T>
  detail::MembershipStep<T> membership_step() const {
    return std::visit([](const auto& weight) { return detail::make_step<T>(weight); }, choice_);
  }

 private:
  Choice choice_;
};

}  // namespace soft_clustering
