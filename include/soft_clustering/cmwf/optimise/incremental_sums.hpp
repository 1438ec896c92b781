// The sums of an iteration, kept up to date while only some centres move.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/optimise/far_centers.hpp"
#include "soft_clustering/cmwf/optimise/weight_changes.hpp"

namespace soft_clustering::detail {

/// Each row shares its weight among its NearestCenters and one stand-in for all the others, whose
/// part is dropped. Only rows near a centre that has moved are weighed again. Centres are d x K.
template <class T>
class IncrementalSums {
 public:
  IncrementalSums(const FloatRows& rows, const MembershipStep<T>& step,
                  const Matrix<float>& centers)
      : rows_(rows),
        step_(step),
        tail_(tail_exponent(step)),
        nearest_(rows.n),
        row_states_(rows.n),
        sharing_(rows.n),
        centers_(centers),
        as_offered_(centers),
        pulls_(Matrix<float>::Zero(rows.d, centers.cols())),
        totals_(centers.cols()),
        moved_(centers.cols()),
        offered_(centers.cols()),
        run_length_(ceil_div(centers.cols(), rows.threads.size())),
        parts_(rows.tasks(cycles_for_nearest(rows.d))) {
    assert(centers.rows() == rows.d && centers.cols() >= n_nearest);
    for (Index i = 0; i < rows.n; ++i) {
      row_states_[i].row_weight = static_cast<float>(rows.weights[i]);
    }
    weigh_rows(all_indices(centers.cols()));
    for (const Part& part : parts_) first_objective_ += part.objective;
    drift_limit_ = drift_share * first_objective_ / sum(totals_);
  }

  double first_objective() const { return first_objective_; }

  const Matrix<float>& centers() const { return centers_; }

  /// Σ_i g_ij (x_i - z_j).
  auto pull(Index j) const { return pulls_.col(j); }

  /// Σ_i g_ij.
  double total(Index j) const { return totals_[j]; }

  /// What turns the pull into a move to the mean.
  float share(Index j) const {
    return totals_[j] > std::numeric_limits<float>::min() ? static_cast<float>(1 / totals_[j]) : 0;
  }

  void move(Index j, const Vector<float>& by) {
    centers_.col(j) += by;
    pulls_.col(j) -= static_cast<float>(totals_[j]) * by;
    moved_[j] = 1;
  }

  /// Weighs again the rows that a moved centre shares with another, and returns their share of all
  /// rows. If `offers`, centres that have drifted may first enter the lists of other rows.
  double catch_up(bool offers) {
    std::vector<Index> drifted;
    if (offers) drifted = take_drifted(centers_, drift_limit_, as_offered_);
    return static_cast<double>(weigh_rows(drifted)) / rows_.n;
  }

 private:
  static constexpr Index height = panel_rows<T>;

  /// A centre has drifted when it has moved a tenth of a typical radius. The share is of the
  /// squared radius.
  static constexpr double drift_share = 0.1 * 0.1;

  struct RowState {
    std::array<float, n_nearest> weights{};  // of its nearest centres, as the sums have them
    float far_distance = out_of_reach;
    float row_weight = 0;
  };

  /// What one task works with, and finds.
  struct alignas(64) Part {
    Panels<T> values{height, n_nearest + 1}, scratch{2 * height, n_nearest + 1};
    std::vector<Index> stale;
    std::vector<std::vector<WeightChange>> changes;  // for each run of clusters
    double objective = 0;
  };

  Index weigh_rows(const std::vector<Index>& offered) {
    const Matrix<float> newcomers = take_centers(centers_, offered);
    std::fill(offered_.begin(), offered_.end(), 0);
    for (const Index j : offered) offered_[j] = 1;
    rows_.threads.run(rows_.n_panels(), std::ssize(parts_), [&](const Task& task) {
      Part& part = parts_[task.index];
      part.stale.clear();
      part.changes.resize(ceil_div(centers_.cols(), run_length_));
      for (auto& list : part.changes) list.clear();
      part.objective = 0;
      rows_.scan(task, newcomers, [&](Index first, Index count, PanelSpan<float> distances) {
        offer(offered, first, count, distances, part);
      });
      for (auto [i, end] = rows_.rows_of(task); i < end; ++i) {
        if (is_stale(i) || (!offered.empty() && nearest_[i].among(offered_) != 0)) {
          part.stale.push_back(i);
          __builtin_prefetch(&row_states_[i], 0, 2);
        }
      }
      simd::dispatch<MeasureNearest>(rows_.by_rows, std::span<const Index>(part.stale),
                                     centers_.data(), nearest_.data());
      for (Index s = 0; s < std::ssize(part.stale); s += height) {
        weigh(std::span(part.stale).subspan(s, std::min<Index>(height, std::ssize(part.stale) - s)),
              part);
      }
    });
    Index count = 0;
    for (const Part& part : parts_) count += std::ssize(part.stale);
    apply_changes(count);
    std::fill(moved_.begin(), moved_.end(), 0);
    return count;
  }

