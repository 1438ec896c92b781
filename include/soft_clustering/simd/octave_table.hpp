#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <vector>

#include "soft_clustering/core/types.hpp"
#include "soft_clustering/simd/math.hpp"

namespace soft_clustering::detail::simd {

using Function = std::function<double(double x)>;
using Tolerance = std::function<double(double x, double value, double slope)>;

/// Where a function is wanted: at `size` numbers, in whole packs. `value` may be `x`.
template <class T>
struct Samples {
  const T* x;
  Index size;
  T* value;
  T* slope = nullptr;  // if it is wanted
};

/// A function of x > 0 as cubic pieces. Each octave of x has the same number of pieces, so a power
/// of x is as well resolved near 0 as anywhere, and the piece is read off the bits of x.
template <class T>
class OctaveTable {
 public:
  /// Tabulates f on [lowest, highest], finely enough to meet the tolerance. Within one attempt, f
  /// is called at ascending x.
  OctaveTable(const Function& f, T lowest, T highest, const Tolerance& tolerance)
      : lowest_(lowest), highest_(highest) {
    constexpr Word most_pieces = 1 << 14;  // a larger table would leave the cache
    constexpr int bits_in_piece = 4;       // of x, which must be left to place it within its piece
    constexpr double most_halvings = 2;    // at once, because a kink does not follow the rule below
    for (double excess = build(f, tolerance);
         excess > 1 && pieces_ < most_pieces && resolution_ < mantissa_bits<T> - bits_in_piece;) {
      // Halving the pieces divides a cubic's error by 16.
      resolution_ += static_cast<int>(std::min(std::ceil(std::log2(excess) / 4), most_halvings));
      excess = build(f, tolerance);
    }
  }

  /// x is clamped to the table. All pieces are found before any is read, so that no load waits.
  template <class V>
  SOFT_CLUSTERING_INLINE void evaluate(const Samples<T>& at) const {
    constexpr Index stretch = 256;
    alignas(64) Word offsets[stretch];
    alignas(64) T per_width[stretch];
    for (Index first = 0; first < at.size; first += stretch) {
      const Index count = std::min(stretch, at.size - first);
      locate<V>(at.x + first, count, offsets, at.value + first, per_width);
      for (Index i = 0; i < count; i += V::size) {
        V c[4];
        gather<V>(offsets + i, c[0].lo, c[1].lo, c[2].lo, c[3].lo);
        gather<V>(offsets + i + V::half, c[0].hi, c[1].hi, c[2].hi, c[3].hi);
        const V t = V::load(at.value + first + i);
        const V quadratic = mul_add(c[3], t, c[2]);
        const V linear = mul_add(quadratic, t, c[1]);
        mul_add(linear, t, c[0]).store(at.value + first + i);
        const V bend = mul_add(c[3], t, quadratic);  // past the branch, GCC would fuse no c[3] t
        if (at.slope == nullptr) continue;
        (mul_add(bend, t, linear) * V::load(per_width + i)).store(at.slope + first + i);
      }
    }
  }

 private:
  using Word = typename Pack<T, 16>::Bits::Scalar;

  /// Aligned, so that it lies in one cache line.
  struct alignas(4 * sizeof(T)) Cubic {
    T c0, c1, c2, c3;
  };

  /// Lanes that a shuffle moves cheaply. AVX-512 moves any, and so takes whole pieces.
  template <class Native>
  static constexpr int group_in = sizeof(Native) == 64 ? 4 : 16 / sizeof(T);

  /// For each x: where its piece's coefficients start, its place t in [0, 1) on it, and dt / dx.
  template <class V>
  SOFT_CLUSTERING_INLINE void locate(const T* x, Index count, Word* offsets, T* t,
                                     T* per_width) const {
    using Bits = typename V::Bits;
    const int shift = mantissa_bits<T> - resolution_;
    const V lowest = lowest_;
    const V highest = highest_;
    const Bits first = first_;
    const Bits knot = ~Word(0) << shift;
    const Bits exponent = V(1).bits() | V(2).bits();
    const Bits mirror = V(1).bits() + V(static_cast<T>(1 << resolution_)).bits();
    for (Index i = 0; i < count; i += V::size) {
      const V inside = min(max(V::load(x + i), lowest), highest);
      const V scale = V::from_bits(mirror - (inside.bits() & exponent));
      (((inside.bits() >> shift) - first) << 2).store(offsets + i);
      ((inside - V::from_bits(inside.bits() & knot)) * scale).store(t + i);
      scale.store(per_width + i);
    }
  }

