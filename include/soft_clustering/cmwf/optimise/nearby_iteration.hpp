#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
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
    // Entry (f, j) of the floats is entry (j, f) of the centres.
    const auto for_each_entry = [&](const auto& use) {
      for (Index j = 0; j < centers.rows(); ++j) {
        for (Index f = 0; f < rows_.d; ++f) use(j, f, j * rows_.d + f);
      }
    };
    Matrix<float> trial(rows_.d, centers.rows());
    std::vector<float> exact(trial.size());
    for_each_entry([&](Index j, Index f, Index e) {
      trial(e) = static_cast<float>(centers(j, f) / rows_.unit);
      exact[e] = static_cast<float>((updated(j, f) - centers(j, f)) / rows_.unit);
    });
    find_rivals(trial);
    const std::vector<float> ahead = iterate(trial, exact);
    Matrix<T> guess = updated;
    for_each_entry(
        [&](Index j, Index f, Index e) { guess(j, f) += static_cast<T>(ahead[e] * rows_.unit); });
    return guess;
  }

 private:
  /// K / this many iterations among rivals take about as long as three exact ones.
  static constexpr Index cost_in_clusters = 8;

  /// Of the exact move. Below it, the rest that is held fixed is the larger error.
  static constexpr double settled_share = 0.01;

  /// How far the iterations lead beyond the `exact` move from `start`. They use Nesterov's
  /// extrapolation, begun anew whenever it leads against the move.
  std::vector<float> iterate(const Matrix<float>& start, const std::vector<float>& exact) {
    const Index size = start.size();
    const Matrix<float> at_start = moves(start);
    const double exact_squares = std::inner_product(exact.begin(), exact.end(), exact.begin(), 0.0);
    std::vector<float> ahead(size), speed(size);
    Matrix<float> trial = start;
    for (Index done = 0, streak = 0; done < start.cols() / cost_in_clusters; ++done) {
      const float inertia = static_cast<float>(streak) / static_cast<float>(streak + 3);
      for (Index e = 0; e < size; ++e)
        trial(e) = start(e) + exact[e] + ahead[e] + inertia * speed[e];
      const Matrix<float> at_trial = moves(trial);
      double along = 0;
      double squares = 0;
      for (Index e = 0; e < size; ++e) {
        const float move = at_trial(e) + (exact[e] - at_start(e));
        speed[e] = inertia * speed[e] + move;
        ahead[e] += speed[e];
        along += move * speed[e];
        squares += move * move;
      }
      streak = along > 0 ? streak + 1 : 0;
      if (squares <= settled_share * settled_share * exact_squares) break;
    }
    return ahead;
  }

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
