// A whole fit: the start, the guard against collapse, the final run and the order of the clusters.
#pragma once

#include <algorithm>
#include <functional>

#include "soft_clustering/cmwf/sample.hpp"
#include "soft_clustering/cmwf/search.hpp"

namespace soft_clustering::detail {

template <class T>
class CenterSolver {
 public:
  struct Solution {
    Descent<T> run;
    bool collapsed;
  };

  /// `make_crisper` replaces `step` by that of a crisper weight, or returns false if it may not.
  CenterSolver(BlockScanner<T>& scanner, const CMWFOptions& options, std::uint64_t seed,
               const MembershipStep<T>& step, std::function<bool()> make_crisper)
      : scanner_(scanner),
        options_(options),
        step_(step),
        make_crisper_(std::move(make_crisper)),
        monitor_(options.observer),
        random_(seed),
        sample_(scanner.points(), options.n_clusters, options.noise_distance, random_),
        search_(sample_.scanner(), options, monitor_, random_) {}

  Solution solve() {
    if (options_.allow_missing) require_values_in_each_column(scanner_);
    if (options_.init_centers) {
      const Matrix<T> given = options_.init_centers->template cast<T>();
      require_finite("init_centers", given);
      return finish(scanner_.points().frame().enter(given));
    }
    const Matrix<T> seeds = search_.seeds();
    if (seeds.rows() < options_.n_clusters) return finish(complete(seeds));

    // Once the default weight has collapsed, one quick run tells whether a crisper one is worth a
    // search.
    for (bool first = true;; first = false) {
      Matrix<T> start;
      bool hopeless = false;
      monitor_.jointly(ranks(), [&] {
        Descent<T> probe = search_.settle(step_, seeds);
        hopeless = !first && collapses_on_sample(probe.centers, distinct);
        start = hopeless ? probe.centers : search_.best_centers(step_, std::move(probe));
        hopeless = hopeless || collapses_on_sample(start, first ? merged : distinct);
      });
      if (monitor_.cancelled()) return finish(from_first_rank(start));
      if (hopeless && make_crisper_()) continue;
      Solution solution = finish(from_first_rank(start));
      if (!solution.collapsed || monitor_.cancelled() || !make_crisper_()) return solution;
    }
  }

 private:
  // Limits on the overlap. A weight that has only just escaped a collapse still blurs the nearest
  // two clusters, so once it has to move, it moves on until they are clearly apart.
  static constexpr double merged = 0.9, distinct = 0.5;

  const Collective& ranks() const { return scanner_.points().ranks(); }

  bool collapses_on_sample(const Matrix<T>& centers, double limit) {
    return search_.overlap(step_, centers) > limit ||
           survey(sample_.scanner(), centers).has_empty_cluster();
  }

  /// Ranks search alike, unless an observer cancelled some of them.
  Matrix<T> from_first_rank(const Matrix<T>& centers) const {
    return ranks().from_first_rank(centers.template cast<double>()).template cast<T>();
  }

  /// Adds the distinct points that the sample missed, and if there are none, repeats a centre.
  Matrix<T> complete(const Matrix<T>& seeds) {
    Matrix<T> centers = seeds.row(0).replicate(options_.n_clusters, 1);
    centers.topRows(seeds.rows()) = seeds;
    std::vector<Index> spare = all_indices(options_.n_clusters);
    spare.erase(spare.begin(), spare.begin() + seeds.rows());
    reseed(scanner_, spare, centers);
    return centers;
  }

  Solution finish(Matrix<T> start) {
    // From given centres, users expect the optimum that the textbook iteration reaches.
    const DescentRules rules{options_.max_iter, options_.tol, !options_.init_centers};
    Descent<T> run = descend(scanner_, step_, std::move(start), rules, monitor_);
    const Survey found = survey(scanner_, run.centers);
    if (!options_.init_centers) {
      run.centers = take_rows(run.centers, order_by(found.first_row));
    }
    const bool any_merged = ranks().total(search_.overlap(step_, run.centers) > merged ? 1 : 0) > 0;
    return {std::move(run), any_merged || found.has_empty_cluster()};
  }

  BlockScanner<T>& scanner_;
  const CMWFOptions& options_;
  const MembershipStep<T>& step_;
  std::function<bool()> make_crisper_;
  Monitor monitor_;
  Random random_;
  Sample<T> sample_;
  StartSearch<T> search_;
};

}  // namespace soft_clustering::detail
