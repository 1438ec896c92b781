#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/cmwf/optimise/descend.hpp"
#include "soft_clustering/cmwf/optimise/rivals.hpp"
#include "soft_clustering/cmwf/passes/float_rows.hpp"

namespace soft_clustering::detail {

/// Looks ahead for many round clusters. What takes many iterations there is the contest between
/// neighbours, while the pull of all other rows hardly changes. So this iterates with each row's
/// few nearest clusters alone, and holds the rest of the exact update as it was.
template <class T>
class NearbyIteration {
 public:
  NearbyIteration(const BlockScanner<T>& sample, const MembershipStep<T>& step)
      : rows_(sample), step_(step), rivals_(rows_.n) {}

  Matrix<T> operator()(const Matrix<T>& centers, const Matrix<T>& updated) {
    const auto unit = static_cast<T>(rows_.unit);
    const Matrix<float> start = (centers / unit).transpose().template cast<float>();
    const Matrix<float> exact = ((updated - centers) / unit).transpose().template cast<float>();
    find_rivals(start);
    const Matrix<float> rest = exact - moves(start);
    Matrix<float> ahead = Matrix<float>::Zero(start.rows(), start.cols());
    Matrix<float> speed = ahead;
    // Nesterov's extrapolation, begun anew whenever it leads against the move.
    for (Index done = 0, streak = 0; done < centers.rows() / cost_in_clusters; ++done) {
      const Matrix<float> push =
          static_cast<float>(streak) / static_cast<float>(streak + 3) * speed;
      const Matrix<float> move = moves(start + exact + ahead + push) + rest;
      speed = push + move;
      ahead += speed;
      streak = move.cwiseProduct(speed).sum() > 0 ? streak + 1 : 0;
      if (move.norm() <= settled_share * exact.norm()) break;
    }
    return updated + ahead.transpose().template cast<T>() * unit;
  }

 private:
  /// K / this many iterations among rivals take about as long as three exact ones.
  static constexpr Index cost_in_clusters = 8;

  /// Of the exact move. Below it, the rest that is held fixed is the larger error.
  static constexpr float settled_share = 0.01F;

  void find_rivals(const Matrix<float>& centers) {
    const auto visit = [&](Index first, PanelSpan<float> distances) {
      const Index count = std::min(distances.count * panel_rows<float>, rows_.n - first);
      simd::dispatch<FindRivals>(distances, std::span(rivals_).subspan(first, count));
    };
    scan_distances(rows_.panels.span(), centers.transpose(), rows_.threads, visit);
  }

  /// d x K: how far one iteration among rivals moves each centre.
  Matrix<float> moves(const Matrix<float>& centers) {
    constexpr Index rows_for_each_sum = 8;  // or a task would mostly clear and add up its sums
    const Index d = rows_.d;
    const Index k = centers.cols();
    const Index n_panels = ceil_div(rows_.n, panel_rows<T>);
    const Index tasks = task_count(std::max<Index>(2, rows_.n / (rows_for_each_sum * k)),
                                   static_cast<double>(rows_.n * n_rivals) * (d + 16) / 4);
    sums_.resize((d + 1) * k, tasks);
    rows_.threads.run(n_panels, tasks, [&](const Task& task) { add_sums(centers, task); });
    Matrix<float> found(d, k);
    for (Index task = 1; task < tasks; ++task) sums_.col(0) += sums_.col(task);
    for (Index j = 0; j < k; ++j) {
      const float weight = sums_(j * (d + 1) + d, 0);
      found.col(j) = sums_.col(0).segment(j * (d + 1), d) / (weight > 0 ? weight : 1);
    }
    return found;
  }

  void add_sums(const Matrix<float>& centers, const Task& task) {
    constexpr Index height = panel_rows<T>;
    const Panels<T> values(height, n_rivals), scratch(2 * height, n_rivals);
    values.fill(1);
    sums_.col(task.index).setZero();
    for (Index first = task.begin * height; first < task.end * height; first += height) {
      const Index count = std::min(height, rows_.n - first);
      const RivalRows rows{&rows_.by_rows(0, first), rows_.d,
                           std::span(rivals_).subspan(first, count)};
      T row_weights[height] = {};
      std::copy_n(&rows_.weights[first], count, row_weights);
      simd::dispatch<RivalDistances<T>>(rows, centers.data(), values.data());
      step_({values.span(), row_weights, scratch.data(), false});
      simd::dispatch<RivalSums<T>>(rows, centers.data(), values.data(), &sums_(0, task.index));
    }
  }

  FloatRows rows_;
  const MembershipStep<T>& step_;
  std::vector<Rivals> rivals_;
  Matrix<float> sums_;  // a column for each task
};

/// Where it applies: at once if the sample is the whole table, and otherwise only once the run has
/// proved slow, since it copies the table.
template <class T>
LookAhead<T> look_ahead_among_rivals(const BlockScanner<T>& table, const BlockScanner<T>& sample,
                                     const MembershipStep<T>& step, Index k) {
  constexpr Index usual_iterations = 8;  // from a good start, where clusters are distinct
  // With fewer clusters an exact iteration costs little more, and with fewer columns the rows
  // beyond the rivals pull too much to be held fixed.
  constexpr Index least_clusters = 128, least_columns = 16;
  const Points<T>& points = table.points();
  if (k < least_clusters || points.dims() < least_columns) return {};
  const bool whole = sample.points().rows() == points.range().total;
  const bool at_hand = points.settings().resident && points.ranks().size() == 1;
  if (!has_many_round_clusters(table, k) || !(whole || at_hand)) return {};
  const auto nearby = std::make_shared<std::optional<NearbyIteration<T>>>();
  return {whole ? 0 : usual_iterations, [nearby, &rows = whole ? sample : table, &step](
                                            const Matrix<T>& centers, const Matrix<T>& updated) {
            if (!*nearby) nearby->emplace(rows, step);
            return (**nearby)(centers, updated);
          }};
}

}  // namespace soft_clustering::detail
