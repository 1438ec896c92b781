// Placing objects under Scaling::walks(). δ has low rank, so only the search for an object's
// profile looks at references.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/evclus/extend/placement.hpp"
#include "soft_clustering/evclus/objective/low_rank_matrix.hpp"
#include "soft_clustering/evclus/objective/panel_products.hpp"

namespace soft_clustering::detail {

class WalkPlacer : public Placer {
 public:
  /// `conflicts` is W of the references. The evidence must outlive it too.
  WalkPlacer(const Objects& references, const Evidence& evidence, WalkScale scale,
             const Eigen::MatrixXd& conflicts, const Threads& threads)
      : n_clusters_(evidence.profiles.chances.rows()),
        scale_(std::move(scale)),
        profile_(evidence, references, threads) {
    const Panels<double> w(conflicts);
    const LowRankMatrix delta(scale_, evidence.profiles, threads);
    ww_ = gram_matrix(w.span(), threads);
    wz_ = delta.project(w.span());
    zz_ = delta.gram();
    if (n_clusters_ > 1 && !scale_.has_pairs())
      columns_ = match(evidence.profiles.chances, conflicts);
  }

  Placement place(const Objects& objects, const Threads& threads) const override {
    // A block should fill the panels of most cells, and yet leave work for each thread.
    constexpr Index least_block = 512, most_block = 16384, least_blocks = 8;
    const std::vector<Index> homes = profile_.cells().locate(objects, threads);
    const Index n = objects.size();
    const Index blocks =
        ceil_div(n, std::clamp(ceil_div(n, least_blocks), least_block, most_block));
    Placement placed(n, n_clusters_, ww_.cols(), blocks);
    placed.is_outlier.resize(n);
    threads.run(n, blocks, [&](const Task& task) {
      const Index count = task.end - task.begin;
      const auto some = n > most_lone_rows ? objects.part(all_indices(count, task.begin)) : nullptr;
      place_block(task,
                  profile_(some ? *some : objects, std::span(homes).subspan(task.begin, count)),
                  placed);
    });
    return placed;
  }

 private:
  /// For each of the walks' clusters, the singleton that its surest reference conflicts least with.
  static std::vector<Index> match(const Eigen::MatrixXd& chances,
                                  const Eigen::MatrixXd& conflicts) {
    const Index k = chances.rows();
    std::vector<Index> surest(k), columns(k);
    std::vector<double> best(k);
    for (Index i = 0; i < chances.cols(); ++i) {
      for (Index c = 0; c < k; ++c) {
        if (chances(c, i) > best[c]) std::tie(surest[c], best[c]) = std::pair(i, chances(c, i));
      }
    }
    const Eigen::MatrixXd theirs = transposed(take_rows(conflicts, surest));
    for (Index c = 0; c < k; ++c) columns[c] = place_of_least(column(theirs, c).first(k));
    return columns;
  }

  /// An object's natural masses are its optimum if the references have theirs, and else close to
  /// it.
  void place_block(const Task& task, const Profiles& found, Placement& placed) const {
    SimplexQp qp(ww_.cols());
    std::vector<double> own(scale_.rank()), targets(ww_.cols());
    for (Index i = task.begin; i < task.end; ++i) {
      placed.is_outlier[i] = found.is_outlier(i - task.begin) ? 1 : 0;
      scale_.factor(found, i - task.begin, own);
      if (!columns_.empty())
        scale_.natural_masses(own, found.typicality[i - task.begin], columns_, qp.mass);
      for (Index r = 0; r < scale_.rank(); ++r) own[r] *= scale_.signs()[r];
      std::fill(targets.begin(), targets.end(), 0);
      for (Index r = 0; r < scale_.rank(); ++r) {
        if (own[r] == 0) continue;
        add_scaled(targets, own[r], column(wz_, r));
        placed.sums[task.index].norm += own[r] * dot(own, column(zz_, r));
      }
      if (columns_.empty()) {
        placed.solve(task.index, i, ww_, targets, qp);
      } else {
        placed.solve_from_start(task.index, i, ww_, targets, qp);
      }
    }
  }

  Index n_clusters_;
  WalkScale scale_;
  Profiler profile_;
  std::vector<Index> columns_;    // none where many masses fit alike, and a start would choose
  Eigen::MatrixXd ww_, wz_, zz_;  // Wᵀ W, Wᵀ Z and Zᵀ Z
};

}  // namespace soft_clustering::detail
