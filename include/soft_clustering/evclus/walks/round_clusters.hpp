// Round clusters among the objects of a neighbourhood.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/evclus/walks/ball_fit.hpp"
#include "soft_clustering/evclus/walks/neighbourhood.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"

namespace soft_clustering::detail {

class RoundClusters {
 public:
  /// `shapes` has every cluster, and -1 for the objects that are set aside. The centres are
  /// those of about `most_anchors` objects.
  RoundClusters(const Neighbourhood& around, const Terrain& terrain, const Labels& shapes,
                Index n_clusters, Index most_anchors, const Threads& threads)
      : around_(around), terrain_(terrain), shapes_(shapes), k_(n_clusters), threads_(threads) {
    // Enough pieces that none spans two round clusters, even where the graph is misled.
    const Labels pieces = terrain.views[0]->hierarchy.pieces(3 * k_ + 20);
    auto [weights, groups] = choose_anchors(pieces, std::min<Index>(shapes.size(), most_anchors));
    anchors_ = around.nodes().part(rows_);
    fit_.emplace(*anchors_, std::move(weights), terrain.density.unit, around.links().among(rows_),
                 threads);
    Labels start(std::ssize(rows_));
    for (Index s = 0; s < start.size(); ++s) start[s] = shapes[rows_[s]];
    state_ = fit_->k_means(fit_->join(groups, k_), k_);
    if (BallState other = fit_->k_means(start, k_); other.scatter < state_.scatter)
      state_ = std::move(other);
    balls_ = fit_->alike(state_);
  }

  /// Lets the sizes differ, or else the spreads too, if the clusters then look Gaussian. If they do
  /// not, that freedom goes into fitting their shape, and k-means is the safer guess.
  void try_mixture() {
    constexpr double most_scatter = 1.1;     // more means another partition, not a better border
    constexpr double least_agreement = 0.7;  // free spreads can part a core from its own halo
    for (const bool one_spread : {true, false}) {
      BallState mixed = fit_->mixture(state_, one_spread);
      if (mixed.scatter > most_scatter * state_.scatter || !fit_->looks_gaussian(mixed)) continue;
      if (!one_spread && adjusted_rand_index(mixed.chances.likeliest(),
                                             state_.chances.likeliest()) < least_agreement)
        return;
      state_ = std::move(mixed);
      balls_ = fit_->gaussian(state_);
      return;
    }
  }

  /// Of all nodes, before the links have their say. Those that are set aside have none.
  SparseChances chances() const {
    const SparseChances own = balls_.chances(state_.squares, threads_);
    const SparseChances placed =
        others_.empty()
            ? SparseChances()
            : balls_.chances(fit_->squares().from(*around_.nodes().part(others_), balls_.centres),
                             threads_);
    SparseChances all;
    for (Index i = 0, anchor = 0, other = 0; i < shapes_.size(); ++i) {
      const bool is_anchor = anchor < own.size() && rows_[anchor] == i;
      if (shapes_[i] >= 0) {
        for (const auto& [k, chance] : is_anchor ? own.of(anchor++) : placed.of(other++))
          all.add(k, chance);
      }
      all.end_object();
    }
    return all;
  }

  /// The shares count the nodes.
  Balls balls() const {
    Balls renumbered = balls_;
    for (std::vector<Share>& shares : renumbered.centres.shares) {
      for (Share& share : shares) share.object = rows_[share.object];
    }
    return renumbered;
  }

  /// Up to 1: how surely the objects thin out away from these centres, as they do in blobs and do
  /// not in the parts of a ring. It is the rank correlation of D² and the local scale.
  double thinning() const {
    double total = 0;
    for (Index k = 0; k < k_; ++k) {
      const std::vector<Share>& members = state_.centres.shares[k];
      const auto n = static_cast<double>(members.size());
      Eigen::VectorXd outward(members.size()), scales(members.size()), rank(members.size());
      for (Index s = 0; s < outward.size(); ++s) {
        outward[s] = state_.squares(k, members[s].object);
        scales[s] = terrain_.density.scale[rows_[members[s].object]];
      }
      double place = 0;
      for (const Index s : order_by(outward)) rank[s] = place++;
      for (const Index s : order_by(scales)) rank[s] -= n - place--;
      if (n > 1)
        total += state_.sizes[k] * (1 - 6 * squared_norm(entries(rank)) / (n * (n * n - 1)));
    }
    return total / sum(state_.sizes);
  }

  /// Whether nearly all of their spread is along the lines that join them.
  bool lie_on_a_line() const {
    constexpr double most_dimensions = 1.3;
    return fit_->dimensions(state_) < most_dimensions;
  }

 private:
  struct Anchors {
    std::vector<double> weights;
    Labels groups;
  };

  /// A few at least from each group that shares a piece and a shape, and all that have a link.
  Anchors choose_anchors(const Labels& pieces, Index most) {
    constexpr Index least_quota = 3;
    std::map<std::pair<int, int>, std::vector<Index>> groups;
    for (Index i = 0; i < shapes_.size(); ++i) {
      if (shapes_[i] >= 0) groups[{pieces[i], shapes_[i]}].push_back(i);
    }
    const auto weight = [&](Index i) {
      return around_.distinct().copies[i] * terrain_.density.heft[i];
    };
    std::vector<double> stands_for(shapes_.size());  // how many objects; 0 unless an anchor
    for (const Index i : around_.links().objects()) stands_for[i] = 1;
    Labels group_of(shapes_.size());
    int count = 0;
    for (const auto& [key, members] : groups) {
      const auto size = static_cast<Index>(members.size());
      const Index quota =
          std::min(size, std::max(least_quota, part_begin(size, most, shapes_.size())));
      for (const Index s : Random(0).spread_sample(size, quota))
        stands_for[members[s]] = static_cast<double>(size) / static_cast<double>(quota);
      for (const Index i : members) group_of[i] = count;
      ++count;
    }
    Anchors anchors;
    for (Index i = 0; i < shapes_.size(); ++i) {
      if (shapes_[i] >= 0) (stands_for[i] > 0 ? rows_ : others_).push_back(i);
    }
    anchors.groups.resize(std::ssize(rows_));
    for (Index s = 0; s < anchors.groups.size(); ++s) {
      anchors.weights.push_back(stands_for[rows_[s]] * weight(rows_[s]));
      anchors.groups[s] = group_of[rows_[s]];
    }
    return anchors;
  }

  const Neighbourhood& around_;
  const Terrain& terrain_;
  Labels shapes_;
  Index k_;
  Threads threads_;
  std::vector<Index> rows_, others_;  // the nodes that are anchors, and the rest of those kept
  std::unique_ptr<Objects> anchors_;
  std::optional<BallFit> fit_;
  BallState state_;
  Balls balls_;
};

}  // namespace soft_clustering::detail
