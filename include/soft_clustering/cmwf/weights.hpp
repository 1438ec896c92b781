// The weighting functions g1 to g7 of Saha and Das, Information Sciences 408, 129-145, 2017.
// `solve` is the optional closed form of the membership step; the others find its root.
#pragma once

#include <cmath>
#include <optional>

#include "soft_clustering/cmwf/weights/closed_forms.hpp"
#include "soft_clustering/cmwf/weights/policy.hpp"

namespace soft_clustering {
namespace detail {

/// Of a parameter's distance from its crisp limit, in one step. Smaller steps cost more trial runs,
/// and larger ones end crisper than they need.
inline constexpr double softness_kept = 0.7;

/// At this distance from the limit, the memberships are 0 or 1 but for near ties.
inline constexpr double nearly_crisp = 0.001;

}  // namespace detail

/// The weighting functions g, which set how soft a partition is.
namespace weights {

/// u^m, classical fuzzy c-means. Crisp as m → 1.
class G1 final {
 public:
  /// m = 2.
  G1() = default;
  /// @throws std::invalid_argument unless m > 1.
  explicit G1(double m) : m_(m) { detail::require_above("G1's m", m_, 1); }

  /// The exponent.
  double m() const { return m_; }
  /// g(u).
  double value(double u) const { return std::pow(u, m_); }
  /// g′(u).
  double derivative(double u) const { return m_ * std::pow(u, m_ - 1); }

  /// One step towards the crisp limit, or nothing after the last.
  std::optional<G1> crisper() const {
    return m_ < 1 + detail::nearly_crisp ? std::nullopt
                                         : std::optional(G1(1 + detail::softness_kept * (m_ - 1)));
  }

  /// The membership step, in closed form.
  template <class V>
  SOFT_CLUSTERING_INLINE void solve(detail::PointLanes<V>& points) const {
    m_ == 2 ? detail::solve_square(points) : detail::solve_power(points, m_);
  }

 private:
  double m_ = 2;
};

/// (e^(u^m) - 1) / (e - 1).
class G3 final {
 public:
  /// m = 2.
  G3() = default;
  /// @throws std::invalid_argument unless m > 1.
  explicit G3(double m) : m_(m) { detail::require_above("G3's m", m_, 1); }

  /// The exponent.
  double m() const { return m_; }
  /// g(u).
  double value(double u) const { return std::expm1(std::pow(u, m_)) / std::expm1(1.0); }
  /// g′(u).
  double derivative(double u) const {
    const double power = std::pow(u, m_ - 1);
    return m_ * power * std::exp(power * u) / std::expm1(1.0);
  }

 private:
  double m_ = 2;
};

/// (e^(u²/2) - 1) / (e^(1/2) - 1).
struct G4 final {
  /// g(u).
  double value(double u) const { return std::expm1(u * u / 2) / std::expm1(0.5); }
  /// g′(u).
  double derivative(double u) const { return u * std::exp(u * u / 2) / std::expm1(0.5); }
};

/// (e^(-(u-2)²/2) - e^(-2)) / (e^(-1/2) - e^(-2)). Far centres get exactly 0.
struct G5 final {
  /// g(u).
  double value(double u) const { return std::expm1(u * (2 - u / 2)) / std::expm1(1.5); }
  /// g′(u).
  double derivative(double u) const {
    return (2 - u) * std::exp(u * (2 - u / 2)) / std::expm1(1.5);
  }
};

/// ((1 - β) u² + 2βu) / (1 + β). Far centres get exactly 0. Crisp as β → 1.
class G6 final {
 public:
  /// β = 0.5.
  G6() = default;
  /// @throws std::invalid_argument unless 0 < beta < 1.
  explicit G6(double beta) : beta_(beta) {
    if (!detail::is_finite(beta_) || beta_ <= 0 || beta_ >= 1) {
      detail::refuse("G6's beta is ", beta, ", but must be greater than 0 and less than 1");
    }
  }

  /// β.
  double beta() const { return beta_; }
  /// g(u).
  double value(double u) const { return ((1 - beta_) * u + 2 * beta_) * u / (1 + beta_); }
  /// g′(u).
  double derivative(double u) const { return 2 * ((1 - beta_) * u + beta_) / (1 + beta_); }

  /// One step towards the crisp limit, or nothing after the last.
  std::optional<G6> crisper() const {
    return beta_ > 1 - detail::nearly_crisp
               ? std::nullopt
               : std::optional(G6(1 - detail::softness_kept * (1 - beta_)));
  }

  /// The membership step, in closed form.
  template <class V>
  SOFT_CLUSTERING_INLINE void solve(detail::PointLanes<V>& points) const {
    detail::solve_quadratic(points, beta_);
  }

 private:
  double beta_ = 0.5;
};

/// (e^(βu) - 1) / (e^β - 1). Far centres get exactly 0. Crisp as β → 0.
class G7 final {
 public:
  /// β = 2.
  G7() : G7(2) {}
  /// @throws std::invalid_argument unless beta > 0.
  explicit G7(double beta) : beta_(beta), exp_minus_beta_(std::exp(-beta)) {
    detail::require_above("G7's beta", beta_, 0);
  }

  /// β.
  double beta() const { return beta_; }
  /// g(u).
  double value(double u) const { return derivative(u) * -std::expm1(-beta_ * u) / beta_; }
  /// g′(u).
  double derivative(double u) const {
    return beta_ * std::exp(beta_ * (u - 1)) / -std::expm1(-beta_);
  }

  /// One step towards the crisp limit, or nothing after the last.
  std::optional<G7> crisper() const {
    return beta_ < detail::nearly_crisp ? std::nullopt
                                        : std::optional(G7(detail::softness_kept * beta_));
  }

  /// The membership step, in closed form.
  template <class V>
  SOFT_CLUSTERING_INLINE void solve(detail::PointLanes<V>& points) const {
    detail::solve_exponential(points, beta_, exp_minus_beta_);
  }

 private:
  double beta_, exp_minus_beta_;
};

/// (e^u - 1) / (e - 1), which is G7 with β fixed at 1.
class G2 final {
 public:
  /// g(u).
  double value(double u) const { return g7_.value(u); }
  /// g′(u).
  double derivative(double u) const { return g7_.derivative(u); }

  /// The membership step, in closed form.
  template <class V>
  SOFT_CLUSTERING_INLINE void solve(detail::PointLanes<V>& points) const {
    g7_.solve(points);
  }

 private:
  G7 g7_{1};
};

}  // namespace weights

/// The name of weights::G1.
template <>
inline constexpr std::string_view weight_name<weights::G1> = "g1";
/// The name of weights::G2.
template <>
inline constexpr std::string_view weight_name<weights::G2> = "g2";
/// The name of weights::G3.
template <>
inline constexpr std::string_view weight_name<weights::G3> = "g3";
/// The name of weights::G4.
template <>
inline constexpr std::string_view weight_name<weights::G4> = "g4";
/// The name of weights::G5.
template <>
inline constexpr std::string_view weight_name<weights::G5> = "g5";
/// The name of weights::G6.
template <>
inline constexpr std::string_view weight_name<weights::G6> = "g6";
/// The name of weights::G7.
template <>
inline constexpr std::string_view weight_name<weights::G7> = "g7";

}  // namespace soft_clustering
