// The graph of near neighbours.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/dissimilarity/typicality.hpp"
#include "soft_clustering/ensemble/space.hpp"
#include "soft_clustering/partition/graph.hpp"
#include "soft_clustering/partition/links.hpp"

namespace soft_clustering::detail {

/// A cut counts as if it had this much more weight, about one edge. Between cuts that are about as
/// clean, that prefers large clusters to a few stray nodes.
inline constexpr double cut_prior = 0.05;

/// What the members of an ensemble are asked.
struct Question {
  Index n_clusters;
  std::vector<double> copies;  // for each node, how many objects it stands for
  Links links;                 // between nodes
  Labels known{};              // each node's class or -1; none if no class is known

  /// How many neighbours a node is joined to. Small clusters allow fewer than the usual number.
  Index n_neighbours() const {
    return std::clamp<Index>(std::ssize(copies) / n_clusters, 3, Space::most_neighbours);
  }
};

/// Two nodes are joined if one is among the other's neighbours, and twice as strongly if both are.
/// An edge of length d weighs exp(-(d / (width σ))²), where σ is the lesser of its ends' scales.
/// Weights are in units of the median degree, so a volume is about a number of objects.
struct NeighbourGraph : Graph {
  /// The usual width sees valleys in the density, and the narrow one the gaps between thin shapes.
  static constexpr double usual = 1.1, narrow = 0.7;

  NeighbourGraph(const Space& space, const Question& question, double width = usual)
      : objects(space.objects) {
    measure_density(space, question);
    const SparseRows outward = edges(space, question, width), inward = outward.transposed();
    const Index n = space.size();
    std::vector<double> degrees(n);
    for (Index i = 0; i < n; ++i) degrees[i] = outward.row_sum(i) + inward.row_sum(i);
    const double median = quantile(degrees, 0.5), per_degree = median > 0 ? 1 / median : 1;
    constexpr double least_volume = 1e-6;
    arcs = SparseRows(n);
    SparseSum both(n);
    for (Index i = 0; i < n; ++i) {
      both.add(outward.row(i), per_degree);
      both.add(inward.row(i), per_degree);
      arcs.add_row(both.sums());
      both.clear();
      volume.push_back(degrees[i] * per_degree +
                       (question.copies[i] - 1 + least_volume) * inlier_weight[i]);
    }
  }

  std::shared_ptr<const Objects> objects;
  std::vector<double> scale;  // σ: the mean distance to the nearer half of the neighbours
  std::vector<double>
      inlier_weight;  // up to 1; less far out in a heavy tail, so that it drags nothing

 private:
  /// For each node, the median reach in its component. A group that has no neighbour outside itself
  /// has its own density, however sparse.
  static std::vector<double> median_reaches(const Space& space, Index rank) {
    DisjointSets sets(space.size());
    for (Index i = 0; i < space.size(); ++i) {
      for (const auto& [d, j] : space.neighbours.of(i)) sets.join(i, j);
    }
    std::vector<std::vector<double>> reaches(space.size());
    for (Index i = 0; i < space.size(); ++i) reaches[sets.find(i)].push_back(space.reach(i, rank));
    std::vector<double> medians(space.size());
    for (Index i = 0; i < space.size(); ++i)
      medians[i] = sets.find(i) == i ? select_quantile(reaches[i], 0.5) : medians[sets.find(i)];
    return medians;
  }

  void measure_density(const Space& space, const Question& question) {
    constexpr double least_weight = 1e-12, shortest = std::numeric_limits<double>::min();
    // A node with this many others close by may be in a cluster, however small.
    const Index company = std::clamp<Index>(question.n_neighbours() / 5, 1, 4);
    const std::vector<double> medians = median_reaches(space, company);
    std::vector<double> ratios;
    for (Index i = 0; i < space.size(); ++i) {
      const auto nearer = space.neighbours.of(i, std::max<Index>(2, question.n_neighbours() / 2));
      double mean = 0;
      for (const Neighbour& other : nearer) mean += other.d / static_cast<double>(nearer.size());
      scale.push_back(std::max(mean, shortest));
      ratios.push_back(space.reach(i, company) / std::max(medians[i], shortest));
    }
    // A weight starts to fall where the typicality does, two thirds of the way to an outlier.
    const double tolerance = std::pow(outlier_tolerance(ratios), 2.0 / 3);
    for (Index i = 0; i < space.size(); ++i) {
      const bool is_close =
          question.copies[i] > static_cast<double>(company) || ratios[i] <= tolerance;
      inlier_weight.push_back(
          is_close ? 1 : std::max(std::pow(tolerance / ratios[i], 2), least_weight));
    }
  }

