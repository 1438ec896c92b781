// Each object's nearest others, from dissimilarities alone.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/points/points.hpp"
#include "soft_clustering/simd/pack.hpp"

namespace soft_clustering::detail {

struct Neighbour {
  static constexpr double unknown = std::numeric_limits<double>::max();

  double d = unknown;
  Index who = -1;

  bool operator<(const Neighbour& other) const {
    return d < other.d || (d == other.d && who < other.who);
  }
};

/// Up to k for each of n objects, the nearest first.
class Neighbours {
 public:
  Neighbours(Index n, Index k) : k_(k), all_(static_cast<std::size_t>(n) * k) {}

  std::span<Neighbour> slots(Index i) { return {all_.data() + i * k_, all_.data() + (i + 1) * k_}; }

  std::span<const Neighbour> slots(Index i) const {
    return {all_.data() + i * k_, all_.data() + (i + 1) * k_};
  }

  /// At most `most` of them. There are fewer where pairs are unknown.
  std::span<const Neighbour> of(Index i, Index most = std::numeric_limits<Index>::max()) const {
    const Neighbour* first = all_.data() + i * k_;
    const Neighbour* end = first + std::min(k_, most);
    while (end != first && end[-1].who < 0) --end;
    return {first, end};
  }

 private:
  Index k_;
  std::vector<Neighbour> all_;
};

/// Lists a few more than the k least entries of each row of a strip. The k-th least of the minima
/// of some groups of columns bounds them, and vectors find that bound without a branch.
struct ShortList {
  static constexpr Index height = Objects::height;

  /// About 1.4 k entries then pass. The offset keeps a regular order of the objects out of step.
  static Index groups(Index k) { return 2 * k + 5; }

  /// `scratch` is a panel of groups(k) + k columns, and `lists` has one for each row.
  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(PanelSpan<const double> strip, Index k, double* scratch,
                                         std::vector<Neighbour>* lists) {
    using V = simd::Pack<double, Bytes>;
    const Index n_groups = groups(k);
    double* least = scratch + n_groups * height;  // ascending
    std::fill_n(scratch, (n_groups + k) * height, Neighbour::unknown);
    for (Index first = 0; first < strip.cols; first += n_groups) {
      const double* part = strip.column(0, first);
      for (Index e = 0; e < std::min(n_groups, strip.cols - first) * height; e += V::size)
        min(V::load(part + e), V::load(scratch + e)).store(scratch + e);
    }
    for (Index e = 0; e < n_groups * height; e += V::size) {
      V carried = V::load(scratch + e);
      for (double* held = least + e % height; held < least + k * height; held += height) {
        const V kept = V::load(held);
        min(carried, kept).store(held);
        carried = max(carried, kept);
      }
    }
    const double* bound = least + (k - 1) * height;
    double bits[height];
    for (Index r = 0; r < height; ++r) bits[r] = static_cast<double>(std::uint64_t{1} << r);
    for (Index c = 0; c < strip.cols; ++c) {
      const double* d = strip.column(0, c);
      V passed = 0;
      for (Index r = 0; r < height; r += V::size)
        passed = passed + if_less(V::load(bound + r), V::load(d + r), 0, V::load(bits + r));
      for (auto rows = static_cast<std::int64_t>(passed.sum()); rows != 0; rows &= rows - 1) {
        const int r = std::countr_zero(static_cast<std::uint64_t>(rows));
        if (d[r] < Neighbour::unknown) lists[r].push_back({d[r], c});
      }
    }
  }
};

/// Puts the least known entries of a row into `slots`, which start empty.
inline void keep_least(Values row, std::span<Neighbour> slots) {
  for (Index j = 0; j < std::ssize(row); ++j) {
    if (row[j] >= slots.back().d || is_nan(row[j])) continue;
    auto place = slots.end() - 1;
    for (; place != slots.begin() && row[j] < place[-1].d; --place) *place = place[-1];
    *place = {row[j], j};
  }
}

/// The k nearest `references` of each object.
inline Neighbours nearest(const Objects& objects, const Objects& references, Index k,
                          const Threads& threads) {
  constexpr Index height = Objects::height;
  struct Workspace {
    Panels<double> scratch;
    std::vector<Neighbour> lists[height];
  };
  const bool squares = references.is_euclidean();  // the root is then taken of the few alone
  const double unit = squares ? references.features().frame().unit : 1;
  Neighbours found(objects.size(), k);
  const auto take_roots = [&](Index i) {
    for (Neighbour& one : found.slots(i)) {
      if (squares && one.who >= 0) one.d = unit * std::sqrt(one.d);
    }
  };
  const auto select_row = [&](Index i, PanelSpan<double> row) {
    keep_least({row.data, row.data + references.size()}, found.slots(i));
    take_roots(i);
  };
  std::vector<Workspace> spaces(strip_tasks(objects, references));
  const auto select = [&](Index task, Index row, PanelSpan<double> strip) {
    auto& [scratch, lists] = spaces[task];
    if (scratch.size() == 0) scratch = Panels<double>(height, ShortList::groups(k) + k);
    const Index rows = std::min(height, objects.size() - row);
    if (objects.allows_unknown())
      std::replace_if(strip.data, strip.column(0, strip.cols), is_nan<double>, Neighbour::unknown);
    for (Index c = 0; rows < height && c < strip.cols; ++c)
      std::fill(strip.column(0, c) + rows, strip.column(0, c + 1), Neighbour::unknown);
    simd::dispatch_with_subnormals<ShortList>(PanelSpan<const double>(strip), k, scratch.data(),
                                              &lists[0]);
    for (Index r = 0; r < rows; ++r) {
      std::vector<Neighbour>& list = lists[r];
      const auto end = list.begin() + std::min<Index>(k, std::ssize(list));
      if (std::ssize(list) > 2 * k) {
        std::nth_element(list.begin(), end, list.end());
        list.erase(end, list.end());
      }
      std::sort(list.begin(), list.end());
      std::copy_n(list.begin(), std::min<Index>(k, std::ssize(list)), found.slots(row + r).begin());
      take_roots(row + r);
      list.clear();
    }
  };
  scan_strips_or_rows(objects, references, threads, select, select_row, squares);
  return found;
}

}  // namespace soft_clustering::detail
