// The weights that a fit may try, from the given one towards its crisp limit.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "soft_clustering/cmwf/weights/membership_step.hpp"

namespace soft_clustering::detail {

/// The ladder as a fit sees it, whatever the type of its weights.
template <class T>
struct WeightLadder {
  Index size;
  Index n_safe;  // the first rungs, which need no trial on noise
  std::function<MembershipStep<T>(Index rung)> step;
};

/// With all K centres at the mean, a nudge to one comes back multiplied by 2λ times this, where λ
/// is the largest eigenvalue of the mean of v vᵀ over the unit vectors v from the mean to the rows.
/// It is g′² / (g g″) at 1/K, which for u^m is m / (m - 1) (Yu, Cheng and Huang 2004).
template <WeightFunction W>
double gain_at_the_mean(const W& weight, Index k) {
  constexpr double relative_step = 1e-4;
  const double u = 1 / static_cast<double>(k);
  const double h = relative_step * u;
  const double slope = weight.derivative(u);
  const double curvature = (weight.derivative(u + h) - weight.derivative(u - h)) / (2 * h);
  return slope / weight.value(u) * slope / curvature;
}

/// That λ for n rows of round noise in d columns: the upper edge of the Marchenko-Pastur law.
inline double eigenvalue_of_noise(Index n, Index d) {
  const double root = 1 / std::sqrt(static_cast<double>(d)) + 1 / std::sqrt(static_cast<double>(n));
  return root * root;
}

/// `first`, then each crisper weight of its family.
template <WeightFunction W>
std::vector<W> crisper_weights(const W& first) {
  std::vector<W> ladder{first};
  if constexpr (HasCrispLimit<W>) {
    constexpr std::size_t most_rungs = 32;  // in case a user's crisper() never ends
    while (ladder.size() < most_rungs) {
      const std::optional<W> next = ladder.back().crisper();
      if (!next) break;
      ladder.push_back(*next);
    }
  }
  return ladder;
}

/// The first weight, and those after it under which n x d round noise pulls all K centres onto its
/// mean.
template <WeightFunction W>
Index count_safe_rungs(const std::vector<W>& ladder, Index n, Index d, Index k) {
  constexpr double firm = 0.5;  // nearer to 1, the mean is stable but no longer the only optimum
  const auto pulls_noise_together = [&](const W& weight) {
    return k > 1 && 2 * eigenvalue_of_noise(n, d) * gain_at_the_mean(weight, k) < firm;
  };
  return std::find_if_not(ladder.begin() + 1, ladder.end(), pulls_noise_together) - ladder.begin();
}

/// Where an adaptive weight starts if clusters learn their shapes: under the customary parameters
/// they stretch over one another. For G1 this takes m from 2 to 1.17.
template <WeightFunction W>
W crisp_enough_for_shapes(const W& weight, int steps = 5) {
  if constexpr (HasCrispLimit<W>) {
    const std::optional<W> next = steps > 0 ? weight.crisper() : std::nullopt;
    if (next) return crisp_enough_for_shapes(*next, steps - 1);
  }
  return weight;
}

/// A row that K centres share evenly adds g(1/K) d to the sums. If that underflows, the objective
/// reads 0 and the centres stop anywhere.
template <class T, WeightFunction W>
void require_weight_in_range(const W& weight, Index k) {
  constexpr double room_for_distances = 0x1p40;  // rows may spread as little as 2⁻¹⁶
  if (k == 1) return;
  const double even_share = weight.value(1 / static_cast<double>(k));
  if (even_share >= std::numeric_limits<T>::min() * room_for_distances) return;
  refuse("the weight is too steep for ", k, " clusters: g(1/", k, ") is ", even_share,
         ", which is too small for ", sizeof(T) == 8 ? "double" : "float; use double");
}

}  // namespace soft_clustering::detail
