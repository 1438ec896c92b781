// Placing objects against the references of a model.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/cells.hpp"
#include "soft_clustering/evclus/extend/by_formula.hpp"
#include "soft_clustering/evclus/extend/by_neighbours.hpp"

namespace soft_clustering::detail {

/// An object's nearest references give its typicality. Under an ensemble they also give its masses.
class Placer {
 public:
  /// `conflicts` is W of the references. The references and the model must outlive the placer.
  Placer(const Objects& references, const EVCLUSModel& model, const Eigen::MatrixXd& conflicts,
         const Threads& threads)
      : model_(model), labels_(row_argmax(model.masses, model.n_clusters)) {
    if (model.scaling.is_formula()) {
      by_formula_.emplace(references, Scale(model.scaling, model.max_dissimilarity), conflicts,
                          model.n_clusters);
    } else {
      by_neighbours_.emplace(references, model, labels_);
    }
    std::vector<Index> searched;
    for (Index i = 0; i < std::ssize(model_.scores.radii); ++i) {
      if (model_.scores.radii[i] > 0) searched.push_back(i);
    }
    if (!searched.empty()) cells_.emplace(references, searched, threads);
  }

  Placement place(const Objects& objects, const Threads& threads) const {
    // A block should fill the panels of most cells, and yet leave work for each thread.
    constexpr Index least_block = 512, most_block = 16384, least_blocks = 8;
    const Index n = objects.size();
    Placement placed = by_formula_ ? by_formula_->place(objects, threads)
                                   : Placement(n, model_.n_clusters, model_.masses.cols(), 0);
    if (!cells_) return placed;
    placed.typicality.resize(n);
    const std::vector<Index> homes = cells_->locate(objects, threads);
    const Index blocks =
        ceil_div(n, std::clamp(ceil_div(n, least_blocks), least_block, most_block));
    threads.run(n, blocks, [&](const Task& task) {
      const Index count = task.end - task.begin;
      const auto some = n > most_lone_rows ? objects.part(all_indices(count, task.begin)) : nullptr;
      const Neighbours found =
          cells_->search(some ? *some : objects, std::span(homes).subspan(task.begin, count),
                         OutlierScores::n_neighbours);
      const std::span<double> typical = std::span(placed.typicality).subspan(task.begin, count);
      for (Index i = 0; i < count; ++i) typical[i] = typicality_among(found.of(i));
      if (by_neighbours_)
        by_neighbours_->place(some ? *some : objects, found, typical, task.begin, placed.masses);
    });
    return placed;
  }

 private:
  double typicality_among(std::span<const Neighbour> nearest) const {
    if (nearest.empty()) return 0;
    if (is_copy(nearest)) return model_.scores.typicality[nearest[0].who];
    return typicality(distance_from_cluster(nearest, labels_) / model_.scores.radii[nearest[0].who],
                      model_.scores.tolerance);
  }

  const EVCLUSModel& model_;
  Labels labels_;
  std::optional<FormulaPlacer> by_formula_;
  std::optional<NeighbourPlacer> by_neighbours_;
  std::optional<Cells> cells_;
};

}  // namespace soft_clustering::detail