  /// From each node to its neighbours. A must-link is an edge of length 0, and a cannot-link none.
  SparseRows edges(const Space& space, const Question& question, double width) const {
    // Where the neighbours lie along a line, one gap by chance would be a whole cut. A wider kernel
    // between mutual neighbours bridges those gaps.
    constexpr double wide = 4;
    constexpr double growth_on_a_line =
        1.85;  // twice the neighbours reach 1.41 times as far in a plane
    const Index most = question.n_neighbours();
    const bool on_lines =
        most == Space::most_neighbours &&
        space.median_reach(most) > growth_on_a_line * space.median_reach(most / 2);
    constexpr double longest = 3.5;  // in widths; a weight below 5e-6 is no edge
    std::vector<Link> must = question.links.must, cannot;
    for (const auto& [i, j] : question.links.cannot) cannot.insert(cannot.end(), {{i, j}, {j, i}});
    std::sort(must.begin(), must.end());
    std::sort(cannot.begin(), cannot.end());
    SparseRows outward(space.size());
    const auto add = [&](Index i, Index j, double d) {
      const bool is_wide = on_lines && d <= space.reach(j, most);
      const double length = d / ((is_wide ? wide : width) * std::min(scale[i], scale[j]));
      if (length > longest || std::binary_search(cannot.begin(), cannot.end(), Link{i, j})) return;
      outward.add(j, std::exp(-length * length) * std::min(question.copies[i], question.copies[j]) *
                         std::sqrt(inlier_weight[i] * inlier_weight[j]));
    };
    auto link = must.begin();
    for (Index i = 0; i < space.size(); ++i) {
      for (const auto& [d, j] : space.neighbours.of(i, question.n_neighbours())) add(i, j, d);
      for (; link != must.end() && link->first == i; ++link) add(i, link->second, 0);
      outward.end_row();
    }
    return outward;
  }
};

/// Gives each component that is labelled -1 to the cluster that is nearest to its first node.
inline void attach_islands(const NeighbourGraph& graph, Labels& labels) {
  const Objects& objects = *graph.objects;
  std::vector<Index> labelled, firsts;
  Labels seen = labels;
  for (Index i = 0; i < graph.size(); ++i) {
    if (labels[i] >= 0) labelled.push_back(i);
    if (seen[i] < 0) graph.flood(firsts.emplace_back(i), 0, seen);
  }
  if (firsts.empty()) return;
  const Neighbours hosts = nearest(*objects.part(firsts), *objects.part(labelled), 1, Threads(1));
  for (Index s = 0; s < std::ssize(firsts); ++s)
    graph.flood(firsts[s], hosts.of(s).empty() ? 0 : labels[labelled[hosts.of(s)[0].who]], labels);
}

/// Each node's chances become the mean of those where a step of a random walk takes it, without
/// those below `least` of the best.
inline SparseRows diffuse(const Graph& graph, const SparseRows& chances, double least) {
  // Most nodes are sure of one cluster, and so are all their neighbours.
  std::vector<Index> sure(graph.size());
  for (Index i = 0; i < graph.size(); ++i)
    sure[i] = chances.row(i).size() == 1 ? chances.row(i)[0].column : -1;
  SparseRows next(chances.cols());
  SparseSum sum(chances.cols());
  for (Index i = 0; i < graph.size(); ++i) {
    const auto arcs = graph.arcs.row(i);
    const auto agrees = [&](const SparseRows::Entry& arc) { return sure[arc.column] == sure[i]; };
    if (sure[i] >= 0 && std::all_of(arcs.begin(), arcs.end(), agrees)) {
      next.add_row(chances.row(i));
      continue;
    }
    for (const auto& [j, weight] : arcs) sum.add(chances.row(j), weight);
    sum.add(chances.row(i), graph.volume[i] - graph.arcs.row_sum(i));  // a step to a copy
    add_chances(next, sum.sums(), least);
    sum.clear();
  }
  return next;
}

/// For a short walk from each node, the chance to end in each cluster, unless that would lose one.
inline SparseRows softened(const Graph& graph, const Labels& labels, Index n_clusters) {
  constexpr int n_steps = 2;           // enough to smooth ragged borders
  constexpr double negligible = 0.01;  // of the best chance; rarer ends of a walk are noise
  SparseRows chances(labels, n_clusters);
  for (int step = 0; step < n_steps; ++step) chances = diffuse(graph, chances, negligible);
  return has_every_cluster(chances.row_argmax(), n_clusters) ? chances
                                                             : SparseRows(labels, n_clusters);
}

}  // namespace soft_clustering::detail
