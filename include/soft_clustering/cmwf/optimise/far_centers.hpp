// The centres beyond a row's rivals, as one. Where a membership falls as distance^(-q), they take
// together what a single centre takes at the distance (Σ_j d_j^(-q))^(-1/q).
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "soft_clustering/cmwf/passes/rivals.hpp"

namespace soft_clustering::detail {

/// Beyond any distance between FloatRows.
inline constexpr float out_of_reach = 0x1p120F;

/// That q, which for u^m is 1 / (m - 1). Nothing if a far centre gets no membership.
template <class T>
std::optional<float> tail_exponent(const MembershipStep<T>& step) {
  constexpr T distant = 4;  // times as far as the nearest centre
  constexpr Index height = panel_rows<T>;
  const Panels<T> values(height, 2), scratch(2 * height, 2), row_weights(height, 1);
  values.fill(distant);
  std::fill_n(values.data(), height, T(1));
  row_weights.fill(1);
  step({values.span(), row_weights.data(), scratch.data(), true});
  const double ratio = values.span()(0, 1) / values.span()(0, 0);
  if (ratio <= 0) return std::nullopt;
  return static_cast<float>(-std::log(ratio) / std::log(distant));
}

/// For each row of distances, that of the single centre. `least` has a bound below them, and is
/// overwritten with the result.
struct JointDistance {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<float> distances, float q, float* least) {
    using V = simd::Pack<float, Bytes>;
    constexpr float tiny = 0x1p-100F;
    constexpr float most_octaves = 20;  // keeps the result within the range of float
    for (Index row = 0; row < distances.count * panel_rows<float>; row += V::size) {
      const V unit = max(V::load(least + row), tiny);
      const float* from = &distances(row, 0);
      V total = tiny;
      for (Index j = 0; j < distances.cols; ++j, from += panel_rows<float>) {
        total = total + exp2(log2_of_ratio(max(V::load(from), unit), unit) * -q);
      }
      (unit * exp2(min(log2(total) * (-1 / q), most_octaves))).store(least + row);
    }
  }
};

/// `distances` has a row for each of `rows` and a column for each cluster, and is overwritten.
inline std::vector<float> far_distances(std::span<const Rivals> rows, PanelSpan<float> distances,
                                        float q) {
  std::vector<float> least(distances.count * panel_rows<float>);
  for (Index i = 0; i < std::ssize(rows); ++i) {
    least[i] = rows[i].distances[rows[i].farthest()];
    for (const int j : rows[i].clusters) distances(i, j) = out_of_reach;
  }
  simd::dispatch<JointDistance>(distances, q, least.data());
  return least;
}

}  // namespace soft_clustering::detail
