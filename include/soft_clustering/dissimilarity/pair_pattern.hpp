// What the stored pairs of a sparse matrix or a list are. Near neighbours share other neighbours,
// the more the nearer they are. The two objects of a random pair share partners only by chance.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/sparse_rows.hpp"

namespace soft_clustering::detail {

/// Each verdict needs clear evidence, so a small input may get none.
class PairPattern {
 public:
  /// An object's partners and their values. Each pair is under both of its objects.
  using Partners = std::function<std::vector<SparseRows::Entry>(Index)>;

  PairPattern(Index n, Index n_entries, const Partners& partners_of) {
    // By chance each pair closes degree² / n triangles. The sample is to hold about 100 of those.
    constexpr double least_sample = 1000, triangles = 100;
    const double degree = std::max(1.0 * n_entries / n, 1.0);
    const double wanted = std::max(least_sample, triangles * n / (ends * degree * degree));
    std::vector<Index> partner_of(n, -1);
    const double most_read =
        1e7 + 20.0 * n_entries;  // a hub would be read for each of its partners
    for (const Index i :
         Random(0).spread_sample(n, static_cast<Index>(std::min(wanted, 1.0 * n)))) {
      if (read_ < most_read) see(i, partners_of, partner_of);
    }
  }

  /// Objects with large values share the most.
  bool has_similarities() const { return trend() < -significant; }

  /// Even the ends of the longest pairs share far more than by chance, and the values say how much.
  bool has_only_neighbours() const {
    constexpr double far_more = 1.5;
    return std::min(low_.lead(far_more), high_.lead(far_more)) > significant &&
           (is_flat_ || std::abs(trend()) > significant);
  }

  /// As many are shared as by chance, whatever the values are. A grid has far fewer.
  bool is_random_sample() const {
    constexpr double least_expected = 30, fewer = 0.5, more = 1.2;
    const Shared all{low_.found + high_.found, low_.expected + high_.expected};
    return !is_flat_ && all.expected > least_expected && all.lead(fewer) > 0 &&
           all.lead(more) < significant && std::abs(trend()) < significant;
  }

 private:
  static constexpr Index ends = 3;          // pairs of an object, at either end of its values
  static constexpr double significant = 4;  // standard deviations

  struct Shared {
    double found = 0, expected = 0;

    /// Over `factor` times what is expected, in the deviations of such a count.
    double lead(double factor) const {
      return (found - factor * expected) / std::sqrt(factor * expected + 1);
    }
  };

  /// In deviations: how much more is shared across an object's lowest values than its highest.
  double trend() const { return squares_ > 0 ? gaps_ / std::sqrt(squares_) : 0; }

  void see(Index i, const Partners& partners_of, std::vector<Index>& partner_of) {
    std::vector<SparseRows::Entry> own = partners_of(i);
    const auto key = [i](const SparseRows::Entry& entry) {  // ties fall at random
      return std::pair(entry.value, Random(i).skip(entry.column).next());
    };
    std::ranges::sort(own, {}, key);
    for (const auto& [j, value] : own) partner_of[j] = i;
    const Index degree = std::ssize(own), n = std::ssize(partner_of);
    const auto share = [&](Index j, Shared& total) {
      const std::vector<SparseRows::Entry> theirs = partners_of(j);
      read_ += static_cast<double>(theirs.size());
      double found = 0;
      for (const auto& [l, value] : theirs) found += partner_of[l] == i ? 1 : 0;
      total.found += found;
      total.expected += (degree - 1.0) * (std::ssize(theirs) - 1.0) / (n - 2.0);
      return found / std::sqrt(1.0 * degree * std::ssize(theirs));
    };
    double gap = 0;
    for (Index s = 0; s < std::min(ends, degree / 2); ++s) {
      is_flat_ = is_flat_ && own[s].value == own[degree - 1 - s].value;
      gap += share(own[s].column, low_) - share(own[degree - 1 - s].column, high_);
    }
    gaps_ += gap;
    squares_ += gap * gap;
  }

  Shared low_, high_;
  double gaps_ = 0, squares_ = 0, read_ = 0;
  bool is_flat_ = true;  // all values are the same
};

}  // namespace soft_clustering::detail
