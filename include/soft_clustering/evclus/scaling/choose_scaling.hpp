// Scaling::automatic() where too few pairs are known for an ensemble. No one formula suits all
// data: max fails with many clusters or one far outlier, and a small d0 splits large clusters.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "soft_clustering/evclus/optimise/descend.hpp"
#include "soft_clustering/evclus/start/graph_pilot.hpp"

namespace soft_clustering::detail {

/// max, and seven d0 from the size of one cluster to twice that of all the data.
inline std::vector<Scaling> candidate_scalings(const GraphPilot& pilot, Index n_clusters) {
  constexpr double without_outliers = 0.98;   // the quantile that stands for the diameter
  constexpr double wide = 1.3, widest = 1.5;  // times that, and times that again
  constexpr int steps = 5;
  std::vector<Scaling> candidates = {Scaling::max()};
  std::vector<double> typical = pilot.typical();
  if (typical.empty()) return candidates;
  const double least =
      select_quantile(typical, 1 / static_cast<double>(std::max<Index>(n_clusters, 2)));
  const double most = wide * select_quantile(typical, without_outliers);
  // Outliers set max d, and under it the clusters would all but touch.
  if (pilot.largest() > 2 * most) candidates.clear();
  for (int step = 0; step <= steps; ++step) {
    candidates.push_back(Scaling::gaussian(least * std::pow(most / least, 1.0 * step / steps)));
  }
  candidates.push_back(Scaling::gaussian(widest * most));
  return candidates;
}

/// `fit` is a quick run on one thread. Of the candidates whose labels are about the tightest, the
/// one that the masses fit best is chosen.
inline Scaling choose_scaling(const GraphPilot& pilot, Index n_clusters, const Threads& threads,
                              const std::function<MassRun(Stress&)>& fit) {
  const std::vector<Scaling> candidates = candidate_scalings(pilot, n_clusters);
  const auto count = std::ssize(candidates);
  std::vector<double> scatter(count), stress(count);
  double total_scatter = 0;
  threads.run(count, count, [&](const Task& task) {
    const MassRun run = fit(*pilot.stress(Scale(candidates[task.index], pilot.largest())));
    scatter[task.index] = pilot.scatter(row_argmax(run.masses, n_clusters));
    stress[task.index] = run.objective;
    if (task.index == 0) total_scatter = pilot.scatter(Labels::Zero(run.masses.rows()));
  });
  // With hundreds of features even the true labels remove only a few per cent of the scatter, so
  // margins are shares of what the best labels leave or remove, whichever is less.
  const double left = scatter[place_of_least(scatter)];
  const double unit = std::clamp(total_scatter - left, 0.0, left);
  // The widest d0 is for many dimensions, where a wide cluster's own distances come close to the
  // largest. It blurs most other data, at a low stress, so it must be clearly tighter to win.
  constexpr double handicap = 0.02, same_tightness = 0.002;
  scatter.back() += handicap * unit;
  Index best = place_of_least(scatter);
  const double tightest = scatter[best];
  for (Index c = 0; c < count; ++c) {
    if (scatter[c] <= tightest + same_tightness * unit && stress[c] < stress[best]) best = c;
  }
  return candidates[best];
}

}  // namespace soft_clustering::detail
