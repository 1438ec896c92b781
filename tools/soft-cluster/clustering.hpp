// What a fit or a prediction gives, in the same terms for both methods.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "input/dataset.hpp"

namespace tool {

// One line of the summary, and one key of its JSON.
struct Fact {
  std::string key;
  std::variant<bool, std::uint64_t, double, std::string, std::vector<std::uint64_t>,
               std::vector<std::string>>
      value;
};

struct ResultColumn {
  std::string name;
  Numbers values;
  std::size_t column = 0;  // of `values`

  double operator[](std::size_t i) const { return values(i, column); }
  // The mass on one cluster or a few, of which there are as many as clusters, or more.
  bool is_of_clusters() const { return name.starts_with("mass_") && name != "mass_empty"; }
};

struct Point {
  double x = 0;
  double y = 0;
};

// A row for each K that was tried, with K in the first column and what chose it in the second.
struct ScanTable {
  std::vector<std::string> header{};
  std::vector<std::vector<double>> rows{};
  std::vector<std::uint64_t> runners_up{};  // the other K that are nearly as good
};

struct Clustering {
  static constexpr int no_cluster = -1;  // the label of an object of which nothing is known

  std::string method{};
  std::vector<int> labels{};
  Numbers memberships{};                // n x K
  std::vector<ResultColumn> details{};  // masses and ignorance, or noise
  Numbers outlyingness{};               // n x 1, the noise or the empty set's mass; or 0 x 0
  Numbers typicality{};                 // n x 1, or 0 x 0
  std::vector<std::size_t> outliers{};  // ascending
  Numbers beliefs{};                    // n x K if asked for, or 0 x 0
  Numbers plausibilities{};             // likewise
  Numbers centers{};                    // K x d, or 0 x 0
  std::vector<std::vector<std::size_t>> representatives{};  // of each cluster, most typical first
  std::vector<Point> shepard{};                             // scaled dissimilarity and conflict
  ScanTable scan{};
  std::vector<Fact> facts{};
  std::vector<std::string> notes{};

  std::size_t n_clusters() const { return memberships.columns; }

  std::vector<std::uint64_t> sizes() const {
    std::vector<std::uint64_t> counts(n_clusters());
    for (const int label : labels) {
      if (label != no_cluster) ++counts[label];
    }
    return counts;
  }

  bool is_outlier(std::size_t i) const {
    return std::binary_search(outliers.begin(), outliers.end(), i);
  }
  double top_membership(std::size_t i) const { return memberships(i, labels[i]); }

  // 1 for an object wholly in one cluster; 0 for one shared equally by all, or for an outlier.
  double certainty(std::size_t i) const {
    const auto k = static_cast<double>(n_clusters());
    const double lead = k == 1 ? 1 : (k * top_membership(i) - 1) / (k - 1);
    return outlyingness.rows == 0 ? lead : lead * (1 - outlyingness(i, 0));
  }
};

// How many of each cluster's most typical objects are named.
inline constexpr std::size_t n_representatives = 5;

}  // namespace tool
