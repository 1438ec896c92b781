// Finding the centres from which the final run starts, on a sample.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/cmwf/descent.hpp"
#include "soft_clustering/cmwf/options.hpp"
#include "soft_clustering/core/seeding.hpp"

namespace soft_clustering::detail {

template <class T>
class StartSearch {
 public:
  StartSearch(BlockScanner<T>& sample, const CMWFOptions& options, Monitor& monitor, Random& random)
      : sample_(sample), options_(options), monitor_(monitor), random_(random) {}

  /// Fewer than K rows if the sample has fewer distinct points.
  Matrix<T> seeds() {
    const Points<T>& points = sample_.points();
    const Eigen::VectorXd odds =
        points.weights().size() > 0 ? points.weights() : Eigen::VectorXd::Ones(points.rows());
    return rows_as_centers(points,
                           greedy_seeds(entries(odds), options_.n_clusters, costs(), random_));
  }

  /// Far enough to tell one optimum from another.
  Descent<T> settle(const MembershipStep<T>& step, Matrix<T> centers) {
    return descend(sample_, step, std::move(centers), {100, 1e-5, true}, monitor_);
  }

  /// The best of n_init starts, of which `first` is one.
  Matrix<T> best_centers(const MembershipStep<T>& step, Descent<T> first) {
    Descent<T> best = relocate(step, std::move(first));
    for (Index start = 1; start < options_.n_init && !monitor_.cancelled(); ++start) {
      Matrix<T> centers = seeds();
      if (centers.rows() < options_.n_clusters) continue;
      Descent<T> run = settle(step, std::move(centers));
      if (std::abs(run.objective - best.objective) <= same_optimum * best.objective) continue;
      run = relocate(step, std::move(run));
      if (run.objective < best.objective) best = std::move(run);
    }
    return best.centers;
  }

  /// The largest cosine between two columns of memberships. It is near 1 for centres that act as
  /// one, and about 0.2 for neighbours that merely touch.
  double overlap(const MembershipStep<T>& step, const Matrix<T>& centers) {
    const Index k = centers.rows();
    Eigen::MatrixXd partial = Eigen::MatrixXd::Zero(k * k, sample_.tasks(k));
    sample_.scan(centers, [&](auto block) {
      block.step.want_memberships = true;
      step(block.step);
      for (Index i = 0; i < block.x.count * panel_rows<T>; ++i) {
        const T weight = block.step.row_weights[i];
        for (Index j = 0; weight != 1 && j < k; ++j) block.distances(i, j) *= std::sqrt(weight);
      }
      simd::add_inner_products<T>(block.distances, block.distances, &partial(0, block.task), k);
    });
    const Eigen::VectorXd gram = partial.rowwise().sum();
    double largest = 0;
    for (Index a = 0; a < k; ++a) {
      for (Index b = 0; b < a; ++b) {
        if (gram[a * k + b] > 0)
          largest = std::max(
              largest, gram[a * k + b] / std::sqrt(gram[a * k + a]) / std::sqrt(gram[b * k + b]));
      }
    }
    return largest;
  }

 private:
  static constexpr double same_optimum = 5e-5;

  CostColumns costs() {
    return [this](const std::vector<Index>& rows) {
      return serving_costs(sample_, rows_as_centers(sample_.points(), rows));
    };
  }

  /// Leaves a local optimum by moving the least useful centre to where one is most needed.
  Descent<T> relocate(const MembershipStep<T>& step, Descent<T> run) {
    const Index k = options_.n_clusters;
    for (Index failures = 0, moves = 0; k > 1 && failures < 2 && moves < k + 8; ++moves) {
      if (monitor_.cancelled()) break;
      const Service now(serving_costs(sample_, run.centers));
      if (largest_of(now.first) == 0) break;
      Descent<T> moved =
          settle(step, failures == 0 ? swapped(run.centers, now) : split(run.centers, now));
      failures = moved.objective < (1 - same_optimum) * run.objective ? 0 : failures + 1;
      if (moved.objective < run.objective) run = std::move(moved);
    }
    return run;
  }

  Matrix<T> swapped(Matrix<T> centers, const Service& now) {
    const Swap swap = best_swap(now, 8 + centers.rows() / 2, costs(), random_);
    centers.row(swap.center) = rows_as_centers(sample_.points(), {swap.object});
    return centers;
  }

  /// With many features a point is far from all others, and a centre put on it stays alone there.
  /// So this puts the least useful centre just beside that of the costliest cluster.
  Matrix<T> split(Matrix<T> centers, const Service& now) {
    const Index costliest = place_of_largest(now.totals([&](Index i) { return now.first[i]; }));
    std::vector<double> use = now.totals([&](Index i) { return now.second[i] - now.first[i]; });
    use[costliest] = std::numeric_limits<double>::max();
    const Index spare = place_of_least(use);
    std::vector<double> odds = now.first;
    for (Index i = 0; i < now.nearest.size(); ++i) odds[i] *= now.nearest[i] == costliest;
    const Matrix<T> member = rows_as_centers(sample_.points(), draw_by_odds(odds, 1, random_));
    centers.row(spare) = centers.row(costliest) + T(0.2) * (member - centers.row(costliest));
    return centers;
  }

  BlockScanner<T>& sample_;
  const CMWFOptions& options_;
  Monitor& monitor_;
  Random& random_;
};

}  // namespace soft_clustering::detail
