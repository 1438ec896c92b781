// A first look at a set of objects, through their dissimilarities to a few of them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "soft_clustering/core/quantile.hpp"
#include "soft_clustering/core/random.hpp"
#include "soft_clustering/dissimilarity/matrix_check.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"

namespace soft_clustering::detail {

/// The objects without their copies, which would otherwise be each other's only neighbours. A copy
/// is 0 from its original, and as far as that is from each probe.
struct Distinct {
  Distinct(const Objects& objects, const Threads& threads) : original(objects.size()) {
    const Eigen::MatrixXd profiles = probe(objects, threads);
    std::vector<std::pair<std::uint64_t, Index>> order(objects.size());
    for (Index i = 0; i < objects.size(); ++i) order[i] = {hash(column(profiles, i)), i};
    std::sort(order.begin(), order.end());
    std::vector<Index> candidates;  // the kinds so far that look like this object
    for (std::size_t s = 0; s < order.size(); ++s) {
      const Index i = order[s].second;
      if (s > 0 && order[s].first != order[s - 1].first) candidates.clear();
      const auto same = std::find_if(candidates.begin(), candidates.end(),
                                     [&](Index j) { return coincide(objects, j, i); });
      original[i] = same != candidates.end() ? *same : i;
      if (original[i] == i && candidates.size() < most_candidates) candidates.push_back(i);
    }
    for (Index i = 0; i < objects.size(); ++i) {
      if (original[i] == i) {
        original[i] = size();
        rows.push_back(i);
        copies.push_back(1);
      } else {
        copies[original[i] = original[original[i]]] += 1;
      }
    }
    summarise(take_columns(profiles, rows), threads);
  }

  Index size() const { return std::ssize(rows); }

  std::vector<Index> rows;         // the first of each kind
  std::vector<Index> original;     // for each object, its place in `rows`
  std::vector<double> copies;      // for each kind, how many there are
  std::vector<double> remoteness;  // and its median dissimilarity to the probes
  double unknown_share = 0;        // of the pairs
  double tied_share = 0;           // of the pairs that are apart: those as far apart as any

 private:
  static constexpr Index n_probes = 31;
  static constexpr std::size_t most_candidates = 64;  // ties can make all look alike to the probes

  /// probes x n.
  static Eigen::MatrixXd probe(const Objects& objects, const Threads& threads) {
    const std::vector<Index> probes = Random(0).spread_sample(objects.size(), n_probes);
    const auto some = objects.part(probes);
    Eigen::MatrixXd profiles(some->size(), objects.size());
    scan_strips(objects, *some, strip_tasks(objects, *some), threads,
                [&](Index /*task*/, Index row, PanelSpan<double> strip) {
                  for (Index i = row; i < std::min(objects.size(), row + Objects::height); ++i) {
                    for (Index p = 0; p < strip.cols; ++p)
                      profiles(p, i) = i == probes[p] ? 0 : strip(i - row, p);
                  }
                });
    return profiles;
  }

  static std::uint64_t hash(Values values) {
    std::uint64_t mixed = 0;
    for (const double value : values)
      mixed = Random(mixed ^ std::bit_cast<std::uint64_t>(value)).next();
    return mixed;
  }

  static bool coincide(const Objects& objects, Index i, Index j) {
    double d[Objects::height];
    objects.measure(i - i % Objects::height, objects, j, 1, d);
    return !is_nan(d[i % Objects::height]) && d[i % Objects::height] == 0;
  }

  void summarise(Eigen::MatrixXd profiles, const Threads& threads) {
    const std::span<double> all = entries(profiles);
    double largest = 0;
    for (const double& d : all) largest = is_nan(d) ? largest : std::max(largest, d);
    require_usable_range(largest);
    double apart = 0;
    for (const double& d : all) {
      if (is_nan(d)) {
        unknown_share += 1 / static_cast<double>(all.size());
      } else if (d > 0) {
        apart += 1;
        tied_share += d >= (1 - DissimilarityTolerance::noise) * largest ? 1 : 0;
      }
    }
    tied_share = apart > 0 ? tied_share / apart : 1;
    constexpr double cycles_per_median = 600;
    remoteness.resize(size());
    threads.for_each(size(), cycles_per_median, [&](Index s) {
      const std::span<double> own = column(profiles, s);
      const auto known = std::partition(own.begin(), own.end(), is_finite<double>) - own.begin();
      remoteness[s] = select_quantile(own.first(known), 0.5);
    });
  }
};

}  // namespace soft_clustering::detail
