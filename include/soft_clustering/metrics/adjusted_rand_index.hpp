#pragma once

#include <cstdint>
#include <unordered_map>

#include "soft_clustering/core/errors.hpp"

namespace soft_clustering {

/// The agreement of two labellings: 1 if they are the same partition, about 0 if unrelated.
inline double adjusted_rand_index(const Labels& a, const Labels& b) {
  if (a.size() != b.size())
    detail::refuse("the labellings have ", a.size(), " and ", b.size(), " objects");
  const auto pairs_together = [&](std::uint64_t use_a, std::uint64_t use_b) {
    std::unordered_map<std::uint64_t, double> seen;
    double pairs = 0;
    for (Index i = 0; i < a.size(); ++i) {
      pairs += seen[use_a * static_cast<std::uint32_t>(a[i]) << 32 |
                    use_b * static_cast<std::uint32_t>(b[i])]++;
    }
    return pairs;
  };
  const double in_a = pairs_together(1, 0);
  const double in_b = pairs_together(0, 1);
  const double in_both = pairs_together(1, 1);
  if (in_a == in_both && in_b == in_both) return 1;
  const auto n = static_cast<double>(a.size());
  const double expected = in_a * in_b / (n * (n - 1) / 2);
  return (in_both - expected) / ((in_a + in_b) / 2 - expected);
}

}  // namespace soft_clustering
