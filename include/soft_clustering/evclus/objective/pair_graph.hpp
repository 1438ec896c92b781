#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/dissimilarity/matrix_objects.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"
#include "soft_clustering/simd/listed_rows.hpp"

namespace soft_clustering::detail {

/// Each known pair, once under each of its two objects.
struct PairGraph {
  PairGraph(const PairList& list, bool allow_missing) : n(list.n_objects) {
    require_at_least("n_objects", n, 1);
    if (n > INT32_MAX) refuse("n_objects is ", n, ", but must be at most ", INT32_MAX);
    first.assign(n + 1, 0);
    const auto counts = [](const Pair& pair) {
      return pair.i != pair.j && !is_nan(pair.dissimilarity);
    };
    for (const Pair& pair : list.pairs) {
      if (std::min(pair.i, pair.j) < 0 || std::max(pair.i, pair.j) >= n) {
        refuse("the pair (", pair.i, ", ", pair.j, ") must name objects from 0 to ", n - 1);
      }
      check_dissimilarity(pair.dissimilarity, pair.i, pair.j, allow_missing);
      if (pair.i == pair.j && !is_nan(pair.dissimilarity) && pair.dissimilarity > 0) {
        refuse("the dissimilarity of object ", pair.i,
               " to itself must be 0; are these similarities?");
      }
      if (!counts(pair)) continue;
      ++first[pair.i + 1];
      ++first[pair.j + 1];
    }
    std::partial_sum(first.begin(), first.end(), first.begin());
    partner.resize(first.back() + simd::ListedRows::lookahead);
    d.resize(ceil_div(first.back() + 1, Objects::height) * Objects::height);
    std::vector<Index> next = first;
    for (const Pair& pair : list.pairs) {
      if (!counts(pair)) continue;
      for (const auto& [own, other] : {std::pair(pair.i, pair.j), std::pair(pair.j, pair.i)}) {
        partner[next[own]] = static_cast<std::int32_t>(other);
        d[next[own]++] = pair.dissimilarity;
      }
    }
    merge_repeats();
  }

  Index degree(Index i) const { return first[i + 1] - first[i]; }

  /// The rows of the partners of object i.
  simd::ListedRows partners(Index i, const simd::PaddedRows& rows) const {
    return {rows.row(0), rows.width(), partner.data() + first[i], degree(i)};
  }

  /// The pairs among some of the objects, which are numbered anew.
  PairList among(const std::vector<Index>& rows) const {
    PairList list{static_cast<Index>(rows.size())};
    std::vector<Index> number(n, -1);
    for (Index s = 0; s < list.n_objects; ++s) {
      number[rows[s]] = s;
      for (Index e = first[rows[s]]; e < first[rows[s] + 1]; ++e) {
        if (number[partner[e]] >= 0) list.pairs.push_back({number[partner[e]], s, d[e]});
      }
    }
    return list;
  }

  std::vector<double> scaled(const Scale& scale) const {
    std::vector<double> delta(d.size());
    scale.apply(d.data(), std::ssize(d) / Objects::height, delta.data());
    return delta;
  }

  Index n;
  std::vector<Index> first;  // object i's pairs are first[i] to first[i + 1]
  std::vector<std::int32_t> partner;
  std::vector<double> d;  // padded with zeros to whole panels

 private:
  /// A pair that is listed several times is one pair, with the mean of its values.
  void merge_repeats() {
    std::vector<Index> place(n, -1);  // of each partner among the pairs that are kept
    std::vector<double> counts(n);
    Index kept = 0;
    for (Index i = 0; i < n; ++i) {
      for (Index e = std::exchange(first[i], kept); e < first[i + 1]; ++e) {
        const Index j = partner[e];
        if (place[j] >= first[i]) {
          d[place[j]] += (d[e] - d[place[j]]) / ++counts[j];
          continue;
        }
        counts[j] = 1;
        partner[place[j] = kept] = partner[e];
        d[kept++] = d[e];
      }
    }
    std::fill(d.begin() + (first[n] = kept), d.end(), 0);
  }
};

}  // namespace soft_clustering::detail
