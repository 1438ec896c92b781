// The objects as the members of an ensemble see them. Copies would be each other's only neighbours,
// and a column of few values would part the neighbours into layers, so both are dealt with first.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/core/sparse_input.hpp"
#include "soft_clustering/dissimilarity/graph_objects.hpp"
#include "soft_clustering/ensemble/space.hpp"

namespace soft_clustering::detail {

/// The distance within which objects are near copies, such as repeated measurements, or 0 if the
/// typical object has none. It lies at a jump in the distance from one neighbour to the next.
inline double near_copy_distance(const Space& space) {
  constexpr double jump = 2;  // times the step that points on a line would have
  double before = space.median_reach(1);
  for (Index rank = 2; rank <= Space::most_neighbours; ++rank) {
    const double now = space.median_reach(rank);
    if (now / jump / rank > before / (rank - 1)) return std::sqrt(before) * std::sqrt(now);
    before = now;
  }
  return 0;
}

/// The step between a column's values, or 0 if two of them are within `radius` of each other.
inline double step_between_values(PanelSpan<const double> x, Index n, Index f, double radius) {
  std::vector<double> values;
  for (Index i = 0; i < n; ++i) {
    const auto above = std::lower_bound(values.begin(), values.end(), x(i, f) - radius);
    if (above == values.end() || *above > x(i, f) + radius) {
      values.insert(above, x(i, f));
    } else if (*above != x(i, f)) {
      return 0;
    }
  }
  double step = 0;
  for (std::size_t v = 1; v < values.size(); ++v)
    step = v == 1 ? values[1] - values[0] : std::min(step, values[v] - values[v - 1]);
  return step;
}

/// The features, with each value spread evenly over its column's step if neighbours do not reach
/// across that. None if no column has such a step.
inline std::optional<Eigen::MatrixXd> dithered(const Space& space) {
  if (!space.objects->is_euclidean()) return std::nullopt;
  const Index n = space.size(), d = space.objects->features().dims();
  const PanelSpan<const double> x =
      space.objects->features().upcoming(0, space.objects->n_panels());
  constexpr Index n_probes = 100;  // enough for a median
  std::vector<double> squares, steps(d), spreads(d);
  for (const Index i : Random(0).spread_sample(n, n_probes)) {
    const auto nearer = space.neighbours.of(i, Space::most_neighbours / 2);
    double& square = squares.emplace_back();
    for (Index f = 0; !nearer.empty() && f < d; ++f)
      square += std::pow(x(i, f) - x(nearer.back().who, f), 2);
  }
  const double radius =
      std::sqrt(select_quantile(squares, 0.5)) / 2;  // few edges are made of longer steps
  for (Index f = 0; f < d; ++f) steps[f] = step_between_values(x, n, f, radius);
  if (d == 1 || largest_of(steps) == 0) return std::nullopt;
  Eigen::MatrixXd rows(n, d);
  x.columns(0, d).copy_to(rows.data(), n, n);
  // Among zeros a step is a rare word and no layer, and sparse storage must give the same clusters.
  if (is_mostly_zeros(n, d, 1.0 * (rows.size() - std::ranges::count(entries(rows), 0))))
    return std::nullopt;
  for (Index f = 0; f < d; ++f) {
    std::vector<double> values(&rows(0, f), &rows(0, f) + n);
    spreads[f] = select_quantile(values, 0.84) - select_quantile(values, 0.16);
  }
  Random random(0);
  for (Index f = 0; f < d; ++f) {
    // A step that is wider than all other columns spread is a real gap, and stays one.
    const double own = std::exchange(spreads[f], 0),
                 width = std::min(steps[f], largest_of(spreads));
    spreads[f] = own;
    for (double& value : column(rows, f)) value += width * (random.uniform() - 0.5);
  }
  return rows;
}

/// Lengths for edges that all have the same value: 1 over the share of their neighbours that the
/// two ends have in common, where each counts as a neighbour of itself.
inline Space by_shared_neighbours(const Space& space) {
  Neighbours lengths(space.size(), Space::most_neighbours);
  std::vector<Index> neighbour_of(space.size(), -1);
  for (Index i = 0; i < space.size(); ++i) {
    const auto own = space.neighbours.of(i);
    neighbour_of[i] = i;
    for (const auto& [d, j] : own) neighbour_of[j] = i;
    Neighbour* slot = lengths.slots(i).data();
    for (const auto& [d, j] : own) {
      const auto theirs = space.neighbours.of(j);
      double shared = 1;
      for (const Neighbour& other : theirs) shared += neighbour_of[other.who] == i ? 1 : 0;
      *slot++ = {std::sqrt((own.size() + 1.0) * (theirs.size() + 1.0)) / shared, j};
    }
    std::sort(lengths.slots(i).data(), slot);
  }
  return {space.objects, std::move(lengths)};
}

/// One node for each reference and its copies.
class Nodes {
 public:
  /// `originals` has the first copy of each reference. The references must outlive the nodes.
  Nodes(const Objects& references, const std::vector<Index>& originals, Index n_clusters,
        const Threads& threads)
      : rows(all_indices(references.size())), node_of(rows), copies(rows.size(), 1) {
    merge(references, originals, threads);
    const std::vector<Index> near_originals = find_near_copies();
    Index count = 0;
    for (Index i = 0; i < size(); ++i) count += near_originals[i] == i ? 1 : 0;
    if (count < size() && count >= nodes_per_cluster * n_clusters) {
      most_clusters = count / nodes_per_cluster;
      merge(references, near_originals, threads);
    }
  }

