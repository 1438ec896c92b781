// A first look at a set of objects, through their dissimilarities to a few of them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"

namespace soft_clustering::detail {

class Probes {
 public:
  /// The objects must outlive it.
  Probes(const Objects& objects, const Threads& threads) : objects_(objects) {
    const std::vector<Index> probes = Random(0).spread_sample(objects.size(), n_probes);
    const auto some = objects.part(probes);
    profiles_.resize(some->size(), objects.size());
    scan_strips(objects, *some, strip_tasks(objects, *some), threads,
                [&](Index /*task*/, Index row, PanelSpan<double> strip) {
                  for (Index i = row; i < std::min(objects.size(), row + Objects::height); ++i) {
                    for (Index p = 0; p < strip.cols; ++p)
                      profiles_(p, i) = i == probes[p] ? 0 : strip(i - row, p);
                  }
                });
  }

  /// An estimate of the share of all pairs that are unknown.
  double unknown_share() const {
    const Values all = entries(profiles_);
    return static_cast<double>(std::count_if(all.begin(), all.end(), is_nan<double>)) / all.size();
  }

  /// The largest dissimilarity to a probe.
  double largest() const {
    double most = 0;
    for (const double& d : entries(profiles_)) most = is_nan(d) ? most : std::max(most, d);
    return most;
  }

  /// For each object, the first of its copies. A copy is 0 from it, and as far from each probe.
  std::vector<Index> originals() const {
    std::vector<std::pair<std::uint64_t, Index>> order(objects_.size());
    for (Index i = 0; i < objects_.size(); ++i) order[i] = {hash(column(profiles_, i)), i};
    std::sort(order.begin(), order.end());
    std::vector<Index> original(objects_.size());
    std::vector<Index> candidates;  // the originals so far that look like this object
    for (std::size_t s = 0; s < order.size(); ++s) {
      const Index i = order[s].second;
      if (s > 0 && order[s].first != order[s - 1].first) candidates.clear();
      const auto same = std::find_if(candidates.begin(), candidates.end(),
                                     [&](Index j) { return coincide(j, i); });
      original[i] = same != candidates.end() ? *same : i;
      if (original[i] == i && candidates.size() < most_candidates) candidates.push_back(i);
    }
    return original;
  }

 private:
  static constexpr Index n_probes = 31;
  static constexpr std::size_t most_candidates = 64;  // ties can make all look alike to the probes

  static std::uint64_t hash(Values values) {
    std::uint64_t mixed = 0;
    for (const double value : values)
      mixed = Random(mixed ^ std::bit_cast<std::uint64_t>(value)).next();
    return mixed;
  }

  bool coincide(Index i, Index j) const {
    double d[Objects::height];
    objects_.measure(i - i % Objects::height, objects_, j, 1, d);
    return !is_nan(d[i % Objects::height]) && d[i % Objects::height] == 0;
  }

  const Objects& objects_;
  Eigen::MatrixXd profiles_;  // probes x n
};

}  // namespace soft_clustering::detail
