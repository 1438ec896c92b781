// From a neighbourhood and K to each reference's chances: by shapes, or by round clusters.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "soft_clustering/evclus/walks/evidence.hpp"
#include "soft_clustering/evclus/walks/round_clusters.hpp"
#include "soft_clustering/evclus/walks/shapes.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"

namespace soft_clustering::detail {

class EvidenceGatherer {
 public:
  /// With fewer distinct objects than clusters, the last clusters stay empty.
  EvidenceGatherer(Neighbourhood& around, Index n_clusters, Index most_anchors,
                   const Threads& threads)
      : around_(around),
        terrain_(around.terrain(n_clusters)),
        n_clusters_(n_clusters),
        k_(std::min(n_clusters, around.distinct().size())),
        threads_(threads),
        shapes_(find_all_shapes()),
        round_(around, terrain_, shapes_[0], k_, most_anchors, threads),
        round_labels_(round_.chances().likeliest()) {}

  /// How often a step leaves one of the round clusters.
  double leakage() const { return terrain_.leakage(round_labels_, k_, judging_toll); }

  Evidence gather() {
    const Labels& shapes = most_agreed_shapes();
    if (k_ < n_clusters_ || beats_round_clusters(shapes)) {
      return complete(
          walk_to_cores(terrain_.views[0]->graph, terrain_.density.scale, shapes, k_, threads_),
          std::nullopt);
    }
    round_.try_mixture();
    return complete(round_.chances(), round_.balls());
  }

 private:
  static constexpr double judging_toll = 0.05;  // a cut of less than one edge is no surer than that

  std::vector<Labels> find_all_shapes() {
    std::vector<Labels> shapes(terrain_.views.size());
    terrain_.for_each_view(threads_,
                           [&](Index v) { shapes[v] = find_shapes(*terrain_.views[v], k_); });
    keep_all_but_strays(shapes[0]);
    terrain_.for_each_view(threads_, [&](Index v) {
      attach_islands(*terrain_.views[v], around_.nodes(), kept_, shapes[v]);
    });
    return shapes;
  }

  /// An island that no cluster reaches is set aside if it is much smaller than they are.
  void keep_all_but_strays(const Labels& shapes) {
    constexpr double much_smaller = 0.2;
    const Labels components = terrain_.views[0]->hierarchy.pieces(0);
    std::vector<double> islands(shapes.size()), clusters(k_);
    for (Index i = 0; i < shapes.size(); ++i) {
      const double weight = around_.distinct().copies[i] * terrain_.density.heft[i];
      (shapes[i] >= 0 ? clusters[shapes[i]] : islands[components[i]]) += weight;
    }
    const double least = much_smaller * sum(clusters) / static_cast<double>(k_);
    for (Index i = 0; i < shapes.size(); ++i) {
      kept_.push_back(shapes[i] >= 0 ||
                      (!terrain_.density.outlier[i] && islands[components[i]] > least));
    }
  }

  const Labels& most_agreed_shapes() const {
    std::vector<double> agreement;
    for (const Labels& own : shapes_) agreement.push_back(adjusted_rand_index(own, round_labels_));
    for (std::size_t a = 0; a < shapes_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const double index = adjusted_rand_index(shapes_[a], shapes_[b]);
        agreement[a] += index;
        agreement[b] += index;
      }
    }
    return shapes_[place_of_largest(agreement)];
  }

  /// Shapes are made to leak little, so they must leak much less; and the more the objects thin out
  /// around the centres, the less.
  bool beats_round_clusters(const Labels& shapes) const {
    // Shares of the other's leakage. On a line, one gap by chance is a whole cut, and they abound.
    constexpr double much_less = 0.3, enough_elsewhere = 1.1, enough_on_a_line = 0.6;
    constexpr double all_but_strays = 0.95;  // such a cluster says nothing about the bulk
    std::vector<double> sizes(k_);
    for (Index i = 0; i < shapes.size(); ++i) {
      if (shapes[i] >= 0) sizes[shapes[i]] += around_.distinct().copies[i];
    }
    if (!has_every_cluster(shapes, k_) || largest_of(sizes) > all_but_strays * sum(sizes))
      return false;

    const auto ours = static_cast<double>(around_.links().broken_by(shapes));
    const auto theirs = static_cast<double>(around_.links().broken_by(round_labels_));
    if (std::abs(ours - theirs) > std::sqrt(ours + theirs)) return ours < theirs;

    const double thinning = round_.thinning();
    const double enough = round_.lie_on_a_line()
                              ? std::min(much_less, enough_on_a_line - thinning)
                              : std::clamp(enough_elsewhere - thinning, much_less, 1.0);
    return terrain_.leakage(shapes, k_, judging_toll) < enough * leakage();
  }

