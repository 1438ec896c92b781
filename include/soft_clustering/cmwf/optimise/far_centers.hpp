// One stand-in for all centres but a row's nearest few. Where a membership falls as distance^(-q),
// they take together what a single centre takes at the distance (Σ_j d_j^(-q))^(-1/q).
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "soft_clustering/cmwf/weights/membership_step.hpp"
#include "soft_clustering/partition/nearest_centers.hpp"

namespace soft_clustering::detail {

/// Beyond any distance between FloatRows.
inline constexpr float out_of_reach = 0x1p120F;

/// That q, which for u^m is 1 / (m - 1). Nothing if a far centre gets no membership.
template <class T>
std::optional<float> tail_exponent(const MembershipStep<T>& step) {
  constexpr double ratio = 4;
  const auto [nearer, farther] = two_memberships(step, ratio);
  if (farther <= 0) return std::nullopt;
  return static_cast<float>(std::log(nearer / farther) / std::log(ratio));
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
inline std::vector<float> far_distances(std::span<const NearestCenters> rows,
                                        PanelSpan<float> distances, float q) {
  std::vector<float> least(distances.count * panel_rows<float>);
  for (Index i = 0; i < std::ssize(rows); ++i) {
    least[i] = rows[i].distances[rows[i].farthest()];
    for (const int j : rows[i].clusters) distances(i, j) = out_of_reach;
  }
  simd::dispatch<JointDistance>(distances, q, least.data());
  return least;
}

}  // namespace soft_clustering::detail
