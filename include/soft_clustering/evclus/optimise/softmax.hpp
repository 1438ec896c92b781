#pragma once

#include <numbers>

#include "soft_clustering/simd/math.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering::detail {

/// Replaces each row θ by the masses e^θ / Σ e^θ.
struct Softmax {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<double> x) {
    using V = simd::Pack<double, Bytes>;
    constexpr Index height = panel_rows<double>;
    for (Index row = 0; row < x.count * height; row += V::size) {
      double* const first = &x(row, 0);
      double* const end = first + x.cols * height;
      V top = V::load(first);
      for (double* entry = first; entry != end; entry += height) top = max(V::load(entry), top);
      V total = 0;
      for (double* entry = first; entry != end; entry += height) {
        // Never small enough to be slow.
        const V power = exp2(max(V::load(entry) - top, -40) * std::numbers::log2e);
        power.store(entry);
        total = total + power;
      }
      const V share = V(1) / total;
      for (double* entry = first; entry != end; entry += height)
        (V::load(entry) * share).store(entry);
    }
  }
};

/// Turns ∂J/∂m into ∂J/∂θ_a = m_a (∂J/∂m_a - Σ_b m_b ∂J/∂m_b).
inline void through_softmax(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& by_mass,
                            double* by_parameter) {
  const Index n = masses.rows();
  const double* m = masses.data();
  const double* g = by_mass.data();
  for (Index i = 0; i < n; ++i) {
    double mean = 0;
    for (Index e = i; e < masses.size(); e += n) mean += m[e] * g[e];
    for (Index e = i; e < masses.size(); e += n) by_parameter[e] = m[e] * (g[e] - mean);
  }
}

}  // namespace soft_clustering::detail