  /// Returns the worst ratio of error to tolerance.
  double build(const Function& f, const Tolerance& tolerance) {
    const int shift = mantissa_bits<T> - resolution_;
    first_ = std::bit_cast<Word>(lowest_) >> shift;
    pieces_ = (std::bit_cast<Word>(highest_) >> shift) - first_ + 1;
    const auto knot = [&](Word piece) { return std::bit_cast<T>(Word((first_ + piece) << shift)); };
    cubics_.clear();
    double excess = 0;

    double right = f(knot(0));
    for (Word piece = 0; piece < pieces_; ++piece) {
      const double x = knot(piece);
      const double width = knot(piece + 1) - x;
      // The cubic through t = 0, 1/4, 3/4 and 1 is continuous across knots, and worst at 1/2.
      const double left = right;
      const double a = f(x + width / 4) - left;
      const double middle = f(x + width / 2) - left;
      const double b = f(x + 3 * width / 4) - left;
      right = f(x + width);
      const double c = right - left;
      const double c1 = 8 * a - 8 * b / 3 + c;
      const double c3 = 16 * (2 * a - 2 * b + c) / 3;
      const double c2 = c - c1 - c3;
      cubics_.push_back({T(left), T(c1), T(c2), T(c3)});
      const double error = std::abs(c1 / 2 + c2 / 4 + c3 / 8 - middle);
      excess = std::max(excess, error / tolerance(x, std::abs(left), std::abs(c) / width));
    }
    return excess;
  }

  /// A group from each of the offsets 0, Group, 2 Group, ..., side by side.
  template <int Group, int Bytes, int... Lane>
  SOFT_CLUSTERING_INLINE static void load_groups(const T* table, const Word* offsets,
                                                 typename Register<T, Bytes>::Type& out,
                                                 std::integer_sequence<int, Lane...> /*lanes*/) {
    if constexpr (sizeof...(Lane) == Group) {
      using InMemory = typename Register<T, Bytes>::InMemory;
      out = *reinterpret_cast<const InMemory*>(table + offsets[0]);
    } else {
      constexpr auto half = std::make_integer_sequence<int, sizeof...(Lane) / 2>();
      typename Register<T, Bytes / 2>::Type low, high;
      load_groups<Group, Bytes / 2>(table, offsets, low, half);
      load_groups<Group, Bytes / 2>(table, offsets + sizeof...(Lane) / 2, high, half);
      out = __builtin_shufflevector(low, high, Lane...);
    }
  }

  /// Interleaves a and b within each group: a takes the first halves, b the second.
  template <class Native, int... Lane>
  SOFT_CLUSTERING_INLINE static void zip(Native& a, Native& b,
                                         std::integer_sequence<int, Lane...> /*lanes*/) {
    constexpr int n = sizeof...(Lane), group = group_in<Native>;
    const Native first =
        __builtin_shufflevector(a, b, (Lane / group * group + Lane % group / 2 + Lane % 2 * n)...);
    b = __builtin_shufflevector(
        a, b, (Lane / group * group + (Lane % group + group) / 2 + Lane % 2 * n)...);
    a = first;
  }

  /// Each lane's four coefficients, by loads and a transposition: faster than gather instructions.
  template <class V, class Native>
  SOFT_CLUSTERING_INLINE void gather(const Word* offsets, Native& c0, Native& c1, Native& c2,
                                     Native& c3) const {
    constexpr auto lanes = std::make_integer_sequence<int, V::half>();
    constexpr int group = group_in<Native>;
    const auto* table = reinterpret_cast<const T*>(cubics_.data());
    load_groups<group, sizeof(Native)>(table, offsets, c0, lanes);
    load_groups<group, sizeof(Native)>(table, offsets + 1, c1, lanes);
    load_groups<group, sizeof(Native)>(table + 2 / group * 2, offsets + 2 % group, c2, lanes);
    load_groups<group, sizeof(Native)>(table + 2 / group * 2, offsets + 3 % group, c3, lanes);
    if constexpr (group == 4) {
      zip(c0, c2, lanes);
      zip(c1, c3, lanes);
    }
    zip(c0, c1, lanes);
    zip(c2, c3, lanes);
  }

  T lowest_, highest_;
  int resolution_ = 2;  // log2 of the pieces in an octave
  Word first_ = 0, pieces_ = 0;
  std::vector<Cubic> cubics_;
};

}  // namespace soft_clustering::detail::simd
