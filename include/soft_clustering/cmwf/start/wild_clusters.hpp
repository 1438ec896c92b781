// Keeping wild rows from taking the centres of a start. The distances here are squared, and so are
// the factors between them.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/cmwf/start/cluster_sizes.hpp"
#include "soft_clustering/cmwf/start/hard_centers.hpp"

namespace soft_clustering::detail {

/// Fewer rows than this are no group, however close together.
inline constexpr Index least_rows_in_group = 3;

/// Hard centres, and the distance from them beyond which a row is set aside.
template <class T>
struct FencedStart {
  Prototypes<T> prototypes;
  double fence = std::numeric_limits<double>::max();
  bool holds_sample = false;  // whether it is known that no row of the sample is beyond it
};

/// A search gives a centre to whatever lowers the objective most, and a few far rows often do. This
/// searches again without them, and gives a far group its centre back only if K leaves room.
template <class T>
class WildClusterGuard {
 public:
  WildClusterGuard(BlockScanner<T>& sample, FitContext<T>& context)
      : sample_(sample), context_(context), k_(context.options.n_clusters) {}

  /// `first` is what the search found on all of the sample.
  FencedStart<T> review(const Prototypes<T>& first) {
    Prototypes<T> start = first;
    Bulk bulk = find_bulk(start);
    const double first_extent = bulk.extent;
    for (Index round = 0; round < most_rounds && set_aside_suspects(start, bulk); ++round) {
      start.centers = find_hard_centers(sample_, context_);
      if (start.centers.rows() < k_) return keep(first, first_extent);  // too few rows are left
      bulk = find_bulk(start);
    }
    if (sample_.aside().empty()) {
      const double farthest = largest_of(bulk.sizes.nearest().distance);
      if (context_.samples_all_rows && farthest <= bulk.extent) return {start, bulk.extent, true};
      const double limit = fence(bulk.sizes, bulk.extent);
      return {start, limit, farthest <= limit};
    }

    std::vector<Index> movable = all_indices(k_);
    Eigen::VectorXd lightness(groups_.size());
    for (Index g = 0; g < lightness.size(); ++g) lightness[g] = -groups_[g].weight;
    Index seated = 0;
    double widest_group = 0;
    for (const Index g : order_by(lightness)) {
      const Group& group = groups_[g];
      if (!move_spare_center(sample_, start, movable, group.center)) break;
      widest_group = std::max(widest_group, group.radius);
      ++seated;
    }
    if (seated == n_suspects_) return keep(first, first_extent);
    return {start, fence(bulk.sizes, bulk.extent, widest_group)};
  }

 private:
  /// A small cluster is suspect from 3 radii off the bulk, which is 5 standard deviations in the
  /// plane.
  static constexpr double suspect_radii = 3 * 3;

  /// A cluster is small below a fifth of an equal share, and never from a fifteenth of all rows.
  static constexpr double small_share = 0.2, least_divisor = 3;

  /// A suspect is a group if its radius is under half its distance from the bulk.
  static constexpr double group_radius = 0.5 * 0.5;

  /// Each round uncovers rows that wilder ones hid. Heavy tails take two or three.
  static constexpr Index most_rounds = 8;

  /// The clusters that are not small.
  struct Bulk {
    ClusterSizes sizes;
    std::vector<Index> clusters{}, others{};
    double radius = 0;  // the largest of theirs
    double extent = 0;  // the largest distance between two of them
  };

  struct Group {
    Matrix<T> center;
    double weight, radius;
  };

  /// Where a row is an outlier even of the widest cluster. No row within the table's own extent is
  /// wild.
  static double fence(const ClusterSizes& sizes, double extent, double widest_group = 0) {
    const auto [radii, tolerance] = sizes.spread();
    const double widest = std::max(std::pow(largest_of(radii), 2), widest_group);
    return unless_zero(std::max(tolerance * tolerance * widest, extent));
  }

  /// Tied values can make every distance 0.
  static double unless_zero(double limit) {
    return limit > 0 ? limit : std::numeric_limits<double>::max();
  }

  Bulk find_bulk(const Prototypes<T>& prototypes) {
    Bulk bulk{ClusterSizes(sample_, prototypes)};
    const std::vector<double>& weights = bulk.sizes.weights();
    const double limit = small_share * sum(weights) / std::max<double>(k_, least_divisor);
    for (Index j = 0; j < k_; ++j) (weights[j] > limit ? bulk.clusters : bulk.others).push_back(j);
    const Eigen::MatrixXd gaps = sample_.geometry().between(prototypes);
    for (const Index j : bulk.clusters) {
      bulk.radius = std::max(bulk.radius, bulk.sizes.radius(j));
      for (const Index other : bulk.clusters) bulk.extent = std::max(bulk.extent, gaps(other, j));
    }
    return bulk;
  }

  /// If a small cluster lies far from the bulk, sets aside all rows that do, and returns true.
  bool set_aside_suspects(const Prototypes<T>& start, const Bulk& bulk) {
    if (bulk.others.empty() || context_.monitor.cancelled()) return false;
    const Nearest from_bulk = find_nearest(sample_, take_clusters(start, bulk.clusters));
    const auto off_bulk = [&](Index i) { return from_bulk.distance[i]; };
    const double reach = unless_zero(std::max(suspect_radii * bulk.radius, bulk.extent));
    const Index before = n_suspects_;
    for (const Index j : bulk.others) {
      const double distance = bulk.sizes.quantile(j, 0.5, off_bulk);
      if (distance <= reach) continue;
      ++n_suspects_;
      const double radius = bulk.sizes.radius(j);
      if (sample_.points().count(bulk.sizes.rows(j)) >= least_rows_in_group &&
          radius < group_radius * distance) {
        groups_.push_back({start.centers.row(j), bulk.sizes.weights()[j], radius});
      }
    }
    if (n_suspects_ == before) return false;
    sample_.also_set_aside([&](Index i) { return off_bulk(i) > reach; });
    return true;
  }

  /// All of its clusters are real.
  FencedStart<T> keep(const Prototypes<T>& start, double extent) {
    sample_.set_aside({});
    return {start, fence(ClusterSizes(sample_, start), extent)};
  }

  BlockScanner<T>& sample_;
  FitContext<T>& context_;
  Index k_;
  Index n_suspects_ = 0;
  std::vector<Group> groups_;
};

}  // namespace soft_clustering::detail
