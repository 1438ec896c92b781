#pragma once

#include <cstdint>
#include <vector>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering::detail {

/// SplitMix64. The standard distributions differ between libraries; these draws do not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += step;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
  }

  /// The generator after so many draws.
  Random skip(std::uint64_t draws) const { return Random(state_ + draws * step); }

  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  Index below(Index bound) { return static_cast<Index>(uniform() * static_cast<double>(bound)); }

  /// Ascending indices, one from each of `count` equal stretches of [0, n); all if count >= n.
  std::vector<Index> spread_sample(Index n, Index count) {
    std::vector<Index> chosen(std::min(n, count));
    const auto size = static_cast<Index>(chosen.size());
    for (Index s = 0; s < size; ++s) {
      const Index first = part_begin(n, s, size);
      chosen[s] = first + below(part_begin(n, s + 1, size) - first);
    }
    return chosen;
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15ULL;

  std::uint64_t state_;
};

}  // namespace soft_clustering::detail
