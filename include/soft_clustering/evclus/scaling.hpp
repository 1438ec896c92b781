#pragma once

#include <algorithm>
#include <cmath>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/simd/math.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering {

/// How a dissimilarity d becomes the conflict δ in [0, 1] that the masses should show.
class Scaling {
 public:
  enum class Kind { automatic, max, gaussian };

  /// Tries max() and several gaussian(), and keeps the one that gives the tightest clusters.
  static Scaling automatic() { return {Kind::automatic, 0}; }

  /// δ = d / max d.
  static Scaling max() { return {Kind::max, 0}; }

  /// δ = 1 - 0.05^((d / d0)²): objects d0 apart are almost surely in different clusters.
  static Scaling gaussian(double d0) {
    detail::require_above("d0", d0, 0);
    return {Kind::gaussian, d0};
  }

  Kind kind() const { return kind_; }
  double d0() const { return d0_; }  ///< 0 unless gaussian

  bool operator==(const Scaling&) const = default;

 private:
  Scaling(Kind kind, double d0) : kind_(kind), d0_(d0) {}

  Kind kind_;
  double d0_;
};

namespace detail {

/// A scaling with nothing left to choose.
struct Scale {
  Scale(const Scaling& scaling, double largest)
      : gaussian(scaling.kind() == Scaling::Kind::gaussian),
        per_length(1 / std::max(gaussian ? scaling.d0() : largest, shortest)) {
    if (largest > 0 && largest < 1e4 * shortest)
      refuse("the dissimilarities are too small for double: the largest is ", largest,
             "; rescale them");
  }

  static constexpr double shortest = 1e-307;  // whose inverse is still finite

  /// δ for `cols` columns of a panel of dissimilarities, into columns `stride` apart. An unknown
  /// dissimilarity must have been replaced. In double it can work in place.
  template <class T>
  void apply(const double* d, Index cols, T* delta, Index stride = panel_rows<double>) const {
    simd::dispatch<Scale>(*this, d, cols, delta, stride);
  }

  template <int Bytes, class T>
  SOFT_CLUSTERING_INLINE static void run(Scale scale, const double* d, Index cols, T* delta,
                                         Index stride) {
    using V = simd::Pack<T, Bytes>;
    constexpr auto log2_of_five_percent = static_cast<T>(-4.321928094887362);
    for (Index c = 0; c < cols; ++c) {
      for (Index r = 0; r < panel_rows<double>; r += V::size) {
        const V x = V::load_scaled(d + c * panel_rows<double> + r, scale.per_length);
        const V near = min(x, T(scale.gaussian ? 4 : 1));  // δ is 1 from there on
        const V result = scale.gaussian ? V(1) - exp2(near * near * log2_of_five_percent) : near;
        result.store(delta + c * stride + r);
      }
    }
  }

  bool gaussian;
  double per_length;
};

}  // namespace detail
}  // namespace soft_clustering
