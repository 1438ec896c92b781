// How crowded each object's surroundings are, and which objects are outliers.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/dissimilarity/isolation.hpp"
#include "soft_clustering/dissimilarity/neighbours.hpp"
#include "soft_clustering/evclus/walks/distinct.hpp"

namespace soft_clustering::detail {

/// How many neighbours count. Small clusters allow fewer than the usual numbers.
struct Horizon {
  static constexpr Index most = 24;

  Horizon(Index n_distinct, Index n_clusters)
      : linked(std::clamp<Index>(n_distinct / n_clusters, 3, most)),
        company(std::clamp<Index>(n_distinct / (5 * n_clusters), 1, 4)) {}

  bool operator==(const Horizon&) const = default;

  Index linked;   // those that the graph has an edge to; the nearer half set the local scale
  Index company;  // an object with this many close by is no outlier
};

struct Density {
  Density(const Distinct& distinct, const Neighbours& neighbours, Horizon horizon) {
    const Index n = distinct.size();
    const Index close_company = std::min<Index>(horizon.company, 2);
    std::vector<double> reach(n), close_reach(n);
    for (Index i = 0; i < n; ++i) {
      const auto last_of = [&](Index count) {
        return neighbours.of(i).empty() ? 0 : neighbours.of(i, count).back().d;
      };
      reach[i] = last_of(horizon.company);
      close_reach[i] = last_of(close_company);
      const auto nearer = neighbours.of(i, std::max<Index>(2, horizon.linked / 2));
      double mean = 0;
      for (const Neighbour& other : nearer) mean += other.d / static_cast<double>(nearer.size());
      scale.push_back(std::max(mean, shortest_length));
    }
    const Isolation usual(reach);
    tolerance = usual.tolerance;
    unit = quantile(scale, 0.5);

    const double fence = usual.fence();
    const double close_fence = tolerance * quantile(close_reach, Isolation::ordinary);
    const double ordinary_scale = quantile(scale, Isolation::ordinary);
    for (Index i = 0; i < n; ++i) {
      const bool heap = distinct.copies[i] > static_cast<double>(horizon.company);
      const double room = heap || reach[i] <= fence ? 1 : fence / reach[i];
      heft.push_back(std::max(room * room, least_heft));
      // The second test spares a cluster that is merely wider than the rest.
      outlier.push_back(neighbours.of(i).empty() || (!heap && close_reach[i] > close_fence &&
                                                     reach[i] > aloof * distinct.remoteness[i]));
      // In a heap or a tiny group, the scale reaches across to other clusters.
      const double own = heap ? 0 : Isolation::most_tolerance * close_reach[i];
      radius.push_back(std::min(scale[i], std::max(own, ordinary_scale)));
    }
  }

  std::vector<double> scale;   // the mean distance to the nearer neighbours
  std::vector<double> radius;  // within which a new object is no stranger to this one
  std::vector<double> heft;    // up to 1; less far out in a heavy tail, so that it decides nothing
  std::vector<bool> outlier;
  double tolerance;  // see Isolation
  double unit;       // the median scale

 private:
  static constexpr double aloof =
      0.25;  // an outlier's neighbours are not much nearer than the rest
  static constexpr double least_heft = 1e-12;
};

}  // namespace soft_clustering::detail
