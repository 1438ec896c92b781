// The outlier score of the references, from the distances to their nearest neighbours.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/ensemble/nodes.hpp"
#include "soft_clustering/ensemble/strays.hpp"

namespace soft_clustering::detail {

/// The nodes that are no strays. Those stand in for the rest, and vouch for new objects.
struct Inliers {
  Inliers(const Nodes& all, const NeighbourGraph& graph, const Question& question,
          const Threads& threads)
      : nodes(all),
        kept(all_but_strays(graph, question)),
        linked(question.links.objects()),
        weights(graph.inlier_weight),
        nearest_kept(all.size(), OutlierScores::n_neighbours),
        stand_in(all.size(), -1) {
    const Space space = nodes.measured().among(kept);
    std::vector<Index> strays;
    for (Index s = 0; s < std::ssize(kept); ++s) {
      stand_in[kept[s]] = s;
      copy(space.neighbours.of(s), kept[s]);
    }
    for (Index i = 0; i < nodes.size(); ++i) {
      if (stand_in[i] < 0) strays.push_back(i);
    }
    if (strays.empty()) return;
    const Neighbours found = nearest(*nodes.measured().objects->part(strays), *space.objects,
                                     OutlierScores::n_neighbours, threads);
    for (Index s = 0; s < found.size(); ++s) {
      stand_in[strays[s]] = found.of(s).empty() ? 0 : found.of(s)[0].who;
      copy(found.of(s), strays[s]);
    }
  }

  /// `labels` are those of the references.
  OutlierScores scores(const Labels& labels) const {
    std::vector<double> distances(nodes.size());
    std::vector<std::vector<std::pair<double, double>>> by_cluster(labels.maxCoeff() + 1);
    for (Index i = 0; i < nodes.size(); ++i)
      distances[i] = distance_from_cluster(nearest_kept.of(i), labels);
    for (const Index i : kept)
      by_cluster[labels[nodes.rows[i]]].emplace_back(distances[i], weights[i]);
    const double overall =
        std::max(quantile(taken(distances, kept), 0.5), std::numeric_limits<double>::min());
    std::vector<double> radii;
    for (const auto& own : by_cluster) {
      const double median = own.size() > 1 ? weighted_quantile(own, 0.5) : 0;
      // The few nodes of a tiny cluster say little of how far apart its objects may lie.
      const bool is_unsure = std::ssize(own) <= OutlierScores::n_neighbours || median == 0;
      radii.push_back(is_unsure ? std::max(median, overall) : median);
    }
    std::vector<double> ratios(nodes.size());
    for (Index i = 0; i < nodes.size(); ++i) {
      if (!nearest_kept.of(i).empty())
        ratios[i] = distances[i] / radii[labels[nearest_kept.of(i)[0].who]];
    }
    OutlierScores found{
        {}, std::vector<double>(labels.size()), outlier_tolerance(taken(ratios, kept))};
    for (const Index i : kept) {
      const int label = labels[nodes.rows[i]];
      found.radii[nodes.rows[i]] = radii[label];
      // Many copies are a dense place, and a cluster of one node is its own middle.
      if (nodes.copies[i] > OutlierScores::n_neighbours || by_cluster[label].size() == 1)
        ratios[i] = std::min(ratios[i], 1.0);
    }
    // An object that a link has taken from all its neighbours says nothing about new ones.
    for (const Index i : linked) {
      const auto is_apart = [&](const Neighbour& other) {
        return labels[other.who] != labels[nodes.rows[i]];
      };
      if (by_cluster[labels[nodes.rows[i]]].size() > OutlierScores::n_neighbours &&
          std::all_of(nearest_kept.of(i).begin(), nearest_kept.of(i).end(), is_apart))
        found.radii[nodes.rows[i]] = 0;
    }
    // A graph may give a new object any of the copies as its neighbour.
    for (Index r = 0; nodes.measured().objects->edges() && r < labels.size(); ++r)
      found.radii[r] = found.radii[nodes.rows[nodes.node_of[r]]];
    for (const Index i : nodes.node_of)
      found.typicality.push_back(nearest_kept.of(i).empty() && nodes.size() > 1
                                     ? 0
                                     : typicality(ratios[i], found.tolerance));
    return found;
  }

  const Nodes& nodes;
  std::vector<Index> kept, linked;
  std::vector<double> weights;  // of each node, as an inlier
  Neighbours nearest_kept;      // of each node, numbered as references
  std::vector<Index> stand_in;  // for each node, itself or the nearest, by its place in `kept`

 private:
  void copy(std::span<const Neighbour> among_kept, Index node) {
    for (Index s = 0; s < std::min<Index>(std::ssize(among_kept), OutlierScores::n_neighbours); ++s)
      nearest_kept.slots(node)[s] = {among_kept[s].d, nodes.rows[kept[among_kept[s].who]]};
  }
};

}  // namespace soft_clustering::detail
