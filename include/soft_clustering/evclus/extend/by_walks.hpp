// Placing objects under Scaling::walks(). δ has low rank, so only the search for an object's
// profile looks at references.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/evclus/extend/placement.hpp"
#include "soft_clustering/evclus/objective/low_rank_matrix.hpp"
#include "soft_clustering/evclus/objective/panel_products.hpp"

namespace soft_clustering::detail {

/// `conflicts` is W of the references.
inline Placement place(const Objects& objects, const Objects& references, const Evidence& evidence,
                       const WalkScale& scale, const Eigen::MatrixXd& conflicts,
                       const Threads& threads) {
  const Panels<double> w(conflicts);
  const LowRankMatrix delta(scale, evidence.profiles, threads);
  const Eigen::MatrixXd gram = inner_products(w.span(), w.span(), threads);
  const Eigen::MatrixXd wz = delta.project(w.span());
  const Eigen::MatrixXd zz = delta.gram();
  const Profiler profile(evidence, references, threads);
  const std::vector<Index> homes = profile.cells().locate(objects, threads);

  // A block should fill the panels of most cells, and yet leave work for each thread.
  constexpr Index least_block = 512, most_block = 16384, least_blocks = 8;
  const Index n = objects.size();
  const Index blocks = ceil_div(n, std::clamp(ceil_div(n, least_blocks), least_block, most_block));
  Placement placed(n, evidence.profiles.chances.rows(), gram.cols(), blocks);
  placed.is_outlier.resize(n);
  threads.run(n, blocks, [&](const Task& task) {
    const Index count = task.end - task.begin;
    const Profiles found = profile(*objects.part(all_indices(count, task.begin)),
                                   std::span(homes).subspan(task.begin, count));
    SimplexQp qp(gram.cols());
    std::vector<double> own(scale.rank()), targets(gram.cols());
    for (Index s = 0; s < count; ++s) {
      placed.is_outlier[task.begin + s] = found.is_outlier(s) ? 1 : 0;
      scale.factor(found, s, own);
      for (Index r = 0; r < scale.rank(); ++r) own[r] *= scale.signs()[r];
      std::fill(targets.begin(), targets.end(), 0);
      for (Index r = 0; r < scale.rank(); ++r) {
        if (own[r] == 0) continue;
        add_scaled(targets, own[r], column(wz, r));
        placed.sums[task.index].norm += own[r] * dot(own, column(zz, r));
      }
      placed.solve(task.index, task.begin + s, gram, targets, qp);
    }
  });
  return placed;
}

}  // namespace soft_clustering::detail
