// Lloyd's iteration, on a set of centres that may grow and shrink.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "soft_clustering/partition/nearest_centers.hpp"
#include "soft_clustering/simd/scans.hpp"

namespace soft_clustering::detail {

/// Takes each listed row out of the sums of its old cluster, if it had one, and adds it to those of
/// its new one. A cluster's d + 1 sums are those of weight times x, and of the weights.
struct TransferRows {
  struct Transfer {
    Index row;
    int from, to;
  };

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(const FloatRows& rows, std::span<Transfer> listed,
                                         double* sums) {
    const Index d = rows.d;
    for (const auto& [i, from, to] : listed) {
      if (rows.sparse) {
        if (from >= 0) add(rows.sparse->row(i), d, -rows.weights[i], sums + from * (d + 1));
        add(rows.sparse->row(i), d, rows.weights[i], sums + to * (d + 1));
        continue;
      }
      const float* x = rows.by_rows.data() + i * d;
      if (from >= 0) add<Bytes>(x, d, -rows.weights[i], sums + from * (d + 1));
      add<Bytes>(x, d, rows.weights[i], sums + to * (d + 1));
    }
  }

  static void add(std::span<const SparseRows::Entry> x, Index d, double weight, double* sums) {
    for (const auto& [f, value] : x) sums[f] += weight * value;
    sums[d] += weight;
  }

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void add(const float* x, Index d, double weight, double* sums) {
    using Doubles = typename simd::Register<double, Bytes>::Type;
    using DoublesInMemory = typename simd::Register<double, Bytes>::InMemory;
    using FloatsInMemory = typename simd::Register<float, Bytes / 2>::InMemory;
    constexpr Index lanes = Bytes / sizeof(double);
    Index f = 0;
    for (; f + lanes <= d; f += lanes) {
      *reinterpret_cast<DoublesInMemory*>(sums + f) +=
          weight *
          __builtin_convertvector(*reinterpret_cast<const FloatsInMemory*>(x + f), Doubles);
    }
    for (; f < d; ++f) sums[f] += weight * x[f];
    sums[d] += weight;
  }
};

/// Centres, and the nearest of them for each row. Among many centres, a row is measured only
/// against its NearestCenters, and against centres that are new or have drifted.
class Lloyd {
 public:
  /// K is about how many centres there will be.
  Lloyd(const FloatRows& rows, Index k)
      : rows_(rows),
        centers_(rows.d, 0),
        nearest_(!rows.sparse && rows.cycles_for_scan(k) > cycles_for_nearest(rows.d) ? rows.n : 0),
        labels_(rows.n, -1),
        summed_(labels_),
        transfers_(rows.n),
        distances_(rows.n, std::numeric_limits<float>::max()) {}

  Index size() const { return centers_.cols(); }

  /// d x K.
  const Matrix<float>& centers() const { return centers_; }

  const std::vector<int>& labels() const { return labels_; }

  /// Σ weight times squared distance, at the last assignment of rows.
  double inertia() const {
    return std::transform_reduce(distances_.begin(), distances_.end(), rows_.weights.begin(), 0.0);
  }

  /// n: the terms of that sum.
  std::vector<double> row_costs() const {
    std::vector<double> costs = rows_.weights;
    for (Index i = 0; i < rows_.n; ++i) costs[i] *= distances_[i];
    return costs;
  }

  /// K: the weight of each cluster's rows, at the last move to the means.
  std::vector<double> cluster_weights() const {
    std::vector<double> weights(size());
    for (Index j = 0; j < size(); ++j) weights[j] = counts_[j] > 0 ? sums_(rows_.d, j) : 0;
    return weights;
  }

  /// New centres, d x count. Each row goes to one of them if that is nearer than its own.
  void add(const Matrix<float>& more) {
    assert(more.rows() == rows_.d);
    const Index old = size();
    for (Matrix<float>* all : {&centers_, &as_offered_}) {
      all->conservativeResize(rows_.d, old + more.cols());
      all->rightCols(more.cols()) = more;
    }
    sums_.conservativeResize(rows_.d + 1, size());
    sums_.rightCols(more.cols()).setZero();
    counts_.resize(size());
    changed_.resize(size());
    moved_.resize(size());
    assign(all_indices(more.cols(), old));
  }

  /// Moves each centre whose rows have changed to their mean.
  void move_to_means() {
    update_sums();
    for (Index j = 0; j < size(); ++j) {
      const double weight = sums_(rows_.d, j);
      if (std::exchange(changed_[j], 0) == 0 || counts_[j] == 0 || weight <= 0) continue;
      for (Index f = 0; f < rows_.d; ++f) centers_(f, j) = static_cast<float>(sums_(f, j) / weight);
      moved_[j] = 1;
    }
  }

  /// One iteration. Returns whether any centre has moved.
  bool iterate() {
    move_to_means();
    reseed_empty();
    if (!any_moved()) return false;
    const double radius = nearest_.empty() ? 0 : inertia() / sum(rows_.weights);
    assign(take_drifted(centers_, drift_share * radius, as_offered_));
    return true;
  }

  /// Cluster j becomes part of cluster groups[j]. The groups are numbered as they first appear.
  /// The centres must be at their means.
  void merge(const std::vector<int>& groups) {
    assert(std::ssize(groups) == size() && summed_ == labels_);
    Index count = 0;
    for (Index j = 0; j < size(); ++j) {
      const Index to = groups[j];
      if (to < count) {
        add_scaled(column(sums_, to), 1, column(sums_, j));
        counts_[to] += counts_[j];
        changed_[to] = moved_[to] = 1;
        continue;
      }
      for (Matrix<float>* all : {&centers_, &as_offered_}) all->col(to) = all->col(j);
      sums_.col(to) = sums_.col(j);
      std::tie(counts_[to], changed_[to], moved_[to]) =
          std::tuple(counts_[j], changed_[j], moved_[j]);
      ++count;
    }
    for (Matrix<float>* all : {&centers_, &as_offered_}) all->conservativeResize(rows_.d, count);
    for (int& label : labels_) label = groups[label];
    summed_ = labels_;
    rows_.threads.for_each(std::ssize(nearest_), n_nearest * n_nearest,
                           [&](Index i) { nearest_[i].renumber(groups, count); });
    counts_.resize(count);
    changed_.resize(count);
    moved_.resize(count);
  }

