#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/simd/math.hpp"
#include "soft_clustering/simd/panels.hpp"

namespace soft_clustering {

/// How a dissimilarity d becomes the conflict δ in [0, 1] that the masses should show.
class Scaling {
 public:
  /// Which function made it.
  enum class Kind {
    automatic,  ///< left to the fit
    max,        ///< see max()
    gaussian,   ///< see gaussian()
    walks,      ///< see walks()
    ensemble,   ///< see ensemble()
  };

  /// The name of each Kind, in their order.
  static constexpr std::array<std::string_view, 5> names{"automatic", "max", "gaussian", "walks",
                                                         "ensemble"};

  /// ensemble() wherever that suits the input, and otherwise max() or a gaussian().
  static Scaling automatic() { return {Kind::automatic, 0}; }

  /// δ is the weighted share of ten different clusterings that put two objects apart. It finds
  /// clusters of any shape, is ignorant where the clusterings disagree, and needs half of the pairs
  /// to be known.
  static Scaling ensemble() { return {Kind::ensemble, 0}; }

  /// The same for one of the ten alone: the regions that random walks among near neighbours seldom
  /// leave. The masses can fit that δ exactly.
  static Scaling walks() { return {Kind::walks, 0}; }

  /// δ = d / max d.
  static Scaling max() { return {Kind::max, 0}; }

  /// δ = 1 - 0.05^((d / d0)²): objects d0 apart are almost surely in different clusters.
  /// @throws std::invalid_argument unless d0 is finite and above 0.
  static Scaling gaussian(double d0) {
    detail::require_above("d0", d0, 0);
    return {Kind::gaussian, d0};
  }

  /// The same with the default of R's evclust: d0 is the 0.9 quantile of the known dissimilarities,
  /// or of those among 2,000 of the objects.
  static Scaling gaussian() { return {Kind::gaussian, 0}; }

  /// The scaling with one of the `names`. Only a gaussian one reads `d0`.
  /// @throws std::invalid_argument for another name, or as gaussian() does.
  static Scaling named(std::string_view name, std::optional<double> d0 = std::nullopt) {
    const auto place = std::find(names.begin(), names.end(), name) - names.begin();
    if (place == std::ssize(names))
      detail::refuse("the scaling '", name, "' is not automatic, ensemble, walks, max or gaussian");
    const auto kind = static_cast<Kind>(place);
    return kind == Kind::gaussian && d0 ? gaussian(*d0) : Scaling(kind, 0);
  }

  /// Which function made it.
  Kind kind() const { return kind_; }

  /// The kind's entry in `names`.
  std::string_view name() const { return names[static_cast<std::size_t>(kind_)]; }

  /// Whether it is max() or gaussian(), which are the published scalings.
  bool is_formula() const { return kind_ == Kind::max || kind_ == Kind::gaussian; }

  /// 0 unless gaussian, or while it is left to the fit.
  double d0() const { return d0_; }

  /// Whether the kind and d0 are the same.
  bool operator==(const Scaling&) const = default;

 private:
  Scaling(Kind kind, double d0) : kind_(kind), d0_(d0) {}

  Kind kind_;
  double d0_;
};

namespace detail {

inline constexpr double shortest_length = 1e-307;  // whose inverse is still finite

inline void require_usable_range(double largest) {
  constexpr double least_range = 1e4;
  if (!is_finite(largest)) refuse("the dissimilarities are too large for double");
  if (largest > 0 && largest < least_range * shortest_length) {
    refuse("the dissimilarities are too small for double: the largest is ", largest,
           "; rescale them");
  }
}

/// Scaling::max() or gaussian(), ready to apply.
struct Scale {
  Scale(const Scaling& scaling, double largest)
      : gaussian(scaling.kind() == Scaling::Kind::gaussian),
        per_length(1 / std::max(gaussian ? scaling.d0() : largest, shortest_length)) {
    require_usable_range(largest);
  }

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
        const V capped = min(x, T(scale.gaussian ? 4 : 1));  // δ is 1 from there on
        const V result =
            scale.gaussian ? V(1) - exp2(capped * capped * log2_of_five_percent) : capped;
        result.store(delta + c * stride + r);
      }
    }
  }

  bool gaussian;
  double per_length;
};

}  // namespace detail
}  // namespace soft_clustering