  Index size() const { return std::ssize(rows); }

  /// Under the caller's dissimilarities.
  const Space& measured() const { return *measured_; }

  /// What the members cluster.
  const Space& smooth(const Threads& threads) {
    const SparseRows* edges = measured_->objects->edges();
    if (!smooth_ && edges && is_unweighted(*edges)) smooth_ = by_shared_neighbours(*measured_);
    if (!smooth_) {
      std::optional<Eigen::MatrixXd> spread = dithered(*measured_);
      smooth_ = spread ? Space::of(std::move(*spread), threads) : *measured_;
    }
    return *smooth_;
  }

  std::vector<Index> rows;     // for each node, its first reference
  std::vector<Index> node_of;  // for each reference
  std::vector<double> copies;  // for each node, how many references it stands for
  Index most_clusters = std::numeric_limits<Index>::max();  // that these nodes serve

 private:
  /// With fewer, what looks like near copies may be the clusters themselves.
  static constexpr Index nodes_per_cluster = 10;

  void merge(const Objects& references, const std::vector<Index>& originals,
             const Threads& threads) {
    std::vector<Index> number(size()), firsts;
    std::vector<double> counts;
    for (Index i = 0; i < size(); ++i) {
      number[i] = originals[i] == i ? std::ssize(firsts) : number[originals[i]];
      if (originals[i] == i) {
        firsts.push_back(rows[i]);
        counts.push_back(0);
      }
      counts[number[i]] += copies[i];
    }
    std::tie(rows, copies, node_of) = std::tuple(firsts, counts, taken(number, node_of));
    std::shared_ptr<const Objects> objects(std::shared_ptr<void>(), &references);  // not owned
    if (size() < references.size() && references.edges()) {
      // An edge may end at any of the copies.
      const std::vector<double> no_depths(references.size());
      objects = std::make_shared<GraphObjects>(
          contracted(*references.edges(), node_of, size(), no_depths, size()), threads);
    } else if (size() < references.size()) {
      objects = references.part(rows);
    }
    measured_ = Space::of(std::move(objects), threads);
  }

  std::vector<Index> find_near_copies() const {
    const double within = near_copy_distance(*measured_);
    std::vector<Index> originals = all_indices(size());
    for (Index i = 0; i < size(); ++i) {
      for (const auto& [d, j] : measured_->neighbours.of(i)) {
        if (d < within && j < i) originals[i] = std::min(originals[i], originals[j]);
      }
    }
    return originals;
  }

  std::optional<Space> measured_, smooth_;
};

}  // namespace soft_clustering::detail
