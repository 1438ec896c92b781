// What a sample of one column says about its spread and its stray values.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/source.hpp"

namespace soft_clustering::detail {

/// The mean and standard deviation, with divisor n, of values that are known to lie near `origin`
/// and within about `unit` of it. That keeps one pass accurate, and squares in range.
struct RunningMoments {
  double origin = 0, unit = 1;
  double count = 0, total = 0, squares = 0;

  void add(double x) {
    const double step = (x - origin) / unit;
    count += 1;
    total += step;
    squares += step * step;
  }
  double mean() const { return count > 0 ? origin + unit * (total / count) : 0; }
  double deviation() const {
    if (count == 0) return 0;
    return unit * std::sqrt(std::max(squares - total * total / count, 0.0) / count);
  }
};

/// The values from `low` to `high` are a column's own. Those beyond are strays, such as -999.
struct Fences {
  double low = -std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::max();

  bool hold(const double& x) const { return is_finite(x) && low <= x && x <= high; }
};

class ColumnSample {
 public:
  explicit ColumnSample(Values cells) {
    std::copy_if(cells.begin(), cells.end(), std::back_inserter(sorted_), is_finite<double>);
    std::sort(sorted_.begin(), sorted_.end());
    find_fences();
    std::erase_if(sorted_, [&](double x) { return !fences_.hold(x); });
  }

  const Fences& fences() const { return fences_; }

  /// Without a value yet, but ready for those of this column.
  RunningMoments empty_moments() const {
    if (sorted_.empty()) return {};
    const double half_range = sorted_.back() / 2 - sorted_.front() / 2;
    return {sorted_[sorted_.size() / 2], half_range > 0 ? half_range : 1};
  }

  /// The standard deviation without the strays.
  double deviation() const {
    RunningMoments moments = empty_moments();
    for (const double x : sorted_) moments.add(x);
    return moments.deviation();
  }

  /// The same with the wide gaps closed: what the unit makes of the spread, and clusters do not.
  double gapless_deviation() const {
    constexpr double widest_gap = 10;  // times the usual one; chance seldom leaves wider ones
    std::vector<double> gaps;
    for (std::size_t i = 1; i < sorted_.size(); ++i) {
      if (sorted_[i] > sorted_[i - 1]) gaps.push_back(sorted_[i] - sorted_[i - 1]);
    }
    if (gaps.empty()) return 0;
    std::nth_element(gaps.begin(), gaps.begin() + (gaps.size() - 1) / 2, gaps.end());
    const double widest = widest_gap * gaps[(gaps.size() - 1) / 2];
    RunningMoments moments{0, widest};
    double place = 0;
    for (std::size_t i = 0; i < sorted_.size(); ++i) {
      moments.add(place += i == 0 ? 0 : std::min(sorted_[i] - sorted_[i - 1], widest));
    }
    return moments.deviation();
  }

  /// Whether wide gaps make a good part of the spread.
  bool has_groups() const { return gapless_deviation() < 0.75 * deviation(); }

 private:
  /// The gap, in ranges of the other values, that sets a value apart. Skewed measurements seldom
  /// leave the wide one. 99, -999 and their kin are how missing cells are commonly written.
  static double stray_gap(double value) {
    const double digits = std::log10(std::abs(value) + 1);
    return digits >= 2 && digits == std::round(digits) && std::abs(value) < 1e12 ? 0.25 : 3;
  }

  /// Grows a run of distinct values from the middle ones, until both ends meet such a gap.
  void find_fences() {
    constexpr std::size_t fewest = 6;  // cells; fewer have no range to speak of
    std::vector<double> values = sorted_;
    values.erase(std::unique(values.begin(), values.end()), values.end());
    if (sorted_.size() < fewest || values.size() < 3) return;
    const std::size_t last = values.size() - 1, trimmed = (values.size() + 9) / 10;
    std::size_t low = trimmed, high = last - trimmed;
    if (low == high) (values[1] - values[0] < values[2] - values[1] ? low = 0 : high = 2);
    const auto range = [&] { return values[high] - values[low]; };
    const auto joins = [&](std::size_t next, std::size_t end) {
      return std::abs(values[next] - values[end]) <= stray_gap(values[next]) * range();
    };
    while (true) {
      if (low > 0 && joins(low - 1, low)) {
        --low;
      } else if (high < last && joins(high + 1, high)) {
        ++high;
      } else {
        break;
      }
    }
    Fences found{values[low] - stray_gap(0) * range(), values[high] + stray_gap(0) * range()};
    if (low > 0) found.low = std::max(found.low, std::midpoint(values[low - 1], values[low]));
    if (high < last)
      found.high = std::min(found.high, std::midpoint(values[high], values[high + 1]));
    const auto held =
        std::count_if(sorted_.begin(), sorted_.end(), [&](double x) { return found.hold(x); });
    if (2 * held > std::ssize(sorted_)) fences_ = found;
  }

  std::vector<double> sorted_;
  Fences fences_;
};

/// Each column of X, from the same rows. They tell a spread far better than its order of magnitude.
inline std::vector<ColumnSample> sample_columns(const MatrixSource<double>& X) {
  constexpr Index fewest_rows = 32, most_rows = 2000, most_cells = 200'000;
  if (X.collective().size() > 1) refuse("a preparation is planned on the rows of one process");
  const RowRange range(X);
  const Index count = std::min(X.rows(), std::clamp(most_cells / X.cols(), fewest_rows, most_rows));
  const Eigen::MatrixXd rows = gather_rows(X, range, Random(0).spread_sample(X.rows(), count));
  std::vector<ColumnSample> samples;
  samples.reserve(X.cols());
  for (Index j = 0; j < X.cols(); ++j) samples.emplace_back(column(rows, j));
  return samples;
}

/// Calls see(i, j, x) for each cell of X, in the order of the rows within each column.
template <class See>
void for_each_cell(const MatrixSource<double>& X, const See& see) {
  constexpr Index cached_cells = 1 << 15, fewest_rows = 8;
  const Index height = std::max(cached_cells / std::max<Index>(X.cols(), 1), fewest_rows);
  Eigen::MatrixXd block(std::min(height, X.rows()), X.cols());
  for (Index row = 0; row < X.rows(); row += height) {
    const Index count = std::min(height, X.rows() - row);
    X.copy_block(row, 0, as_block(block.data(), count, X.cols(), block.rows()));
    for (Index j = 0; j < X.cols(); ++j) {
      for (Index r = 0; r < count; ++r) see(row + r, j, block(r, j));
    }
  }
}

}  // namespace soft_clustering::detail