  /// Makes each cluster sure of the object that is likeliest to be in it, so that no fit of the
  /// masses can leave it empty. An empty one takes an object that another can spare.
  std::vector<Index> pin_clusters(Eigen::MatrixXd& chances) const {
    Labels labels = likeliest(chances);
    std::vector<Index> pins(k_, -1);
    const auto offer = [&](Index i, Index k) {
      if (pins[k] < 0 || chances(k, i) > chances(k, pins[k])) pins[k] = i;
    };
    for (Index i = 0; i < labels.size(); ++i) {
      if (kept_[i]) offer(i, labels[i]);
    }
    for (int k = 0; k < k_; ++k) {
      const bool empty = pins[k] < 0;
      for (Index i = 0; empty && i < labels.size(); ++i) {
        if (kept_[i] && pins[labels[i]] != i) offer(i, k);
      }
      labels[pins[k]] = k;
      for (Index c = 0; c < n_clusters_; ++c) chances(c, pins[k]) = c == k ? 1 : 0;
    }
    return pins;
  }

  /// Those that were set aside, and those that are far sparser than the rest of their cluster, such
  /// as a bridge to another. They are profiled as new objects are, and vouch for none.
  std::vector<Index> find_strays(const Labels& labels, const std::vector<Index>& spared) const {
    const Density& density = terrain_.density;
    std::vector<std::vector<double>> radii(n_clusters_);
    for (Index i = 0; i < labels.size(); ++i) {
      if (kept_[i]) radii[labels[i]].push_back(density.radius[i]);
    }
    std::vector<double> fences;
    for (std::vector<double>& own : radii) {
      // In a handful of objects, each may be the one that holds the cluster.
      const bool handful = std::ssize(own) <= Horizon::most;
      fences.push_back(handful ? Neighbour::unknown
                               : usual_excess(density.tolerance) *
                                     select_quantile(own, Isolation::ordinary));
    }
    constexpr double wide =
        0.1;  // of the whole; the tail of a large cluster is sparse, but less so
    std::vector<Index> strays;
    for (Index i = 0; i < labels.size(); ++i) {
      const bool sparse = kept_[i] && density.radius[i] > fences[labels[i]] &&
                          density.radius[i] > wide * around_.distinct().remoteness[i];
      if (!kept_[i] || (sparse && !std::binary_search(spared.begin(), spared.end(), i)))
        strays.push_back(i);
    }
    return strays;
  }

  /// From the nodes that were kept to all references.
  Evidence complete(SparseChances found, std::optional<Balls> balls) const {
    const Density& density = terrain_.density;
    const Distinct& distinct = around_.distinct();
    Eigen::MatrixXd chances =
        Reconciler(around_.links(), distinct.size())(std::move(found), k_).dense(n_clusters_);
    const std::vector<Index> spared = united(pin_clusters(chances), around_.links().objects());
    if (k_ == 1) chances.setConstant(1 / static_cast<double>(n_clusters_));
    Evidence evidence{{std::move(chances), std::vector<double>(distinct.size(), 1)},
                      density.radius,
                      density.tolerance,
                      density.unit,
                      std::move(balls)};
    const std::vector<Index> strays = find_strays(likeliest(evidence.profiles.chances), spared);
    for (const Index i : strays) evidence.radii[i] = 0;
    if (!strays.empty()) {
      const Profiler profile(evidence, around_.nodes(), threads_);
      const auto some = around_.nodes().part(strays);
      const Profiles theirs = profile(*some, profile.cells().locate(*some, threads_));
      for (Index s = 0; s < some->size(); ++s) {
        std::copy_n(&theirs.chances(0, s), n_clusters_, &evidence.profiles.chances(0, strays[s]));
        evidence.profiles.typicality[strays[s]] = theirs.typicality[s];
      }
    }

    evidence.profiles = {take_columns(evidence.profiles.chances, distinct.original),
                         taken(evidence.profiles.typicality, distinct.original)};
    std::vector<double> radii(distinct.original.size());
    for (Index i = 0; i < distinct.size(); ++i) radii[distinct.rows[i]] = evidence.radii[i];
    evidence.radii = std::move(radii);
    for (Index k = 0; evidence.balls && k < k_; ++k) {
      for (Share& share : evidence.balls->centres.shares[k])
        share.object = distinct.rows[share.object];
    }
    return evidence;
  }

  const Neighbourhood& around_;
  const Terrain& terrain_;
  Index n_clusters_, k_;
  Threads threads_;
  std::vector<bool> kept_;      // for each node: not set aside as an outlier
  std::vector<Labels> shapes_;  // for each view
  RoundClusters round_;
  Labels round_labels_;
};

}  // namespace soft_clustering::detail
