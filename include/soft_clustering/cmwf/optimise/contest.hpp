// The sums of an iteration, kept up to date while only some centres move.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "soft_clustering/cmwf/optimise/rivals.hpp"

namespace soft_clustering::detail {

/// Each row shares its weight among its rivals alone. Centres are d x K floats.
template <class T>
class Contest {
 public:
  Contest(const FloatRows& rows, const MembershipStep<T>& step, const Matrix<float>& centers)
      : rows_(rows),
        step_(step),
        rivals_(rows.n),
        standings_(rows.n),
        contested_(rows.n),
        centers_(centers),
        as_offered_(centers),
        pulls_(Matrix<float>::Zero(rows.d, centers.cols())),
        totals_(centers.cols()),
        moved_(centers.cols()),
        offered_(centers.cols()),
        parts_(task_count(rows.panels.span().count, cycles_for_row() * rows.n)) {
    for (Rivals& rivals : rivals_) rivals.fill(-1);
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

  /// Weighs again the rows for which a centre that has moved competes, and returns their share
  /// of all. If `offers`, the centres that have drifted may first become rivals for other rows.
  double catch_up(bool offers) {
    std::vector<Index> drifted;
    for (Index j = 0; offers && j < centers_.cols(); ++j) {
      if ((centers_.col(j) - as_offered_.col(j)).squaredNorm() <= drift_limit_) continue;
      as_offered_.col(j) = centers_.col(j);
      drifted.push_back(j);
    }
    return static_cast<double>(weigh_rows(drifted)) / rows_.n;
  }

 private:
  static constexpr Index height = panel_rows<T>;

  /// A weight, or a change in one, below this share of the row's largest is left out.
  static constexpr float negligible_share = 1e-4F;

  /// A centre has drifted after a tenth of a typical radius. It is squared here.
  static constexpr double drift_share = 0.1 * 0.1;

  /// Of a row, for each of its rivals.
  struct Standing {
    Standing() { distances.fill(std::numeric_limits<float>::max()); }

    std::array<float, n_rivals> distances{}, weights{};  // the weights as the sums have them
  };

  /// What one task works with, and finds.
  struct alignas(64) Part {
    Panels<T> values{height, n_rivals}, scratch{2 * height, n_rivals};
    std::vector<Index> stale;
    std::vector<WeightChange> changes;
    double objective = 0;
  };

  double cycles_for_row() const { return n_rivals * (static_cast<double>(rows_.d) + 16) / 4; }

  Index weigh_rows(const std::vector<Index>& offered) {
    const Matrix<float> newcomers = as_rows(centers_, offered);
    std::fill(offered_.begin(), offered_.end(), 0);
    for (const Index j : offered) offered_[j] = 1;
    const PanelSpan<const float> panels = rows_.panels.span();
    rows_.threads.run(panels.count, std::ssize(parts_), [&](const Task& task) {
      Part& part = parts_[task.index];
      part.stale.clear();
      part.changes.clear();
      part.objective = 0;
      const Index begin = task.begin * panel_rows<float>;
      if (offered.empty()) {
        for (Index i = begin; i < std::min(task.end * panel_rows<float>, rows_.n); ++i) {
          if (is_stale(i)) part.stale.push_back(i);
        }
      } else {
        scan_distances(panels.panels(task.begin, task.end - task.begin), newcomers, Threads(1),
                       [&](Index first, PanelSpan<float> distances) {
                         offer(offered, begin + first, distances, part);
                       });
      }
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

  /// Each cluster adds its changes in the order of the rows, however the clusters are divided.
  void apply_changes(Index n_rows) {
    const double cycles = static_cast<double>(n_rows * rows_.d) / 2;
    const Index shares = std::min<Index>(rows_.threads.size(), task_count(centers_.cols(), cycles));
    rows_.threads.run(centers_.cols(), shares, [&](const Task& task) {
      for (const Part& part : parts_) {
        simd::dispatch<ApplyChanges>(rows_.by_rows, part.changes, task.begin, task.end,
                                     centers_.data(), pulls_.data(), totals_.data());
      }
    });
  }

  /// An offered cluster takes the place of a row's farthest rival, if it is nearer.
  void offer(const std::vector<Index>& offered, Index first, PanelSpan<float> distances,
             Part& part) {
    std::vector<Rivals> nearest(std::min(distances.count * panel_rows<float>, rows_.n - first));
    simd::dispatch<FindRivals>(distances, std::span(nearest));
    const auto is_offered = [&](int j) { return j >= 0 && offered_[j] != 0; };
    for (Index i = first; i < first + std::ssize(nearest); ++i) {
      auto& [held, weights] = standings_[i];
      Rivals& rivals = rivals_[i];
      bool stale = is_stale(i) || std::any_of(rivals.begin(), rivals.end(), is_offered);
      for (Index place = 0; place < std::min<Index>(n_rivals, distances.cols); ++place) {
        const int c = nearest[i - first][place];
        const float distance = distances(i - first, c);
        auto r = std::max_element(held.begin(), held.end()) - held.begin();
        if (distance >= held[r]) break;
        stale = true;
        if (const auto known = std::find(rivals.begin(), rivals.end(), offered[c]);
            known != rivals.end()) {
          r = known - rivals.begin();
        } else {
          if (weights[r] != 0) part.changes.push_back({i, rivals[r], -weights[r]});
          weights[r] = 0;
          rivals[r] = static_cast<int>(offered[c]);
        }
        held[r] = distance;
      }
      if (stale) part.stale.push_back(i);
    }
  }

  bool is_stale(Index i) const {
    if (contested_[i] == 0) return false;
    unsigned moved = 0;
    SOFT_CLUSTERING_UNROLL
    for (int r = 0; r < n_rivals; ++r) moved |= unsigned{moved_[rivals_[i][r]]} << r;
    return (moved & contested_[i]) != 0;
  }

  void weigh(std::span<const Index> listed, Part& part) {
    const auto n_listed = static_cast<Index>(listed.size());
    T row_weights[height] = {};
    for (Index s = 0; s < n_listed; ++s) {
      row_weights[s] = static_cast<T>(rows_.weights[listed[s]]);
    }
    const PanelSpan<T> values = part.values.span();
    part.values.fill(1);
    simd::dispatch<RivalDistances<T>>(rows_.by_rows, listed, rivals_.data(), centers_.data(),
                                      values.data);
    for (const T* fresh = values.data; const Index i : listed) {
      for (int r = 0; r < n_rivals; ++r) {
        standings_[i].distances[r] = static_cast<float>(fresh[r * height]);
      }
      ++fresh;
    }
    part.objective += step_({values, row_weights, part.scratch.data(), false, n_listed});
    note_changes(listed, part);
  }

  /// The part's values are the new weights of the listed rows.
  void note_changes(std::span<const Index> listed, Part& part) {
    WeightChange found[height * n_rivals];
    Index count = 0;
    for (const T* fresh = part.values.data(); const Index i : listed) {
      T largest = 0;
      for (int r = 0; r < n_rivals; ++r) largest = std::max(largest, fresh[r * height]);
      const float negligible = negligible_share * static_cast<float>(largest);
      unsigned contested = 0;
      for (int r = 0; r < n_rivals; ++r) {  // without branches, which would follow no pattern
        const auto weight = static_cast<float>(fresh[r * height]);
        const float change = weight - standings_[i].weights[r];
        const int counts = std::abs(change) > negligible ? 1 : 0;
        found[count] = {i, rivals_[i][r], change};
        count += counts;
        standings_[i].weights[r] += static_cast<float>(counts) * change;
        contested |= (weight > negligible ? 1U : 0U) << r;
      }
      contested_[i] = std::has_single_bit(contested) ? 0 : contested;
      ++fresh;
    }
    part.changes.insert(part.changes.end(), found, found + count);
  }

  const FloatRows& rows_;
  const MembershipStep<T>& step_;
  std::vector<Rivals> rivals_;
  std::vector<Standing> standings_;
  std::vector<unsigned> contested_;  // a bit for each rival with a share, unless one has it all
  Matrix<float> centers_, as_offered_, pulls_;
  std::vector<double> totals_;
  std::vector<std::uint8_t> moved_, offered_;
  std::vector<Part> parts_;
  double first_objective_ = 0, drift_limit_ = 0;
};

}  // namespace soft_clustering::detail