  /// The far centres are measured only when all are on offer. Their joint distance hardly changes.
  void offer(const std::vector<Index>& offered, Index first, Index count,
             PanelSpan<float> distances, Part& part) {
    const std::span<NearestCenters> lists = std::span(nearest_).subspan(first, count);
    offer_centers(lists, offered, distances,
                  [&](Index i, int place) { give(first + i, place, 0, part); });
    if (!tail_ || distances.cols < centers_.cols()) return;
    const std::vector<float> joint = far_distances(lists, distances, *tail_);
    for (Index i = 0; i < count; ++i) row_states_[first + i].far_distance = joint[i];
  }

  /// Each cluster adds its changes in the order of the rows, however the clusters are divided.
  void apply_changes(Index n_rows) {
    const double cycles = static_cast<double>(n_rows * rows_.d) / 2;
    const Index n_runs = ceil_div(centers_.cols(), run_length_);
    rows_.threads.for_each(n_runs, cycles / static_cast<double>(n_runs), [&](Index run) {
      for (const Part& part : parts_) {
        simd::dispatch<ApplyChanges>(rows_.by_rows, part.changes[run], centers_.data(),
                                     pulls_.data(), totals_.data());
      }
    });
  }

  /// Notes that row i now gives this weight to the centre in that place of its list.
  void give(Index i, int place, float weight, Part& part) {
    assert(0 <= i && i < rows_.n && 0 <= place && place < n_nearest);
    const int j = nearest_[i].clusters[place];
    const float change = weight - std::exchange(row_states_[i].weights[place], weight);
    if (change != 0) part.changes[j / run_length_].push_back({i, j, change});
  }

  bool is_stale(Index i) const {
    return sharing_[i] != 0 && (nearest_[i].among(moved_) & sharing_[i]) != 0;
  }

  /// At most one panel of rows.
  void weigh(std::span<const Index> listed, Part& part) {
    const auto n_listed = static_cast<Index>(listed.size());
    T row_weights[height] = {}, old[n_nearest * height] = {}, changed[height], sharing[height];
    T* values = part.values.data();
    if (n_listed < height) part.values.fill(1);
    for (Index s = 0; s < n_listed; ++s) {
      const RowState& state = row_states_[listed[s]];
      row_weights[s] = state.row_weight;
      values[n_nearest * height + s] = state.far_distance;
      SOFT_CLUSTERING_UNROLL
      for (int r = 0; r < n_nearest; ++r) {
        values[r * height + s] = nearest_[listed[s]].distances[r];
        old[r * height + s] = state.weights[r];
      }
    }
    part.objective +=
        step_({part.values.span(), row_weights, part.scratch.data(), false, n_listed});
    simd::dispatch<CompareWeights<T>>(values, +old, +changed, +sharing);
    for (Index s = 0; s < n_listed; ++s) {
      const auto shared = static_cast<unsigned>(sharing[s]);
      sharing_[listed[s]] = (shared & (shared - 1)) == 0 ? 0 : shared;
      for (auto bits = static_cast<unsigned>(changed[s]); bits != 0; bits &= bits - 1) {
        const int r = std::countr_zero(bits);
        give(listed[s], r, static_cast<float>(values[r * height + s]), part);
      }
    }
  }

  const FloatRows& rows_;
  const MembershipStep<T>& step_;
  std::optional<float> tail_;
  std::vector<NearestCenters> nearest_;
  std::vector<RowState> row_states_;
  std::vector<std::uint8_t> sharing_;  // n: a bit for each centre with a share, or 0 if only one
  Matrix<float> centers_, as_offered_, pulls_;
  std::vector<double> totals_;
  std::vector<std::uint8_t> moved_, offered_;
  Index run_length_;  // clusters whose changes one thread adds
  std::vector<Part> parts_;
  double first_objective_ = 0, drift_limit_ = 0;
};

}  // namespace soft_clustering::detail
