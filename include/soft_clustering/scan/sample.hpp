// The objects by which a scan judges all K, with what is known of them before K is.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "soft_clustering/dissimilarity/probes.hpp"
#include "soft_clustering/ensemble/survey.hpp"
#include "soft_clustering/metrics/validity.hpp"

namespace soft_clustering::detail {

class ScanSample {
 public:
  /// Which of n rows to make it of.
  static std::vector<Index> draw(Index n, Index largest_k) {
    constexpr Index usual = 2000, per_cluster = 40;  // enough to trace thin shapes
    return Random(0).spread_sample(
        n, std::clamp(per_cluster * largest_k, usual, ValidityOptions().max_objects));
  }

  ScanSample(std::unique_ptr<Objects> drawn, Index largest_k, const Threads& threads)
      : objects(std::move(drawn)),
        nodes(*objects, Probes(*objects, threads).originals(), usual_k(largest_k), threads),
        question(question_for(nodes, usual_k(largest_k), {})),
        space(nodes.smooth(threads)),
        graph(space, question),
        weights(question.copies) {
    constexpr Index least_axes = 3, most_axes = 20, rows_per_axis = 5;  // as in an ensemble
    for (Index i = 0; i < space.size(); ++i) weights[i] *= graph.inlier_weight[i];
    const Index count = std::clamp(space.size() / rows_per_axis, least_axes, most_axes);
    points = principal_coordinates(*space.objects, weights, count, threads).points;
  }

  /// The objects without the far outliers from K clusters, which would decide every mean.
  std::vector<Index> typical(Index n_clusters, const Threads& threads) const {
    constexpr double remote = 0.001;  // a typicality well past the tail of any cluster
    const Question asked = question_for(nodes, n_clusters, {});
    const Labels labels =
        WalksMember(graph, asked.n_clusters).chances().take(nodes.node_of).row_argmax();
    const OutlierScores scores = Inliers(nodes, graph, asked, threads).scores(labels);
    std::vector<Index> kept = all_indices(objects->size());
    std::erase_if(kept, [&](Index i) { return scores.typicality[i] < remote; });
    return kept.empty() ? all_indices(objects->size()) : kept;  // none has a known pair
  }

  /// The objects without those so remote that float would have no digits left for the rest.
  std::vector<Index> within_reach() const {
    constexpr double least_weight = 1e-6;  // a thousand times as far as an outlier
    std::vector<Index> kept = all_indices(objects->size());
    std::erase_if(kept,
                  [&](Index i) { return graph.inlier_weight[nodes.node_of[i]] < least_weight; });
    return kept;
  }

  std::shared_ptr<const Objects> objects;
  Nodes nodes;
  Question question;
  Space space;
  NeighbourGraph graph;
  std::vector<double> weights;  // for each node
  Eigen::MatrixXd points;       // the nodes' principal coordinates

 private:
  /// One graph serves all K, and is made as for this one. Groups of near copies then become nodes
  /// only if there are too many of them to be the clusters.
  static Index usual_k(Index largest_k) { return std::max<Index>(6, largest_k / 8); }
};

}  // namespace soft_clustering::detail
