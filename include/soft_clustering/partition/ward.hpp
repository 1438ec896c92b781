// Ward's method: joining the clusters whose union adds the least scatter.
#pragma once

#include <algorithm>
#include <cassert>
#include <limits>
#include <utility>
#include <vector>

#include "soft_clustering/partition/float_rows.hpp"
#include "soft_clustering/simd/scans.hpp"

namespace soft_clustering::detail {

/// Turns the squared distance d of two clusters into the cost of joining them,
/// d / (1 / w_a + 1 / w_b).
struct WardCosts {
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<float> apart, const float* inverse_of_rows,
                                         const float* inverse_of_columns) {
    using V = simd::Pack<float, Bytes>;
    for (Index row = 0; row < panel_rows<float>; row += V::size) {
      const V own = V::load(inverse_of_rows + row);
      for (Index b = 0; b < apart.cols; ++b) {
        float* cell = apart.column(0, b) + row;
        (V::load(cell) / (own + inverse_of_columns[b])).store(cell);
      }
    }
  }
};

/// A union is never a cheaper partner than both of its parts were. So two clusters that are each
/// other's cheapest partner can be joined at once, and only their neighbours need a new search.
class Ward {
 public:
  /// The centres are d x m, and each has the total weight of its rows.
  Ward(Matrix<float> centers, std::vector<double> weights, const Threads& threads)
      : centers_(std::move(centers)),
        weights_(std::move(weights)),
        threads_(threads),
        open_(all_indices(centers_.cols())),
        parent_(open_),
        partner_(open_.size(), -1),
        cost_(open_.size()) {
    assert(weights_.size() == open_.size());
    constexpr double lightest = 0x1p-100;  // a cluster without rows then joins for about nothing
    for (double& weight : weights_) weight = std::max(weight, lightest);
  }

  /// Joins clusters until K are left. Returns the one that each of the m is in, numbered as they
  /// first appear.
  std::vector<int> cut(Index k) {
    assert(k > 0);
    while (std::ssize(open_) > k) {
      find_partners();
      join_cheapest(std::ssize(open_) - k);
    }
    std::vector<int> groups(parent_.size());
    int count = 0;
    for (Index j = 0; j < std::ssize(groups); ++j) {
      groups[j] = parent_[j] == j ? count++ : groups[parent_[j]];
    }
    return groups;
  }

 private:
  static constexpr Index height = panel_rows<float>;

  void find_partners() {
    std::vector<Index> seeking;  // places in open_
    std::vector<float> inverse;
    for (Index a = 0; a < std::ssize(open_); ++a) {
      inverse.push_back(static_cast<float>(1 / weights_[open_[a]]));
      if (partner_[open_[a]] < 0) seeking.push_back(a);
    }
    const Matrix<float> centers = take_centers(centers_, open_);
    const auto cycles = static_cast<double>(centers.size() + 8 * centers.cols()) * height / 16;
    threads_.for_each(ceil_div(std::ssize(seeking), height), cycles, [&](Index p) {
      const Index count = std::min<Index>(height, std::ssize(seeking) - p * height);
      find_partners(std::span(seeking).subspan(p * height, count), centers, inverse);
    });
  }

  /// For one panel of the open clusters, whose centres and inverse weights are given.
  void find_partners(std::span<const Index> seeking, const Matrix<float>& centers,
                     const std::vector<float>& inverse) {
    const Panels<float> costs(height, centers.cols());
    float own_inverse[height] = {}, gains[height], places[height];
    for (Index r = 0; r < std::ssize(seeking); ++r) own_inverse[r] = inverse[seeking[r]];
    measure(seeking, centers, costs);
    simd::dispatch<WardCosts>(costs.span(), +own_inverse, inverse.data());
    for (Index r = 0; r < std::ssize(seeking); ++r) {
      costs.span()(r, seeking[r]) = std::numeric_limits<float>::max();
    }
    simd::dispatch<simd::RowMaximum<float>>(PanelSpan<const float>(costs.span()), -1.0F, +gains,
                                            +places);
    for (Index r = 0; r < std::ssize(seeking); ++r) {
      partner_[open_[seeking[r]]] = open_[static_cast<Index>(places[r])];
      cost_[open_[seeking[r]]] = -gains[r];
    }
  }

  /// A few long centres are measured pair by pair, since their panel would be mostly padding.
  static void measure(std::span<const Index> seeking, const Matrix<float>& centers,
                      const Panels<float>& squares) {
    constexpr Index many_columns = 2048;
    const Index d = centers.rows(), count = std::ssize(seeking);
    if (d >= many_columns && count <= height / 2) {
      squares.fill(0);
      for (Index b = 0; b < centers.cols(); ++b) {
        for (Index r = 0; r < count; ++r) {
          squares.span()(r, b) = (centers.col(seeking[r]) - centers.col(b)).squaredNorm();
        }
      }
      return;
    }
    const Panels<float> x(height, d);
    x.fill(0);
    for (Index r = 0; r < count; ++r) {
      for (Index f = 0; f < d; ++f) x.span().column(0, f)[r] = centers(f, seeking[r]);
    }
    simd::combine<simd::SquaredDifference<>, float>(x.span(), {centers.data(), 1, d},
                                                    squares.span());
  }

  /// The joins of the `count` clusters with the cheapest partners are all among the next `count`.
  void join_cheapest(Index count) {
    Eigen::VectorXd costs(open_.size());
    for (Index a = 0; a < costs.size(); ++a) costs[a] = cost_[open_[a]];
    const std::vector<Index> order = order_by(costs);
    std::vector<char> joined(parent_.size());
    for (const Index place : std::span(order).first(count)) {
      const Index a = open_[place];
      const Index b = partner_[a];
      if (joined[a] != 0 || joined[b] != 0 || cost_[b] < cost_[a]) continue;
      joined[a] = joined[b] = 1;
      join(std::min(a, b), std::max(a, b));
    }
    std::erase_if(open_, [&](Index j) { return parent_[j] != j; });
    for (const Index j : open_) {
      if (joined[j] != 0 || joined[partner_[j]] != 0) partner_[j] = -1;
    }
  }

  void join(Index kept, Index gone) {
    weights_[kept] += weights_[gone];
    const auto share = static_cast<float>(weights_[gone] / weights_[kept]);
    centers_.col(kept) += share * (centers_.col(gone) - centers_.col(kept));
    parent_[gone] = kept;
  }

  Matrix<float> centers_;
  std::vector<double> weights_;
  Threads threads_;
  std::vector<Index> open_;     // the clusters that are left, ascending
  std::vector<Index> parent_;   // the earlier cluster that each has joined, or itself
  std::vector<Index> partner_;  // the cheapest, or -1 if that must be sought
  std::vector<float> cost_;     // of joining that partner
};

}  // namespace soft_clustering::detail
