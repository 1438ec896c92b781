// Which hard clusters to join, by Ward's criterion.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/passes/float_rows.hpp"

namespace soft_clustering::detail {

/// Turns the distance d of two clusters into the cost of merging them, d / (1 / w_a + 1 / w_b).
struct WardCosts {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<float> apart, const float* inverse_of_rows,
                                         const float* inverse_of_columns) {
    using V = simd::Pack<float, Bytes>;
    for (Index row = 0; row < apart.count * panel_rows<float>; row += V::size) {
      const V own = V::load(inverse_of_rows + row);
      float* cell = &apart(row, 0);
      for (Index b = 0; b < apart.cols; ++b, cell += panel_rows<float>) {
        (V::load(cell) / (own + inverse_of_columns[b])).store(cell);
      }
    }
  }
};

/// Each cluster's cheapest merge. Joining two others never makes a cheaper one, so it is sought
/// again only if the cluster or its partner has been joined.
class WardMerges {
 public:
  explicit WardMerges(Index size) : merges_(size) {}

  /// Finds those that are unknown, among d x K centres whose rows have these weights in all.
  void update(const Matrix<float>& centers, const std::vector<double>& weights,
              const Threads& threads) {
    constexpr double lightest = 0x1p-100;  // a cluster without rows then merges for about nothing
    std::vector<Index> open;
    std::vector<float> inverse, open_inverse;
    for (Index j = 0; j < centers.cols(); ++j) {
      inverse.push_back(static_cast<float>(1 / std::max(weights[j], lightest)));
      if (merges_[j].partner >= 0) continue;
      open.push_back(j);
      open_inverse.push_back(inverse[j]);
    }
    const Panels<float> panels(as_rows(centers, open).cast<double>());
    open_inverse.resize(panels.span().count * panel_rows<float>, 1);
    const auto visit = [&](Index first, PanelSpan<float> apart) {
      const Index padded = apart.count * panel_rows<float>;
      const Index count = std::min<Index>(padded, std::ssize(open) - first);
      simd::dispatch<WardCosts>(apart, &open_inverse[first], inverse.data());
      for (Index a = 0; a < count; ++a)
        apart(a, open[first + a]) = std::numeric_limits<float>::max();
      std::vector<float> gains(padded), partners(padded);
      simd::dispatch<simd::RowMaximum<float>>(PanelSpan<const float>(apart), -1.0F, gains.data(),
                                              partners.data());
      for (Index a = 0; a < count; ++a) {
        merges_[open[first + a]] = {static_cast<Index>(partners[a]), -gains[a]};
      }
    };
    scan_distances(panels.span(), as_rows(centers, all_indices(centers.cols())), threads, visit);
  }

  /// Disjoint pairs among the `count` cheapest.
  std::vector<std::pair<Index, Index>> cheapest(Index count) const {
    Eigen::VectorXd costs(merges_.size());
    for (Index j = 0; j < costs.size(); ++j) costs[j] = merges_[j].cost;
    std::vector<std::pair<Index, Index>> pairs;
    std::vector<char> taken(merges_.size());
    const std::vector<Index> order = order_by(costs);
    for (const Index a : std::span(order).first(count)) {
      const Index b = merges_[a].partner;
      if (taken[a] != 0 || taken[b] != 0) continue;
      taken[a] = taken[b] = 1;
      pairs.emplace_back(b, a);
    }
    return pairs;
  }

  /// Cluster j is now place[j].
  void renumber(const std::vector<int>& place) {
    std::vector<int> parts(*std::max_element(place.begin(), place.end()) + 1);
    for (const int j : place) ++parts[j];
    std::vector<Merge> kept(parts.size());
    for (Index j = 0; j < std::ssize(place); ++j) {
      const int partner = place[merges_[j].partner];
      if (parts[place[j]] == 1 && parts[partner] == 1) kept[place[j]] = {partner, merges_[j].cost};
    }
    merges_ = std::move(kept);
  }

 private:
  struct Merge {
    Index partner = -1;
    float cost = 0;
  };

  std::vector<Merge> merges_;
};

}  // namespace soft_clustering::detail
