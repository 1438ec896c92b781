// The weighting functions g1 to g7 of Saha and Das, Information Sciences 408, 129-145, 2017.
// `solve` is the optional closed form of the membership step; the others find its root.
#pragma once

#include <cmath>
#include <optional>

#include "soft_clustering/cmwf/closed_forms.hpp"
#include "soft_clustering/core/errors.hpp"

namespace soft_clustering::weights {

/// u^m, classical fuzzy c-means. Crisp as m → 1.
class G1 final {
 public:
  G1() = default;
  explicit G1(double m) : m_(m) { detail::require_above("G1's m", m_, 1); }

  double m() const { return m_; }
  double value(double u) const { return std::pow(u, m_); }
  double derivative(double u) const { return m_ * std::pow(u, m_ - 1); }

  std::optional<G1> crisper() const {
    return m_ < 1.001 ? std::nullopt : std::optional(G1(1 + 0.7 * (m_ - 1)));
  }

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
  G3() = default;
  explicit G3(double m) : m_(m) { detail::require_above("G3's m", m_, 1); }

  double m() const { return m_; }
  double value(double u) const { return std::expm1(std::pow(u, m_)) / std::expm1(1.0); }
  double derivative(double u) const {
    const double power = std::pow(u, m_ - 1);
    return m_ * power * std::exp(power * u) / std::expm1(1.0);
  }

 private:
  double m_ = 2;
};

/// (e^(u²/2) - 1) / (e^(1/2) - 1).
struct G4 final {
  double value(double u) const { return std::expm1(u * u / 2) / std::expm1(0.5); }
  double derivative(double u) const { return u * std::exp(u * u / 2) / std::expm1(0.5); }
};

/// (e^(-(u-2)²/2) - e^(-2)) / (e^(-1/2) - e^(-2)). Far centres get exactly 0.
struct G5 final {
  double value(double u) const { return std::expm1(u * (2 - u / 2)) / std::expm1(1.5); }
  double derivative(double u) const {
    return (2 - u) * std::exp(u * (2 - u / 2)) / std::expm1(1.5);
  }
};

/// ((1 - β) u² + 2βu) / (1 + β). Far centres get exactly 0. Crisp as β → 1.
class G6 final {
 public:
  G6() = default;
  explicit G6(double beta) : beta_(beta) {
    if (!detail::is_finite(beta_) || beta_ <= 0 || beta_ >= 1) {
      detail::refuse("G6's beta is ", beta, ", but must be greater than 0 and less than 1");
    }
  }

  double beta() const { return beta_; }
  double value(double u) const { return ((1 - beta_) * u + 2 * beta_) * u / (1 + beta_); }
  double derivative(double u) const { return 2 * ((1 - beta_) * u + beta_) / (1 + beta_); }

  std::optional<G6> crisper() const {
    return beta_ > 0.999 ? std::nullopt : std::optional(G6(1 - 0.7 * (1 - beta_)));
  }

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
  G7() : G7(2) {}
  explicit G7(double beta) : beta_(beta), exp_minus_beta_(std::exp(-beta)) {
    detail::require_above("G7's beta", beta_, 0);
  }

  double beta() const { return beta_; }
  double value(double u) const { return derivative(u) * -std::expm1(-beta_ * u) / beta_; }
  double derivative(double u) const {
    return beta_ * std::exp(beta_ * (u - 1)) / -std::expm1(-beta_);
  }

  std::optional<G7> crisper() const {
    return beta_ < 0.001 ? std::nullopt : std::optional(G7(0.7 * beta_));
  }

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
  double value(double u) const { return g7_.value(u); }
  double derivative(double u) const { return g7_.derivative(u); }

  template <class V>
  SOFT_CLUSTERING_INLINE void solve(detail::PointLanes<V>& points) const {
    g7_.solve(points);
  }

 private:
  G7 g7_{1};
};

}  // namespace soft_clustering::weights
