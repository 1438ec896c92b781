// The graph of near neighbours that the walks take.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "soft_clustering/evclus/links.hpp"
#include "soft_clustering/evclus/walks/density.hpp"

namespace soft_clustering::detail {

/// An edge weighs exp(-(d / (width σ))²), with σ the lesser of its ends' scales.
struct Kernel {
  double width;
  int sparsity_power;  // and in a sparse region, such as a bridge of noise, (median σ / σ) to this
};

/// From one that sees narrow gaps to one that sees valleys in the density. Each also finds some
/// that are there by chance, but seldom the same as the others.
inline constexpr std::array<Kernel, 3> kernels{{{0.8, 0}, {0.8, 1}, {1.6, 2}}};

/// Two neighbours, or two objects that must be linked.
struct Edge {
  std::int32_t i, j;
  double d;
  double share;  // 1/2 if only one end has the other as a neighbour
};

inline std::vector<Edge> list_edges(const Neighbours& neighbours, const Density& density,
                                    Index linked, const Links& links) {
  std::vector<Link> parted;
  for (const auto& [i, j] : links.cannot) parted.insert(parted.end(), {{i, j}, {j, i}});
  std::sort(parted.begin(), parted.end());
  std::vector<Edge> edges;
  edges.reserve(density.scale.size() * linked);
  const auto add = [&](Index i, Index j, double d, double share) {
    if (density.outlier[i] || density.outlier[j]) return;
    if (std::binary_search(parted.begin(), parted.end(), Link{i, j})) return;
    edges.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), d, share});
  };
  for (Index i = 0; i < std::ssize(density.scale); ++i) {
    for (const auto& [d, j] : neighbours.of(i, linked)) {
      const auto theirs = neighbours.of(j, linked);
      const bool mutual = !theirs.empty() && !(theirs.back() < Neighbour{d, i});
      if (!mutual || i < j) add(i, j, d, mutual ? 1 : 0.5);
    }
  }
  for (const auto& [i, j] : links.must) add(i, j, 0, 1);
  return edges;
}

/// Weights are in units of the median degree, so a volume is about a number of objects.
struct WalkGraph {
  struct Arc {
    Index to;
    double weight;
  };

  WalkGraph(const std::vector<Edge>& edges, const Distinct& distinct, const Density& density,
            Kernel kernel)
      : degree(distinct.size()), first_(distinct.size() + 1) {
    std::vector<double> weights(edges.size());
    for (std::size_t e = 0; e < edges.size(); ++e) {
      const auto& [i, j, d, share] = edges[e];
      const auto [fine, coarse] = std::minmax(density.scale[i], density.scale[j]);
      const double length = d / (kernel.width * fine);
      if (length > longest) continue;
      weights[e] = share * std::exp(-length * length) *
                   std::min(distinct.copies[i], distinct.copies[j]) *
                   std::sqrt(density.heft[i] * density.heft[j]);
      for (int p = 0; p < kernel.sparsity_power; ++p)
        weights[e] *= std::min(1.0, density.unit / coarse);
      if (weights[e] == 0) continue;
      for (const Index end : {i, j}) {
        ++first_[end + 1];
        degree[end] += weights[e];
      }
    }
    const double median = quantile(degree, 0.5);
    const double per_degree = median > 0 ? 1 / median : 1;
    multiply(degree, per_degree);
    for (Index i = 0; i < size(); ++i)
      volume.push_back(degree[i] + (distinct.copies[i] - 1 + least_volume) * density.heft[i]);

    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    arcs_.resize(first_.back());
    std::vector<Index> next = first_;
    for (std::size_t e = 0; e < edges.size(); ++e) {
      if (weights[e] == 0) continue;
      arcs_[next[edges[e].i]++] = {edges[e].j, weights[e] * per_degree};
      arcs_[next[edges[e].j]++] = {edges[e].i, weights[e] * per_degree};
    }
  }

  Index size() const { return std::ssize(degree); }
  std::span<const Arc> arcs(Index i) const {
    return {arcs_.data() + first_[i], arcs_.data() + first_[i + 1]};
  }

  /// The mean over the clusters of (cut + toll) / volume: the chance that a step leaves a cluster,
  /// plus a toll that only a small one feels. Objects labelled -1 are left out.
  double leakage(const Labels& labels, Index n_clusters, double toll) const {
    std::vector<double> cuts(n_clusters, toll), volumes(n_clusters, least_volume);
    for (Index i = 0; i < size(); ++i) {
      if (labels[i] < 0) continue;
      double cut = 0;
      for (const auto& [j, weight] : arcs(i))
        cut += labels[j] >= 0 && labels[j] != labels[i] ? weight : 0;
      cuts[labels[i]] += cut;
      volumes[labels[i]] += volume[i];
    }
    double total = 0;
    for (Index k = 0; k < n_clusters; ++k) total += cuts[k] / volumes[k];
    return total / static_cast<double>(n_clusters);
  }

  std::vector<double> degree;
  std::vector<double> volume;  // the degree, plus the object's copies

 private:
  static constexpr double longest = 3.5;  // in widths; a weight below 5e-6 is no edge
  static constexpr double least_volume = 1e-6;

  std::vector<Index> first_;
  std::vector<Arc> arcs_;
};

}  // namespace soft_clustering::detail