 private:
  /// A centre is offered to all rows again after it has moved half of a typical radius. The share
  /// is of the squared radius.
  static constexpr double drift_share = 0.5 * 0.5;

  bool any_moved() const { return std::count(moved_.begin(), moved_.end(), 1) > 0; }

  /// Puts each centre without rows on one of the rows that cost most.
  void reseed_empty() {
    if (std::count(counts_.begin(), counts_.end(), 0) == 0) return;
    std::vector<double> costs = row_costs();
    for (Index j = 0; j < size(); ++j) {
      if (counts_[j] > 0) continue;
      const Index worst = place_of_largest(costs);
      if (std::exchange(costs[worst], 0) == 0) return;
      centers_.col(j) = rows_.take({worst});
      as_offered_(0, j) = -2 * FloatRows::reach;  // which counts as a drift
      moved_[j] = 1;
    }
  }

  /// Gives each row to its nearest centre, where only the offered and the moved ones have changed.
  void assign(std::vector<Index> offered) {
    const bool moved = any_moved();
    if (moved && nearest_.empty()) offered = all_indices(size());
    const Matrix<float> centers = take_centers(centers_, offered);
    if (rows_.sparse) strips_.assign({centers.data(), 1, rows_.d}, centers.cols(), rows_.d);
    const double cycles = rows_.cycles_for_scan(centers.cols()) +
                          (nearest_.empty() ? 0 : cycles_for_nearest(rows_.d));
    rows_.threads.run(rows_.n_panels(), rows_.tasks(cycles), [&](const Task& task) {
      if (nearest_.empty()) {
        assign_among_all(task, offered.front(), centers);
      } else {
        assign_among_nearest(task, moved, offered, centers);
      }
    });
    std::fill(moved_.begin(), moved_.end(), 0);
  }

  /// `centers` are all those from number `lowest` on. The distances from the others still hold.
  void assign_among_all(const Task& task, Index lowest, const Matrix<float>& centers) {
    rows_.scan(
        task, centers,
        [&](Index first, Index count, PanelSpan<const float> distances) {
          float gains[panel_rows<float>], places[panel_rows<float>];
          simd::dispatch<simd::RowMaximum<float>>(distances, -1.0F, +gains, +places);
          for (Index r = 0; r < count; ++r) {
            if (lowest > 0 && -gains[r] >= distances_[first + r]) continue;
            labels_[first + r] = static_cast<int>(lowest) + static_cast<int>(places[r]);
            distances_[first + r] = -gains[r];
          }
        },
        strips_);
  }

  void assign_among_nearest(const Task& task, bool moved, const std::vector<Index>& offered,
                            const Matrix<float>& centers) {
    const auto [begin, end] = rows_.rows_of(task);
    std::vector<Index> stale;
    for (Index i = begin; moved && i < end; ++i) {
      if (nearest_[i].among(moved_) != 0) stale.push_back(i);
    }
    simd::dispatch<MeasureNearest>(rows_.by_rows, std::span<const Index>(stale), centers_.data(),
                                   nearest_.data());
    rows_.scan(task, centers, [&](Index first, Index count, PanelSpan<float> distances) {
      offer_centers(std::span(nearest_).subspan(first, count), offered, distances,
                    [](Index, int) {});
    });
    for (Index i = begin; i < end; ++i) {
      const int place = nearest_[i].nearest();
      labels_[i] = nearest_[i].clusters[place];
      distances_[i] = nearest_[i].distances[place];
    }
  }

  /// Transfers the rows whose cluster has changed since the last call.
  void update_sums() {
    Index count = 0;
    for (Index i = 0; i < rows_.n; ++i) {  // without a branch, which would often be mispredicted
      transfers_[count] = {i, summed_[i], labels_[i]};
      count += Index{summed_[i] != labels_[i]} * Index{rows_.weights[i] > 0};
    }
    summed_ = labels_;
    const auto listed = std::span(transfers_).first(count);
    for (const auto& [row, from, to] : listed) {
      ++counts_[to];
      changed_[to] = 1;
      if (from < 0) continue;
      --counts_[from];
      changed_[from] = 1;
    }
    simd::dispatch<TransferRows>(rows_, listed, sums_.data());
  }

  const FloatRows& rows_;
  Matrix<float> centers_;
  Matrix<float> as_offered_;             // where each centre was when all rows last measured it
  Eigen::MatrixXd sums_;                 // (d + 1) x K, as TransferRows keeps them
  std::vector<Index> counts_;            // K: its rows that have weight
  std::vector<std::uint8_t> changed_;    // K: whether a centre is no longer the mean of its rows
  std::vector<std::uint8_t> moved_;      // K: whether its distances are out of date
  std::vector<NearestCenters> nearest_;  // n, or none if measuring all centres is quicker
  std::vector<int> labels_;
  std::vector<int> summed_;  // the labels as `sums_` and `counts_` have them
  std::vector<TransferRows::Transfer> transfers_;
  std::vector<float> distances_;
  simd::SparseDistances<float> strips_;  // for sparse rows, the centres that are being offered
};

}  // namespace soft_clustering::detail
