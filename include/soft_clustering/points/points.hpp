// The table as the kernels see it: in panels, moved near the origin and scaled near 1.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/source.hpp"
#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/points/nonzeros.hpp"
#include "soft_clustering/simd/sparse_products.hpp"

namespace soft_clustering::detail {

/// With missing cells allowed, a panel has 2d columns: the values, with 0 for a missing one, and
/// then 1 or 0 for whether each is present. Sparse points have entries in place of panels.
template <class T>
class Points {
 public:
  struct Settings {
    bool allow_missing;
    bool resident;  // whether to keep a copy, or to read the source on every pass
    Threads threads;
    // Whether the frame may clamp rows that are so wild that, beside them, the squares of all
    // others would underflow.
    bool clamps_wild_rows = false;
  };

  /// Checks the table, and finds a frame for it unless given one. `weights` is empty if all are 1.
  /// With a `reader` of the same rows, the points are sparse.
  Points(const MatrixSource<T>& source, Eigen::VectorXd weights, const Settings& settings,
         const std::optional<Frame<T>>& frame = std::nullopt, EntryReader reader = {})
      : source_(source),
        range_(source),
        weights_(std::move(weights)),
        settings_(settings),
        reader_(std::move(reader)) {
    // Weights up to 1, like coordinates near 1, keep float sums within range.
    const double heaviest =
        largest_of(ranks().gather(weights_.size() > 0 ? largest_of(entries(weights_)) : 0));
    if (heaviest > 0) weight_unit_ = heaviest;
    for (double& weight : entries(weights_)) weight /= weight_unit_;
    const Eigen::MatrixXd few = frame ? Eigen::MatrixXd() : sampled_rows();
    frame_ = frame ? *frame : Frame<T>{median_row(few), 1};
    require_fitted_columns(dims(), frame_.origin.size());
    frame_.sparse = is_sparse();
    for (Index f = 0; is_sparse() && f < dims(); ++f) {
      if (frame_.origin[f] != 0) shifted_.push_back(f);
    }
    ranks().together([&] {
      if (settings.resident && !is_sparse()) copy_ = Panels<T>(rows(), width());
    });
    cells_for_row_ = is_sparse() ? simd::cells_per_entry * typical_entries(source) : dims();
    if (frame && !settings.resident) return;  // blocks are checked as they are read
    double spread = read_all();
    if (frame) return;
    if (settings.clamps_wild_rows && is_finite(spread)) {
      const double typical = typical_spread(few);
      if (spread / widest_ratio > typical) spread = widest_ratio * typical;
    }
    if (spread == 0 || (spread > 1 / harmless_spread && spread < harmless_spread)) return;
    if (!is_finite(spread)) refuse("the range of a column is too large for the scalar type");
    constexpr int limit = std::numeric_limits<T>::max_exponent - 3;
    frame_.unit = std::ldexp(1.0, std::clamp(std::ilogb(spread), -limit, limit));
    if (settings.resident) read_all();
  }

  Index rows() const { return source_.rows(); }
  Index dims() const { return range_.cols; }
  Index width() const { return masked() ? 2 * dims() : dims(); }
  bool masked() const { return settings_.allow_missing; }
  bool is_sparse() const { return static_cast<bool>(reader_); }
  const Settings& settings() const { return settings_; }
  const Frame<T>& frame() const { return frame_; }
  const RowRange& range() const { return range_; }
  const MatrixSource<T>& source() const { return source_; }
  const Collective& ranks() const { return source_.collective(); }
  const Eigen::VectorXd& weights() const { return weights_; }

  double weight_as_given(Index row) const {
    return weights_.size() > 0 ? weights_[row] * weight_unit_ : 1;
  }

  /// How many rows these stand for: one of weight 3 for three, and a lighter one for itself.
  double count(std::span<const Index> rows) const {
    double total = 0;
    for (const Index row : rows) total += std::max(weight_as_given(row), 1.0);
    return total;
  }

  /// A dense row of so many cells takes about as long as one of these.
  double cells_for_row() const { return cells_for_row_; }

  /// An objective in the frame, in the caller's units.
  double to_objective(double value) const {
    return value * frame_.unit * frame_.unit * weight_unit_;
  }

  /// The rows from `first`, which starts a panel, in as many panels as `buffer` has.
  PanelSpan<const T> block(Index first, PanelSpan<T> buffer) const {
    if (settings_.resident) return copy_.span().panels(first / height, buffer.count);
    read(first, buffer);
    return buffer;
  }

  /// Up to `count` panels from row `first`, if they are in memory already.
  PanelSpan<const T> upcoming(Index first, Index count) const {
    const Index left = copy_.span().count - first / height;
    return left > 0 ? copy_.span().panels(first / height, std::min(count, left)) : PanelSpan<T>{};
  }

  /// All sparse rows, if they are resident.
  const SparseRows& sparse_rows() const { return entries_; }

  /// Some sparse rows, which are read into `buffer` unless they are resident.
  simd::SparseSpan sparse_block(Index first, Index count, SparseRows& buffer) const {
    if (settings_.resident) return {&entries_, first, count};
    read_sparse(first, count, buffer);
    return {&buffer, 0, count};
  }

  /// Some ascending sparse rows, as the source has them.
  SparseRows gather_sparse(const std::vector<Index>& some) const {
    return gather_entries(source_, reader_, some);
  }

 private:
  static constexpr Index height = panel_rows<T>;

  /// Rows that spread no more than this, and no less than its inverse, need no scaling.
  static constexpr double harmless_spread = 0x1p16;

  /// Typical rows are never scaled below its inverse, which leaves room for their squares.
  static constexpr double widest_ratio = sizeof(T) == 8 ? 0x1p300 : 0x1p30;

