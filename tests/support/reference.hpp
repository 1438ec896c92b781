// Known results on the public data sets.
#pragma once

#include <array>

#include "soft_clustering/cmwf_fuzzy_c_means.hpp"
#include "soft_clustering/evclus.hpp"
#include "support/datasets.hpp"

namespace reference {

namespace sc = soft_clustering;

inline sc::EVCLUSOptions defaults_for(const datasets::Dataset& data, std::uint64_t seed = 0) {
  return {.n_clusters = data.n_clusters(),
          .metric = data.precomputed ? sc::Metric::precomputed : sc::Metric::euclidean,
          .random_state = seed};
}

/// Draws `count` pairs at random, and links or parts each as its true labels say.
inline void add_true_links(sc::EVCLUSOptions& options, const datasets::Dataset& data, int count,
                           datasets::Random& random) {
  const Eigen::Index n = data.labels.size();
  for (int drawn = 0; drawn < count; ++drawn) {
    const Eigen::Index i = random.below(n);
    const Eigen::Index j = (i + 1 + random.below(n - 1)) % n;
    (data.labels[i] == data.labels[j] ? options.must_link : options.cannot_link).emplace_back(i, j);
  }
}

/// The mean ARI of default fits with `count` true links, over four small sets and several draws.
inline double mean_ari_with_links(int count, int draws) {
  double total = 0;
  for (const std::string name : {"iris", "seeds", "wine", "fourclass"}) {
    datasets::Dataset data = datasets::load(name);
    if (name == "wine") data.x = datasets::standardised(data.x);
    for (int draw = 0; draw < draws; ++draw) {
      datasets::Random random(draw);
      sc::EVCLUSOptions options = defaults_for(data);
      add_true_links(options, data, count, random);
      total += sc::adjusted_rand_index(sc::EVCLUS(options).fit(data.x).labels(), data.labels);
    }
  }
  return total / (4 * draws);
}

/// How many of 30 default fits come within 1e-4 of the objective.
template <class Weight>
int seeds_at_optimum(const datasets::Dataset& data, double objective) {
  int count = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    sc::CMWFFuzzyCMeans<Weight> fcm({.n_clusters = data.n_clusters(), .random_state = seed});
    count += std::abs(fcm.fit(data.x).objective() / objective - 1) <= 1e-4 ? 1 : 0;
  }
  return count;
}

/// The lowest known objectives, and the mean ARI in Table 2 of Saha and Das (2017).
struct CMeans {
  const char* name;
  double g1_objective, g1_paper_ari, g4_objective, g4_paper_ari;
};

inline constexpr std::array<CMeans, 12> c_means{{
    {"spherical_5_2", 330.7508, 0.877, 280.7664, 0.922},
    {"spherical_6_2", 485.6249, 0.890, 447.6796, 0.962},
    {"st900", 253.4357, 0.839, 207.6140, 0.839},
    {"elliptical_10_2", 1122.237, 0.841, 950.9416, 0.903},
    {"r15", 83.05430, 0.891, 73.83875, 0.933},
    {"s1", 5.909185e12, 0.925, 5.028500e12, 0.962},
    {"s3", 7.988109e12, 0.691, 6.479425e12, 0.701},
    {"iris", 60.50571, 0.729, 53.23326, 0.801},
    {"seeds", 414.6646, 0.716, 356.8095, 0.716},
    {"wine", 1796083, 0.354, 1566094, 0.414},
    {"wisconsin", 14916.68, 0.790, 13119.56, 0.863},
    {"wdbc", 6.207526e7, 0.491, 5.539538e7, 0.550},
}};

/// The lowest known stress. d0 = 0 stands for max scaling.
struct LowestStress {
  const char* name;
  double d0;
  bool empty_set;
  double stress;

  sc::EVCLUSOptions options(const datasets::Dataset& data, std::uint64_t seed) const {
    sc::EVCLUSOptions chosen = defaults_for(data, seed);
    chosen.scaling = d0 > 0 ? sc::Scaling::gaussian(d0) : sc::Scaling::max();
    if (empty_set) chosen.focal_sets = sc::FocalSets().with_empty_set();
    return chosen;
  }
};

inline constexpr std::array<LowestStress, 10> lowest_stress{{
    {"protein", 0, false, 0.0082306},
    {"catcortex", 0, false, 0.0442888},
    {"newsgroups", 0, false, 0.0564966},
    {"iris", 0, false, 0.0056304},
    {"iris", 2, false, 0.0447767},
    {"r15", 2, false, 0.0017013},
    {"elliptical_10_2", 5, false, 0.0082521},
    {"protein", 13.64, true, 0.0023599},
    {"catcortex", 4, true, 0.01564},
    {"fourclass", 6, true, 0.0202506},
}};

/// The ARI of a prototype that fitted seven scalings in full and kept the tightest labels.
struct DefaultAri {
  const char* name;
  double ari;
};

inline constexpr std::array<DefaultAri, 16> default_ari{{
    {"spherical_5_2", 0.877},
    {"spherical_6_2", 1.000},
    {"st900", 0.827},
    {"elliptical_10_2", 0.969},
    {"r15", 0.993},
    {"s1", 0.986},
    {"s3", 0.702},
    {"iris", 0.744},
    {"seeds", 0.717},
    {"wine", 0.372},
    {"wisconsin", 0.863},
    {"wdbc", 0.502},
    {"fourclass", 0.724},
    {"protein", 0.989},
    {"catcortex", 0.754},
    {"newsgroups", 0.372},
}};

}  // namespace reference
