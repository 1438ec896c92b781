// What walks have found out about the references, and what follows for any other object.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/cells.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"
#include "soft_clustering/evclus/walks/balls.hpp"

namespace soft_clustering::detail {

struct Profiles {
  Eigen::MatrixXd chances{};         // K x n, in the walks' own order of the clusters
  std::vector<double> typicality{};  // n: from 1 amid other objects to almost 0 far from all

  bool is_outlier(Index i) const { return typicality[i] < 0.5; }
};

/// Up to this many times a neighbour's radius, an object is wholly typical.
inline double usual_excess(double tolerance) {
  constexpr double least_tolerance = 1.5;  // even in many dimensions, some come up to 1.25 radii
  constexpr double power = 0.6;            // so that at its square, the tolerance is well past
  return std::pow(std::max(tolerance, least_tolerance), power);
}

struct Evidence {
  Profiles profiles{};
  std::vector<double> radii{};   // of each reference; 0 for a copy, and for one that is set aside
  double tolerance = 1;          // see Isolation
  double unit = 1;               // of the balls' distances
  std::optional<Balls> balls{};  // if the clusters are round; their shares count the references

  void check(Index n_references, Index n_clusters) const {
    const auto within = [](Values values, double least, double most) {
      return std::all_of(values.begin(), values.end(),
                         [&](const double& x) { return is_finite(x) && x >= least && x <= most; });
    };
    constexpr double any = std::numeric_limits<double>::max();
    bool valid = profiles.chances.rows() == n_clusters && profiles.chances.cols() == n_references &&
                 std::ssize(profiles.typicality) == n_references &&
                 std::ssize(radii) == n_references && within(entries(profiles.chances), 0, 2) &&
                 within(profiles.typicality, 0, 1) && within(radii, 0, any) &&
                 largest_of(radii) > 0 && within({&tolerance, 1}, 1, any) &&
                 within({&unit, 1}, shortest_length, any);
    if (valid && balls) {
      for (const auto* values : {&balls->levels, &balls->steepness, &balls->centres.offsets})
        valid = valid && std::ssize(*values) == n_clusters && within(*values, -any, any);
      valid = valid && std::ssize(balls->centres.shares) == n_clusters;
      for (const std::vector<Share>& shares : balls->centres.shares) {
        valid = valid && !shares.empty();
        for (const auto& [i, weight] : shares)
          valid = valid && i >= 0 && i < n_references && within({&weight, 1}, 0, 1);
      }
    }
    if (!valid) refuse("the model's walks do not fit its references and clusters");
  }
};

/// Gives other objects their profiles.
class Profiler {
 public:
  Profiler(const Evidence& evidence, const Objects& references, const Threads& threads)
      : evidence_(evidence),
        cells_(references, searched(evidence), threads),
        balls_(evidence.balls) {
    if (!balls_) return;
    std::vector<Index> rows, place(references.size(), -1);
    for (const std::vector<Share>& shares : balls_->centres.shares) {
      for (const Share& share : shares) place[share.object] = 0;
    }
    for (Index i = 0; i < references.size(); ++i) {
      if (place[i] < 0) continue;
      place[i] = std::ssize(rows);
      rows.push_back(i);
    }
    for (std::vector<Share>& shares : balls_->centres.shares) {
      for (Share& share : shares) share.object = place[share.object];
    }
    anchors_ = references.part(rows);
    if (anchors_->is_euclidean()) means_ = anchors_->means(balls_->centres.shares, threads);
  }

  const Cells& cells() const { return cells_; }

  /// On one thread. `homes` are the objects' cells.
  Profiles operator()(const Objects& objects, std::span<const Index> homes) const {
    const Index k = evidence_.profiles.chances.rows();
    Profiles found{{}, std::vector<double>(objects.size(), 1)};
    if (balls_) {
      const MeanSquares squares(*anchors_, evidence_.unit, Threads(1));
      found.chances =
          balls_->chances(squares.from(objects, balls_->centres, means_.get()), Threads(1))
              .dense(k);
    } else {
      found.chances.resize(k, objects.size());
    }
    const Neighbours neighbours = cells_.search(objects, homes, n_neighbours);
    for (Index i = 0; i < objects.size(); ++i) {
      const std::span<double> chances = column(found.chances, i);
      const auto others = neighbours.of(i);
      if (others.empty()) {
        std::fill(chances.begin(), chances.end(), 1 / static_cast<double>(k));
        continue;
      }
      // A copy of a reference gets its chances. With gaps, 0 apart does not make a copy.
      const bool copy = others[0].d == 0 && (others.size() == 1 || others[1].d > 0);
      if (copy || !balls_) step_to(others.first(copy ? 1 : others.size()), chances);
      found.typicality[i] = typicality(others);
    }
    return found;
  }

 private:
  static constexpr Index n_neighbours = 8;  // a step seldom goes farther

  static std::vector<Index> searched(const Evidence& evidence) {
    std::vector<Index> rows;
    for (Index i = 0; i < std::ssize(evidence.radii); ++i) {
      if (evidence.radii[i] > 0) rows.push_back(i);
    }
    return rows;
  }

  /// One step of a walk, and then on from there.
  void step_to(std::span<const Neighbour> others, std::span<double> chances) const {
    std::fill(chances.begin(), chances.end(), 0);
    const double radius = evidence_.radii[others[0].who];
    double total = 0;
    for (const auto& [d, j] : others) {
      const double farther = (d - others[0].d) / radius;
      const double weight = farther == 0 ? 1 : std::exp(-farther * (d + others[0].d) / radius);
      add_scaled(chances, weight, column(evidence_.profiles.chances, j));
      total += weight;
    }
    multiply(chances, 1 / total);
  }

  /// It falls with the distance from the reference whose radius the object exceeds least, to
  /// nothing at the square of the usual excess.
  double typicality(std::span<const Neighbour> others) const {
    constexpr double trace = 0.01;  // so that an outlier's label is its nearest cluster
    double excess = std::numeric_limits<double>::max();
    for (const auto& [d, j] : others) excess = std::min(excess, d / evidence_.radii[j]);
    if (excess <= 1) return 1;
    return std::clamp(2 - std::log(excess) / std::log(usual_excess(evidence_.tolerance)), trace,
                      1.0);
  }

  const Evidence& evidence_;
  Cells cells_;
  std::optional<Balls> balls_;  // whose shares count the anchors
  std::unique_ptr<Objects> anchors_, means_;
};

}  // namespace soft_clustering::detail
