#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "soft_clustering/dissimilarity/probes.hpp"
#include "soft_clustering/ensemble/nodes.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"

namespace soft_clustering::detail {

/// Fewer known pairs than this are too few to tell an object's neighbours.
inline constexpr double least_known_for_neighbours = 0.5;

/// The references of a fit, with all that is known of them before the number of clusters is.
class ReferenceSet {
 public:
  ReferenceSet(std::shared_ptr<const Objects> references, const Threads& threads)
      : references_(std::move(references)), threads_(threads) {
    if (!references_->edges()) probes_.emplace(*references_, threads);
    require_usable_range(probes_ ? probes_->largest() : references_->edges()->largest());
  }

  const Objects& references() const { return *references_; }
  bool has_enough_pairs() const {
    return !probes_ || probes_->unknown_share() <= 1 - least_known_for_neighbours;
  }

  /// They are found when first needed, and again only if they are too few for K.
  Nodes& nodes(Index n_clusters) {
    if (!nodes_ || n_clusters > nodes_->most_clusters)
      nodes_.emplace(*references_,
                     probes_ ? probes_->originals() : originals_in(*references_->edges()),
                     n_clusters, threads_);
    return *nodes_;
  }

 private:
  std::shared_ptr<const Objects> references_;
  Threads threads_;
  std::optional<Probes> probes_;  // a graph has none
  std::optional<Nodes> nodes_;
};

}  // namespace soft_clustering::detail
