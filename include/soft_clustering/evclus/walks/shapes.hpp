// Clusters of any shape: the regions of a graph that walks seldom leave.
#pragma once

#include <queue>
#include <vector>

#include "soft_clustering/evclus/walks/chances.hpp"
#include "soft_clustering/evclus/walks/neighbourhood.hpp"

namespace soft_clustering::detail {

/// Grows the labels over all that they can reach. The object most surrounded by labelled ones goes
/// first, so that fronts meet where the graph is thin.
inline void grow(const WalkGraph& graph, Index n_clusters, Labels& labels) {
  std::vector<double> held(graph.size()), votes(n_clusters);
  std::priority_queue<std::pair<double, Index>> front;
  for (Index i = 0; i < graph.size(); ++i) {
    if (labels[i] >= 0) continue;
    for (const auto& [j, weight] : graph.arcs(i)) held[i] += labels[j] >= 0 ? weight : 0;
    if (held[i] > 0) front.emplace(held[i] / graph.degree[i], i);
  }
  while (!front.empty()) {
    const Index i = front.top().second;
    front.pop();
    if (labels[i] >= 0) continue;
    std::fill(votes.begin(), votes.end(), 0);
    for (const auto& [j, weight] : graph.arcs(i)) {
      if (labels[j] >= 0) {
        votes[labels[j]] += weight;
      } else {
        front.emplace((held[j] += weight) / graph.degree[j], j);
      }
    }
    labels[i] = static_cast<int>(place_of_largest(votes));
  }
}

/// A weighted sum of some objects' chances.
class ChanceSums {
 public:
  explicit ChanceSums(Index n_clusters) : sums_(n_clusters) {}

  void add(std::span<const SparseChances::Entry> chances, double weight) {
    for (const auto& [k, chance] : chances) {
      if (sums_[k] == 0) met_.push_back(k);
      sums_[k] += weight * chance;
    }
  }

  /// Appends them as one object's chances, without those below `least` of the best, and clears
  /// them.
  void move_to(SparseChances& all, double least) {
    double top = 0;
    for (const Index k : met_) top = std::max(top, sums_[k]);
    double kept = 0;
    for (const Index k : met_) kept += sums_[k] > least * top ? sums_[k] : 0;
    for (const Index k : met_) {
      if (sums_[k] > least * top) all.add(k, sums_[k] / kept);
      sums_[k] = 0;
    }
    met_.clear();
    all.end_object();
  }

