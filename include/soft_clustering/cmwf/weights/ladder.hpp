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
  Index n_safe;   // the first rungs, under which noise does not look clustered
  double n_rows;  // of that noise: those of the table, counted by their weights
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

/// The largest gain under which K clusters of n x d round noise do not look distinct.
///
/// The mean attracts all centres while 2λ times the gain is below 1, and the λ of noise is the
/// upper edge of the Marchenko-Pastur law. With few rows for each cluster, a centre also holds the
/// rows that it is the mean of. That is a Potts model, which orders at a coupling of about 1 + log₂
/// K.
///
/// Centres on a sphere cannot shrink to the mean. There a row's log-odds spread by (gain - 1) / √d,
/// and a tenth of the rows look confident once that is about log₂ K / 4.
inline double gain_safe_for_noise(double n, double d, double k, bool on_sphere) {
  const double root = 1 / std::sqrt(d) + 1 / std::sqrt(n);
  const double eigenvalue = root * root + (k / (1 + std::log2(k)) - 1) / n;
  const double gain = 1 / (2 * eigenvalue);
  return on_sphere ? std::min(gain, 1 + std::sqrt(d) * std::log2(k) / 4) : gain;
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

/// The first weight, and those after it whose gain is safe.
template <WeightFunction W>
Index count_safe_rungs(const std::vector<W>& ladder, Index k, double safe_gain) {
  const auto is_safe = [&](const W& weight) {
    return k > 1 && gain_at_the_mean(weight, k) < safe_gain;
  };
  return std::find_if_not(ladder.begin() + 1, ladder.end(), is_safe) - ladder.begin();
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
