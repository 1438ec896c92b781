// The membership step for a weight that gives only g and g′.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <type_traits>

#include "soft_clustering/cmwf/weights/other_centers.hpp"
#include "soft_clustering/cmwf/weights/root_estimate.hpp"
#include "soft_clustering/cmwf/weights/root_rounds.hpp"

namespace soft_clustering::detail {

/// The roots to the precision of float. For doubles they are the start of one last round.
class RoughRoots {
 public:
  explicit RoughRoots(const simd::Function& derivative)
      : g_(derivative), estimate_(RootEstimate::of(derivative)) {}

  bool clips() const { return g_.clips(); }

  void find(RootBatch<float>& batch, float accuracy) const {
    simd::dispatch_with_subnormals<Start>(*this, &batch);
    simd::dispatch_with_subnormals<RootRounds<float>>(g_, accuracy, &batch);
  }

 private:
  struct Start {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const RoughRoots& roots, RootBatch<float>* batch) {
      using V = simd::Pack<float, Bytes>;
      if (roots.estimate_) return roots.estimate_->start<V>(*batch);
      for (Index row = 0; row < batch->rows; row += V::size) {
        V sum = 0;
        for (auto [e, end] = batch->others(row); e < end; e += group_rows)
          sum = sum + V::load(batch->ratio + e);
        // As under u², but where centres are clipped, most points lie whole in one cluster.
        (roots.clips() ? V(0) : sum / (sum + 1.0F)).store(batch->v + row);
      }
    }
  };

  SlopeCurves<float> g_;
  std::optional<RootEstimate> estimate_;
};

/// The unknown is v, the membership that the nearest centre does not get. With r_j = min d / d_j
/// and h the inverse of g′, it solves Σ_j h(level r_j) = v over the other centres, where the level
/// is g′(1 - v).
template <class T>
class RootFinder {
 public:
  RootFinder(const simd::Function& value, const simd::Function& derivative)
      : value_(value, curve_accuracy<T>),
        rough_(derivative),
        least_top_(AscendingInverse(derivative)(std::numeric_limits<T>::min() * 0x1p60)),
        least_ratio_(
            static_cast<T>(rough_.clips() ? derivative(1e-300) / derivative(1 - 1e-15) : 0)) {
    if constexpr (refines) exact_.emplace(derivative);
  }

  /// Returns the block's part of the objective.
  double solve(const StepBlock<T>& block) const {
    const Index k = block.distances.cols;
    if (least_top_ * static_cast<double>(k) > 1) {
      refuse("the weight is too steep for ", k, " clusters: g'(1/", k, ") is too small for ",
             sizeof(T) == 8 ? "double" : "float; use double");
    }
    constexpr Index height = panel_rows<T>;
    constexpr Index cached = 1024;  // distances of a batch, whose entries then fit the first cache
    const Index n_panels = std::clamp<Index>(cached / (k * height), 1, most_batch_rows / height);
    static thread_local std::unique_ptr<Workspace> space;
    if (!space || space->others.batch().n_centers != k)
      space = std::make_unique<Workspace>(n_panels * height, k);

    double objective = 0;
    for (Index first = 0; first < block.distances.count; first += n_panels) {
      const StepBlock<T> part =
          block.panels(first, std::min(n_panels, block.distances.count - first));
      simd::dispatch<SolveBatch>(*this, part, space.get());
      objective += simd::dispatch<SolveBlock>(space->others, part);
    }
    return objective;
  }

 private:
  static constexpr bool refines = !std::is_same_v<T, float>;

  struct Workspace {
    Workspace(Index rows, Index k) : others(rows, k), rough(refines ? rows : 0, k) {}

    OtherCenters<T> others;
    RootBatch<float> rough;
  };

  struct SolveBatch {
    template <int Bytes>
    SOFT_CLUSTERING_INLINE static void run(const RootFinder& finder, const StepBlock<T>& block,
                                           Workspace* space) {
      using V = simd::Pack<T, Bytes>;
      RootBatch<T>& batch = space->others.batch();
      space->others.template list<V>(block, finder.least_ratio_);
      if constexpr (refines) {
        finder.start_in_float<simd::Pack<float, Bytes>>(batch, space->rough);
        RootRounds<T>::template run<Bytes>(*finder.exact_, root_accuracy<T>, &batch);
      } else {
        finder.rough_.find(batch, root_accuracy<T>);
      }
      finder.weigh<V>(batch);
    }
  };

  template <class Floats>
  SOFT_CLUSTERING_INLINE void start_in_float(RootBatch<T>& batch, RootBatch<float>& rough) const {
    rough.rows = batch.rows;
    rough.first = batch.first;
    const T* from = batch.ratio;
    float* to = rough.ratio;
    for (auto [e, end] = batch.entries(0, batch.rows); e < end; e += Floats::size)
      Floats::load_scaled(from + e, 1).store(to + e);
    rough_.find(rough, static_cast<float>(std::sqrt(root_accuracy<T>)));  // a round squares it
    for (Index row = 0; row < batch.rows; row += group_rows) {
      for (Index i = 0; i < group_rows; ++i) batch.v[row + i] = rough.v[row + i];
    }
  }

  /// Takes the last step for each share, and then g of all memberships.
  template <class V>
  SOFT_CLUSTERING_INLINE void weigh(RootBatch<T>& batch) const {
    T* shares = batch.share;
    const T* slopes = batch.slope;
    for (Index row = 0; row < batch.rows; row += V::size) {
      const V rise = V::load(batch.rise + row);
      for (auto [e, end] = batch.others(row); e < end; e += group_rows)
        max(mul_add(V::load(slopes + e), rise, V::load(shares + e)), 0).store(shares + e);
    }
    const auto [begin, end] = batch.entries(0, batch.rows);
    value_.lower.evaluate({shares + begin, end - begin, batch.weight() + begin});
    value_.template evaluate_complement<V>({batch.v, batch.rows, batch.top_weight});
  }

  Halves<T> value_;
  RoughRoots rough_;
  std::optional<SlopeCurves<T>> exact_;  // if it refines
  double least_top_;  // below this, the largest membership leaves g′ of the others no room in T
  T least_ratio_;     // a centre with this r_j or less gets nothing at any level
};

}  // namespace soft_clustering::detail
