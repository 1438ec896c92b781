#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <vector>

#include "soft_clustering/simd/math.hpp"

namespace soft_clustering::detail::simd {

using Function = std::function<double(double x)>;
using Tolerance = std::function<double(double x, double value, double slope)>;

template <class V>
struct Tangent {
  V value, slope;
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

  /// x must be within the table.
  template <class V>
  SOFT_CLUSTERING_INLINE Tangent<V> at(const V& x) const {
    using Bits = typename V::Bits;
    const Bits bits = x.bits();
    const Bits piece = (bits >> (mantissa_bits<T> - resolution_)) - first_;
    const Bits mantissa = (Word(1) << mantissa_bits<T>)-1;
    const Bits exponent = bits >> mantissa_bits<T> << mantissa_bits<T>;
    const Bits one = V(1).bits();
    const V t = V::from_bits(((bits << resolution_) & mantissa) | one) - T(1);  // in [0, 1)
    const V per_width = V::from_bits(one + one + (Word(resolution_) << mantissa_bits<T>)-exponent);

    Word offsets[V::size];
    (piece << 2).store(offsets);
    asm("" : "+m"(offsets));  // loads are cheaper than taking the lanes out one by one
    V c[4];
    gather<V>(offsets, c[0].lo, c[1].lo, c[2].lo, c[3].lo);
    gather<V>(offsets + V::half, c[0].hi, c[1].hi, c[2].hi, c[3].hi);
    const V quadratic = mul_add(c[3], t, c[2]);
    const V linear = mul_add(quadratic, t, c[1]);
    return {mul_add(linear, t, c[0]), mul_add(mul_add(c[3], t, quadratic), t, linear) * per_width};
  }

 private:
  using Word = typename Pack<T, 16>::Bits::Scalar;
  static constexpr int group = 16 / sizeof(T);  // lanes that a shuffle moves cheaply

  /// Returns the worst ratio of error to tolerance.
  double build(const Function& f, const Tolerance& tolerance) {
    const int shift = mantissa_bits<T> - resolution_;
    first_ = std::bit_cast<Word>(lowest_) >> shift;
    pieces_ = (std::bit_cast<Word>(highest_) >> shift) - first_ + 1;
    const auto knot = [&](Word piece) { return std::bit_cast<T>(Word((first_ + piece) << shift)); };
    coefficients_.clear();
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
      for (const double entry : {left, c1, c2, c3}) coefficients_.push_back(static_cast<T>(entry));
      const double error = std::abs(c1 / 2 + c2 / 4 + c3 / 8 - middle);
      excess = std::max(excess, error / tolerance(x, std::abs(left), std::abs(c) / width));
    }
    return excess;
  }

  /// 16 bytes from each of the offsets 0, group, 2 group, ..., side by side.
  template <int Bytes, int... Lane>
  SOFT_CLUSTERING_INLINE static void load_groups(const T* table, const Word* offsets,
                                                 typename Register<T, Bytes>::Type& out,
                                                 std::integer_sequence<int, Lane...> /*lanes*/) {
    if constexpr (Bytes == 16) {
      using InMemory = typename Register<T, 16>::InMemory;
      out = *reinterpret_cast<const InMemory*>(table + offsets[0]);
    } else {
      constexpr auto half = std::make_integer_sequence<int, sizeof...(Lane) / 2>();
      typename Register<T, Bytes / 2>::Type low, high;
      load_groups<Bytes / 2>(table, offsets, low, half);
      load_groups<Bytes / 2>(table, offsets + sizeof...(Lane) / 2, high, half);
      out = __builtin_shufflevector(low, high, Lane...);
    }
  }

  /// Interleaves a and b within each group: a takes the first halves, b the second.
  template <class Native, int... Lane>
  SOFT_CLUSTERING_INLINE static void zip(Native& a, Native& b,
                                         std::integer_sequence<int, Lane...> /*lanes*/) {
    constexpr int n = sizeof...(Lane);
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
    const T* table = coefficients_.data();
    load_groups<sizeof(Native)>(table, offsets, c0, lanes);
    load_groups<sizeof(Native)>(table, offsets + 1, c1, lanes);
    load_groups<sizeof(Native)>(table + 2 / group * 2, offsets + 2 % group, c2, lanes);
    load_groups<sizeof(Native)>(table + 2 / group * 2, offsets + 3 % group, c3, lanes);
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
  std::vector<T> coefficients_;
};

}  // namespace soft_clustering::detail::simd
