// K-means. Lloyd's iteration alone leaves two centres in one cluster and none in another. So the
// search adds spare centres where rows are served worst, and Ward's method takes as many away where
// they matter least.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "soft_clustering/core/seeding.hpp"
#include "soft_clustering/partition/lloyd.hpp"
#include "soft_clustering/partition/ward.hpp"

namespace soft_clustering::detail {

class KMeansSearch {
 public:
  KMeansSearch(const FloatRows& rows, Index k, Random& random)
      : rows_(rows), k_(k), random_(random), lloyd_(rows, k) {
    assert(k > 0);
  }

  /// d x K, or fewer if there are fewer distinct rows. It ends after `patience` rounds in a row
  /// that gain little.
  Matrix<float> best_centers(Index patience) {
    seed();
    if (lloyd_.size() < k_) return lloyd_.centers();
    Matrix<float> best;
    double least = std::numeric_limits<double>::max();
    for (Index round = 0, failures = 0; round <= most_rounds; ++round) {
      if (round > 0) split_costliest();
      lloyd_.iterate();
      merge_down();
      if (lloyd_.iterate()) lloyd_.iterate();
      const double inertia = lloyd_.inertia();
      failures = inertia < (1 - slight / static_cast<double>(k_)) * least ? 0 : failures + 1;
      lloyd_.move_to_means();
      if (inertia < least) std::tie(best, least) = std::pair(lloyd_.centers(), inertia);
      if (failures >= patience || least == 0) break;
    }
    return best;
  }

 private:
  /// A round splits an eighth of the clusters, and at least two.
  static constexpr Index split_divisor = 8, least_splits = 2;

  /// A gain is little below this share of one cluster's inertia.
  static constexpr double slight = 0.25;

  /// Data without clusters would go on gaining a little for ever.
  static constexpr Index most_rounds = 8;

  /// How far towards one of its rows a split cluster's second centre starts: enough to break the
  /// tie, and too little to lose the other rows.
  static constexpr float split_offset = 0.2F;

  /// K-means++ in a few batches, with K spare centres and at least 8. Then few clusters have none.
  void seed() {
    constexpr Index n_batches = 4, least_spares = 8;
    const Index count = k_ + std::max(k_, least_spares);
    std::vector<double> odds = rows_.weights;
    while (lloyd_.size() < count) {
      const Matrix<float> drawn =
          distinct_rows(draw_by_odds(odds, ceil_div(count, n_batches), random_));
      if (drawn.cols() == 0) break;
      lloyd_.add(drawn);
      odds = lloyd_.row_costs();
    }
  }

  Matrix<float> distinct_rows(const std::vector<Index>& listed) const {
    const Matrix<float> all = rows_.take(listed);
    const auto cells = [&](Index c) { return column(all, c); };
    std::vector<Index> drawn = all_indices(all.cols());
    std::sort(drawn.begin(), drawn.end(), [&](Index a, Index b) {
      return std::lexicographical_compare(cells(a).begin(), cells(a).end(), cells(b).begin(),
                                          cells(b).end());
    });
    const auto same = [&](Index a, Index b) {
      return std::equal(cells(a).begin(), cells(a).end(), cells(b).begin());
    };
    drawn.erase(std::unique(drawn.begin(), drawn.end(), same), drawn.end());
    return take_centers(all, drawn);
  }

  /// Each gets a second centre, towards one of its rows, which is drawn by its cost.
  void split_costliest() {
    const std::vector<double> costs = lloyd_.row_costs();
    const std::vector<int>& labels = lloyd_.labels();
    Eigen::VectorXd totals = Eigen::VectorXd::Zero(k_);
    for (Index i = 0; i < rows_.n; ++i) totals[labels[i]] += costs[i];
    const std::vector<Index> order = order_by(totals);
    std::vector<Index> member(k_);
    for (double& total : totals) total *= random_.uniform();
    for (Index i = 0; i < rows_.n; ++i) {
      if (totals[labels[i]] >= 0) member[labels[i]] = i;
      totals[labels[i]] -= costs[i];
    }
    Matrix<float> more(rows_.d, std::clamp(k_ / split_divisor, std::min(least_splits, k_), k_));
    for (Index c = 0; c < more.cols(); ++c) {
      const Index j = order[k_ - 1 - c];
      const auto center = lloyd_.centers().col(j);
      more.col(c) = center + split_offset * (rows_.take({member[j]}) - center);
    }
    lloyd_.add(more);
  }

  void merge_down() {
    lloyd_.move_to_means();
    lloyd_.merge(Ward(lloyd_.centers(), lloyd_.cluster_weights(), rows_.threads).cut(k_));
  }

  const FloatRows& rows_;
  Index k_;
  Random& random_;
  Lloyd lloyd_;
};

/// The share of the rows' scatter about their mean that lies between K quickly found clusters.
inline double explained_share(const FloatRows& rows, Index k, Random& random) {
  Lloyd one(rows, 1), many(rows, k);
  one.add(rows.take({0}));
  one.iterate();
  many.add(KMeansSearch(rows, k, random).best_centers(0));
  return one.inertia() > 0 ? 1 - many.inertia() / one.inertia() : 0;
}

struct KMeansOptions {
  std::vector<double> weights{};  // n, at least 0 and not all 0; none if all are 1
  std::uint64_t seed = 0;
  Threads threads{1};
  Index patience = 3;    // rounds in a row that gain little end the search; 0 only seeds and merges
  Index max_iter = 100;  // of the last run of Lloyd's
  double tol = 1e-5;     // which ends when the inertia falls by no more than this share
};

struct KMeansResult {
  Labels labels;          // n: the nearest centre
  Matrix<float> centers;  // K x d
  double inertia;         // Σ weight times squared distance
};

inline FloatRows float_rows(const Matrix<float>& table, const KMeansOptions& options) {
  assert(options.weights.empty() || std::ssize(options.weights) == table.rows());
  return {options.weights.empty() ? std::vector<double>(table.rows(), 1) : options.weights,
          table.cols(), [&](Index i, Index f) { return table(i, f); }, options.threads};
}

/// `centers` are d x K, in the units of the rows.
inline KMeansResult run_lloyd(const FloatRows& rows, const Matrix<float>& centers,
                              const KMeansOptions& options) {
  Lloyd lloyd(rows, centers.cols());
  lloyd.add(centers);
  double inertia = lloyd.inertia();
  for (Index done = 0; done < options.max_iter && lloyd.iterate(); ++done) {
    const double before = std::exchange(inertia, lloyd.inertia());
    if (before - inertia <= options.tol * inertia) break;
  }
  return {Eigen::Map<const Labels>(lloyd.labels().data(), rows.n),
          rows.leave<float>(lloyd.centers()), inertia * rows.unit * rows.unit};
}

/// K clusters of a finite n x d table, or as many as it has distinct rows of weight.
inline KMeansResult k_means(const Matrix<float>& table, Index k,
                            const KMeansOptions& options = {}) {
  const FloatRows rows = float_rows(table, options);
  Random random(options.seed);
  return run_lloyd(rows, KMeansSearch(rows, k, random).best_centers(options.patience), options);
}

}  // namespace soft_clustering::detail
