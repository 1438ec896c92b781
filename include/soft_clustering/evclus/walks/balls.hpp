#pragma once

#include <cmath>
#include <vector>

#include "soft_clustering/evclus/walks/chances.hpp"
#include "soft_clustering/evclus/walks/mean_squares.hpp"

namespace soft_clustering::detail {

/// Round clusters. With D² the squared distance to a centre, the logarithm of an object's chance to
/// belong there is level - steepness D², but for a constant.
struct Balls {
  /// `squares` is K x n. With `hard`, each object gets its likeliest cluster alone.
  SparseChances chances(const Eigen::MatrixXd& squares, const Threads& threads,
                        bool hard = false) const {
    constexpr double cycles_per_object = 40;
    const Index k = squares.rows();
    std::vector<SparseChances> parts(
        task_count(squares.cols(), (cycles_per_object + k) * squares.cols()));
    threads.run(squares.cols(), std::ssize(parts), [&](const Task& task) {
      SparseChances part;
      std::vector<double> logs(k);
      std::vector<SparseChances::Entry> likely;
      for (Index i = task.begin; i < task.end; ++i) {
        const double* own = &squares(0, i);
        for (Index c = 0; c < k; ++c) logs[c] = levels[c] - steepness[c] * own[c];
        const double top = largest_of(logs);
        const double least = hard ? top : top + log_of_negligible;
        double total = 0;
        likely.clear();
        for (Index c = 0; c < k; ++c) {
          if (logs[c] < least || (hard && total > 0)) continue;
          likely.push_back({c, logs[c] == top ? 1 : std::exp(logs[c] - top)});
          total += likely.back().chance;
        }
        for (const auto& [c, odds] : likely) part.add(c, odds / total);
        part.end_object();
      }
      parts[task.index] = std::move(part);
    });
    for (std::size_t p = 1; p < parts.size(); ++p) parts[0].append(parts[p]);
    return std::move(parts[0]);
  }

  Centres centres;
  std::vector<double> levels, steepness;
};

}  // namespace soft_clustering::detail