 private:
  std::vector<double> sums_;
  std::vector<Index> met_;  // the clusters whose sums are not 0
};

/// One step back in time: from the chances where a walk arrives, to those where it starts. Objects
/// without any are stepped over, and chances below `least` of the best are dropped. A walk ends at
/// an `absorbing` object.
inline SparseChances step_back(const WalkGraph& graph, const SparseChances& after, Index n_clusters,
                               double least, const std::vector<bool>& absorbing = {},
                               const Threads& threads = Threads(1)) {
  constexpr double cycles_per_object = 200;
  // Most objects are sure of one cluster, and such neighbours need no look at a list.
  std::vector<Index> sure(graph.size());
  for (Index i = 0; i < graph.size(); ++i)
    sure[i] = after.of(i).size() == 1 ? after.of(i)[0].cluster : -1;
  const double cycles = cycles_per_object * graph.size();
  return SparseChances::in_parts(graph.size(), cycles, threads, [&](const Task& task) {
    SparseChances before;
    ChanceSums sums(n_clusters);
    for (Index i = task.begin; i < task.end; ++i) {
      const bool absorbs = !absorbing.empty() && absorbing[i];
      double stays = absorbs ? 1 : 0;
      for (const auto& [j, weight] : graph.arcs(i).first(absorbs ? 0 : graph.arcs(i).size())) {
        if (sure[j] >= 0 && sure[j] == sure[i]) {
          stays += weight;
        } else {
          sums.add(after.of(j), weight);
        }
      }
      // A step may also go to one of the object's copies.
      sums.add(after.of(i), stays + graph.volume[i] - graph.degree[i]);
      sums.move_to(before, least);
    }
    return before;
  });
}

/// For a walk from each object, the chance to end in each cluster. It goes on until it meets the
/// denser half of one, so that along a bridge the chances change gradually.
inline SparseChances walk_to_cores(const WalkGraph& graph, const std::vector<double>& scales,
                                   const Labels& labels, Index n_clusters, const Threads& threads) {
  constexpr int most_steps = 24;       // a walk then gets about five neighbourhoods far
  constexpr int first_steps = 2;       // that nothing stops, so that dense borders are soft too
  constexpr double negligible = 0.01;  // of the best chance; rarer ends of a walk are noise
  std::vector<std::vector<double>> by_cluster(n_clusters);
  for (Index i = 0; i < graph.size(); ++i) {
    if (labels[i] >= 0) by_cluster[labels[i]].push_back(scales[i]);
  }
  std::vector<double> medians(n_clusters);
  for (Index k = 0; k < n_clusters; ++k) medians[k] = select_quantile(by_cluster[k], 0.5);
  std::vector<bool> dense(graph.size());
  for (Index i = 0; i < graph.size(); ++i)
    dense[i] = labels[i] < 0 || scales[i] <= medians[labels[i]];

  SparseChances chances(labels);
  const Index n_labelled = chances.n_entries();
  for (int step = 0; step < most_steps && (step == 0 || chances.n_entries() > n_labelled); ++step)
    chances = step_back(graph, chances, n_clusters, negligible, dense, threads);
  for (int step = 0; step < first_steps; ++step)
    chances = step_back(graph, chances, n_clusters, negligible, {}, threads);
  return chances;
}

/// The K clusters of one view, and -1 for the objects that no walk from them reaches.
inline Labels find_shapes(const Terrain::View& view, Index n_clusters) {
  // Between cuts that are about as clean, this prefers large clusters to a few stray objects.
  constexpr double toll = 0.02;
  constexpr int smoothing_steps = 4;  // enough to straighten the ragged borders of greedy joins
  constexpr double serious_rival = 0.15;
  Labels labels = view.hierarchy.cores(n_clusters, toll);
  grow(view.graph, n_clusters, labels);
  SparseChances chances(labels);
  for (int step = 0; step < smoothing_steps; ++step)
    chances = step_back(view.graph, chances, n_clusters, serious_rival);
  Labels smoothed = chances.likeliest();
  return has_every_cluster(smoothed, n_clusters) ? smoothed : labels;
}

/// Gives each component that no cluster reaches to the cluster nearest its first object, and takes
/// the labels from those that are not `kept`.
inline void attach_islands(const Terrain::View& view, const Objects& nodes,
                           const std::vector<bool>& kept, Labels& labels) {
  const Labels components = view.hierarchy.pieces(0);
  std::vector<Index> reached, envoys, envoy_of(nodes.size(), -1);
  for (Index i = 0; i < nodes.size(); ++i) {
    if (labels[i] >= 0) reached.push_back(i);
    if (labels[i] >= 0 || !kept[i] || envoy_of[components[i]] >= 0) continue;
    envoy_of[components[i]] = std::ssize(envoys);
    envoys.push_back(i);
  }
  if (!envoys.empty()) {
    const Neighbours hosts = nearest(*nodes.part(envoys), *nodes.part(reached), 1, Threads(1));
    for (Index i = 0; i < nodes.size(); ++i) {
      if (labels[i] >= 0 || !kept[i]) continue;
      const auto host = hosts.of(envoy_of[components[i]]);
      labels[i] = host.empty() ? 0 : labels[reached[host[0].who]];
    }
  }
  for (Index i = 0; i < nodes.size(); ++i) labels[i] = kept[i] ? labels[i] : -1;
}

}  // namespace soft_clustering::detail
