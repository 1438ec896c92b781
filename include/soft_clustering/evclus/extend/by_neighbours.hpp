// Placing objects under an ensemble. An object gets the mean masses of its nearest references, by
// inverse distance, which follows clusters of any shape. With many features those neighbours are
// often in other clusters, so each mass is then multiplied by the discriminant's chance for the
// object, over its mean chance for the neighbours. Where the discriminant is flat, or wrong alike
// for all of them, that changes nothing.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "soft_clustering/dissimilarity/neighbours.hpp"
#include "soft_clustering/evclus/extend/fit_discriminant.hpp"
#include "soft_clustering/evclus/model.hpp"
#include "soft_clustering/evclus/scaling/ensemble_scale.hpp"

namespace soft_clustering::detail {

/// Of its nearest reference. With gaps, an object may be 0 from several, and is then a copy of
/// none.
inline bool is_copy(std::span<const Neighbour> nearest) {
  constexpr double rounding = 1e-4;  // of the next distance; a row may have passed through float
  return nearest.size() == 1 ? nearest[0].d == 0 : nearest[0].d < rounding * nearest[1].d;
}

class NeighbourPlacer {
 public:
  /// `labels` are those of the references. The model must outlive it.
  NeighbourPlacer(const Objects& references, const EVCLUSModel& model, const Labels& labels)
      : discriminant_(model.discriminant),
        k_(model.n_clusters),
        beyond_(model.focal_sets.has_empty_set() ? k_ + 1 : k_),
        masses_(transposed(model.masses)) {
    for (Index j = 0; j < masses_.cols(); ++j)
      spreads_.push_back(spread(column(masses_, j).first(k_)));
    if (discriminant_.anchors.empty()) return;
    anchors_ = references.part(discriminant_.anchors);
    matches_ = best_matches(SparseRows(labels, k_), discriminant_.chances);
  }

  /// Sets the rows of `masses` from `first` on. On one thread.
  void place(const Objects& objects, const Neighbours& nearest, Values typicality, Index first,
             Eigen::MatrixXd& masses) const {
    Eigen::MatrixXd squares(0, objects.size());
    if (anchors_) squares = to_anchors(objects, *anchors_, Threads(1));
    std::vector<double> own(masses.cols());
    Workspace space{SparseSum(k_)};
    for (Index i = 0; i < objects.size(); ++i) {
      std::fill(own.begin(), own.end(), 0);
      if (nearest.of(i).empty()) {
        own[k_] = 1;
      } else if (is_copy(nearest.of(i))) {
        add_scaled(own, 1, column(masses_, nearest.of(i)[0].who));
      } else {
        interpolate(nearest.of(i), column(squares, i), kept_evidence(typicality[i]), space, own);
      }
      for (Index a = 0; a < masses.cols(); ++a) masses(first + i, a) = own[a];
    }
  }

 private:
  struct Workspace {
    SparseSum theirs;  // the discriminant's mean chances for the neighbours
    std::vector<double> weights{}, odds{};
    std::vector<Index> clusters{};  // on which the neighbours have mass
  };

  /// The chance that two draws in proportion to some values differ.
  static double spread(Values values) {
    const double total = sum(values);
    return total > 0 ? 1 - squared_norm(values) / total / total : 0;
  }

  void interpolate(std::span<const Neighbour> nearest, std::span<double> to_anchors, double typical,
                   Workspace& space, std::span<double> masses) const {
    space.weights.clear();
    for (const auto& [d, j] : nearest) {
      const double closeness = d > 0 ? nearest[0].d / d : 1;
      space.weights.push_back(closeness * closeness * closeness * closeness);
    }
    multiply(space.weights, 1 / sum(space.weights));
    double their_spread = 0;
    for (std::size_t s = 0; s < nearest.size(); ++s) {
      add_scaled(masses, space.weights[s], column(masses_, nearest[s].who));
      their_spread += space.weights[s] * spreads_[nearest[s].who];
    }
    if (anchors_) correct(nearest, to_anchors, space, masses);
    // An object that is more torn than its neighbours lies between their clusters.
    const double doubt = std::max(spread(masses.first(k_)) - their_spread, 0.0);
    multiply(masses, typical * (1 - doubt) / sum(masses));
    masses[k_] += typical * doubt;
    masses[beyond_] += 1 - typical;
  }

  void correct(std::span<const Neighbour> nearest, std::span<double> to_anchors, Workspace& space,
               std::span<double> masses) const {
    constexpr double surprise = 0.02;  // the chance that the discriminant is wrong where it is sure
    auto& [theirs, weights, odds, clusters] = space;
    clusters.clear();
    for (Index k = 0; k < k_; ++k) {
      if (masses[k] > 0) clusters.push_back(k);
    }
    if (clusters.size() < 2) return;
    square_in_units(to_anchors, discriminant_.unit);
    odds.clear();
    for (const Index k : clusters) {
      const Index c = matches_[k].column;
      odds.push_back(discriminant_.offsets[c] +
                     dot(to_anchors, column(discriminant_.coefficients, c)));
    }
    exponentiate(odds);
    double their_doubt = 0;
    for (std::size_t s = 0; s < nearest.size(); ++s) {
      const auto chances = discriminant_.chances.row(nearest[s].who);
      theirs.add(chances, weights[s]);
      for (const auto& [c, chance] : chances) their_doubt += weights[s] * chance * (1 - chance);
    }
    for (std::size_t s = 0; s < clusters.size(); ++s)
      masses[clusters[s]] *=
          (odds[s] + surprise) / (theirs[matches_[clusters[s]].column] + surprise);
    multiply(masses.subspan(k_), (spread(odds) + surprise) / (their_doubt + surprise));
    theirs.clear();
  }

  const Discriminant& discriminant_;
  Index k_, beyond_;        // K, and the focal set of what is not typical
  Eigen::MatrixXd masses_;  // focal sets x references
  std::vector<double> spreads_;
  std::unique_ptr<Objects> anchors_;
  std::vector<SparseRows::Entry> matches_;  // for each cluster, that of the discriminant
};

}  // namespace soft_clustering::detail