  /// Enough for medians that no outlier can drag away.
  Eigen::MatrixXd sampled_rows() const {
    constexpr Index count = 15;
    return gather_rows(source_, range_, Random(0).spread_sample(range_.total, count));
  }

  /// The median of their largest coordinates, over those that are off the origin.
  double typical_spread(const Eigen::MatrixXd& some) const {
    std::vector<double> offsets;
    for (Index r = 0; r < some.rows(); ++r) {
      double largest = 0;
      for (Index c = 0; c < dims(); ++c) {
        if (is_nan(some(r, c))) continue;
        largest = std::max(largest, std::abs(some(r, c) - frame_.origin[c]));
      }
      if (largest > 0) offsets.push_back(largest);
    }
    if (offsets.empty()) return std::numeric_limits<double>::max();
    const auto middle = offsets.begin() + std::ssize(offsets) / 2;
    std::nth_element(offsets.begin(), middle, offsets.end());
    return *middle;
  }

  Vector<T> median_row(Eigen::MatrixXd some) const {
    Vector<T> median = Vector<T>::Zero(dims());
    for (Index c = 0; c < dims(); ++c) {
      double* begin = &some(0, c);
      double* end = std::partition(begin, begin + some.rows(), is_finite<double>);
      if (begin == end) continue;
      double* middle = begin + (end - begin) / 2;
      std::nth_element(begin, middle, end);
      median[c] = static_cast<T>(*middle);
    }
    return median;
  }

  /// Returns the largest coordinate.
  double read_all() {
    if (is_sparse()) {
      const Index step = settings_.resident ? rows() : sparse_window;
      T largest = 0;
      for (Index first = 0; first < rows(); first += step) {
        largest = std::max(largest, read_sparse(first, std::min(step, rows() - first), entries_));
      }
      return largest;
    }
    constexpr Index batch = 8;  // panels that stay in cache between the copy and the shift
    const Index n_panels = ceil_div(rows(), height);
    const Index tasks = task_count(n_panels, static_cast<double>(rows()) * dims());
    std::vector<double> spreads(tasks);
    ranks().together([&] {
      settings_.threads.run(n_panels, tasks, [&](const Task& task) {
        const Panels<T> buffer(settings_.resident ? 0 : batch * height, width());
        for (Index p = task.begin; p < task.end; p += batch) {
          const Index count = std::min(batch, task.end - p);
          const double spread =
              read(p * height, settings_.resident ? copy_.span().panels(p, count)
                                                  : buffer.span().panels(0, count));
          spreads[task.index] = std::max(spreads[task.index], spread);
        }
      });
    });
    return largest_of(ranks().gather(largest_of(spreads)));
  }

  T read_sparse(Index first, Index count, SparseRows& out) const {
    out = reader_(first, count);
    return enter_frame(out, frame_, shifted_);
  }

  T read(Index first, PanelSpan<T> out) const {
    if (rows() <= most_lone_rows) return read_few(out);
    copy_raw(first, out);
    if (masked()) check_cells(first, out);
    const auto extent = simd::dispatch_with_subnormals<EnterFrame<T>>(
        out.columns(0, dims()), frame_.origin.data(), static_cast<T>(1 / frame_.unit),
        frame_.reach);
    if (!extent.finite) {
      copy_raw(first, out);
      check_cells(first, out);
    }
    return std::max(-extent.lowest, extent.highest);
  }

  /// The same for a whole table of few rows, with no arithmetic on the padding.
  T read_few(PanelSpan<T> out) const {
    const Index n = rows();
    const auto per_unit = static_cast<T>(1 / frame_.unit);
    std::fill(out.column(0, 0), out.column(0, dims()), T(0));
    std::fill(out.column(0, dims()), out.column(0, width()), T(1));
    source_.copy_block(0, 0, as_block(out.data, n, dims(), height));
    T largest = 0;
    for (Index c = 0; c < dims(); ++c) {
      T* values = out.column(0, c);
      for (Index r = 0; r < n; ++r) {
        const bool missing = !is_finite(values[r]) && check_cell(values[r], r, c, masked());
        if (missing) values[dims() * height + r] = 0;
        const T moved = missing ? 0 : (values[r] - frame_.origin[c]) * per_unit;
        largest = std::max(largest, std::abs(moved));
        values[r] = std::clamp(moved, -frame_.reach, frame_.reach);
      }
    }
    return largest;
  }

  /// Rows past the last are put on the origin.
  void copy_raw(Index first, PanelSpan<T> out) const {
    for (Index p = 0; p < out.count; ++p) {
      const Index count = std::min(height, rows() - first - p * height);
      source_.copy_block(first + p * height, 0, as_block(out.column(p, 0), count, dims(), height));
      for (Index c = 0; count < height && c < dims(); ++c) {
        std::fill(out.column(p, c) + count, out.column(p, c) + height, frame_.origin[c]);
      }
    }
  }

  void check_cells(Index first, PanelSpan<T> out) const {
    for (Index p = 0; p < out.count; ++p) {
      for (Index c = 0; c < dims(); ++c) {
        T* values = out.column(p, c);
        for (Index r = 0; r < height; ++r) {
          const bool missing = check_cell(values[r], first + p * height + r, c, masked());
          if (missing) values[r] = frame_.origin[c];
          if (masked()) values[dims() * height + r] = missing ? 0 : 1;
        }
      }
    }
  }

  const MatrixSource<T>& source_;
  RowRange range_;
  Eigen::VectorXd weights_;
  double weight_unit_ = 1;
  Settings settings_;
  Frame<T> frame_;
  double cells_for_row_ = 0;
  Panels<T> copy_;
  EntryReader reader_;
  SparseRows entries_;
  std::vector<Index> shifted_;  // the columns of sparse points whose origin is not 0
};

}  // namespace soft_clustering::detail
