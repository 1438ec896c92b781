// Each object's nearest others, from dissimilarities alone.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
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

/// Up to k for each of n objects, the nearest first. Copies share them.
class Neighbours {
 public:
  Neighbours(Index n, Index k)
      : n_(n), k_(k), all_(std::make_shared<Neighbour[]>(static_cast<std::size_t>(n) * k)) {}

  Index size() const { return n_; }

  std::span<Neighbour> slots(Index i) { return {all_.get() + i * k_, all_.get() + (i + 1) * k_}; }

  std::span<const Neighbour> slots(Index i) const {
    return {all_.get() + i * k_, all_.get() + (i + 1) * k_};
  }

  /// At most `most` of them. There are fewer where pairs are unknown.
  std::span<const Neighbour> of(Index i, Index most = std::numeric_limits<Index>::max()) const {
    const Neighbour* first = all_.get() + i * k_;
    const Neighbour* end = first + std::min(k_, most);
    while (end != first && end[-1].who < 0) --end;
    return {first, end};
  }

 private:
  Index n_, k_;
  std::shared_ptr<Neighbour[]> all_;
};

/// The mean distance to those of an object's neighbours that share the label of the nearest.
inline double distance_from_cluster(std::span<const Neighbour> neighbours, const Labels& labels) {
  double mean = 0, count = 0;
  for (const auto& [d, j] : neighbours) {
    if (labels[j] == labels[neighbours[0].who]) mean += (d - mean) / ++count;
  }
  return mean;
}

/// Lists a few more than the k least entries of each row of a strip. The k-th least of the minima
/// of some groups of columns bounds them, and vectors find that bound without a branch.
template <class T>
class ShortList {
 public:
  static constexpr Index height = panel_rows<T>;

  explicit ShortList(Index k) : k_(k), scratch_(height, groups() + k) {}

  /// Also lists what is within a row's `slack` of the bound. The largest T is never listed.
  void find(PanelSpan<const T> strip, const T* slack) {
    for (std::vector<Neighbour>& list : lists_) list.clear();
    simd::dispatch_with_subnormals<ShortList>(this, strip, slack);
  }

  /// The k least of a row, ascending, and then those within its slack of the k-th.
  std::span<Neighbour> least(Index row, double slack = 0) {
    std::vector<Neighbour>& list = lists_[row];
    const auto end = list.begin() + std::min<Index>(k_, std::ssize(list));
    if (std::ssize(list) > 2 * k_) std::nth_element(list.begin(), end - 1, list.end());
    std::sort(list.begin(), std::ssize(list) > 2 * k_ ? end : list.end());
    const auto is_close = [&](const Neighbour& one) { return one.d < end[-1].d + slack; };
    return {list.begin(), std::partition(end, list.end(), is_close)};
  }

  template <int Bytes>
  SOFT_CLUSTERING_INLINE static void run(ShortList* self, PanelSpan<const T> strip,
                                         const T* slack) {
    using V = simd::Pack<T, Bytes>;
    using Bits = typename V::Bits;
    constexpr T largest = std::numeric_limits<T>::max();
    const Index k = self->k_, n_groups = self->groups();
    T* minima = self->scratch_.data();
    T* least = minima + n_groups * height;  // ascending
    std::fill_n(minima, (n_groups + k) * height, largest);
    for (Index first = 0; first < strip.cols; first += n_groups) {
      const T* part = strip.column(0, first);
      for (Index e = 0; e < std::min(n_groups, strip.cols - first) * height; e += V::size)
        min(V::load(part + e), V::load(minima + e)).store(minima + e);
    }
    for (Index e = 0; e < n_groups * height; e += V::size) {
      V carried = V::load(minima + e);
      for (T* held = least + e % height; held < least + k * height; held += height) {
        const V kept = V::load(held);
        min(carried, kept).store(held);
        carried = max(carried, kept);
      }
    }
    constexpr Index together = 32;  // rows, each as one bit of a sum
    typename Bits::Scalar bits[together];
    for (Index r = 0; r < together; ++r) bits[r] = 1U << r;
    T bound[height];
    for (Index r = 0; r < height; ++r) bound[r] = least[(k - 1) * height + r] + slack[r];
    for (Index e = 0; e < strip.cols * height; e += together) {
      const T* d = strip.data + e;
      V passed = 0;
      SOFT_CLUSTERING_UNROLL
      for (Index r = 0; r < together; r += V::size) {
        const V bit = V::from_bits(Bits::load(bits + r));
        passed =
            V::from_bits(passed.bits() |
                         if_less(V::load(bound + e % height + r), V::load(d + r), 0, bit).bits());
      }
      for (auto rows = passed.bits().sum(); rows != 0; rows &= rows - 1) {
        const int r = std::countr_zero(rows);
        if (d[r] < largest) self->lists_[e % height + r].push_back({d[r], e / height});
      }
    }
  }

 private:
  /// About 1.4 k entries then pass. The offset keeps a regular order of the objects out of step.
  Index groups() const { return 2 * k_ + 5; }

  Index k_;
  Panels<T> scratch_;
  std::vector<Neighbour> lists_[height];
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

/// A graph lists them already.
inline Neighbours nearest_in_graph(const Objects& objects, const Objects& references, Index k) {
  Neighbours found(objects.size(), k);
  for (Index i = 0; i < objects.size(); ++i) {
    Index count = 0;
    for (const auto& [id, d] : objects.edges()->row(objects.ids()[i])) {
      if (const Index j = references.place_of(id); j >= 0) found.slots(i)[count++] = {d, j};
      if (count == k) break;
    }
  }
  return found;
}

/// The k nearest `references` of each object.
inline Neighbours nearest(const Objects& objects, const Objects& references, Index k,
                          const Threads& threads) {
  constexpr Index height = Objects::height;
  if (objects.edges()) return nearest_in_graph(objects, references, k);
  Neighbours found(objects.size(), k);
  const auto select_row = [&](Index i, PanelSpan<double> row) {
    keep_least({row.data, row.data + references.size()}, found.slots(i));
  };
  std::vector<std::optional<ShortList<double>>> lists(
      threads.size() > 1 ? strip_tasks(objects, references) : 1);
  const auto select = [&](Index task, Index row, PanelSpan<double> strip) {
    auto& list = lists[task % std::ssize(lists)];
    if (!list) list.emplace(k);
    const Index rows = std::min(height, objects.size() - row);
    if (objects.allows_unknown())
      std::replace_if(strip.data, strip.column(0, strip.cols), is_nan<double>, Neighbour::unknown);
    for (Index c = 0; rows < height && c < strip.cols; ++c)
      std::fill(strip.column(0, c) + rows, strip.column(0, c + 1), Neighbour::unknown);
    constexpr double no_slack[height] = {};
    list->find(strip, no_slack);
    for (Index r = 0; r < rows; ++r) {
      const std::span<Neighbour> least = list->least(r);
      std::copy(least.begin(), least.end(), found.slots(row + r).begin());
    }
  };
  scan_strips_or_rows(objects, references, threads, select, select_row);
  return found;
}

}  // namespace soft_clustering::detail
