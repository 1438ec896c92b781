// The report's plots, each one SVG element, and what its tables share with them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "clustering.hpp"
#include "report/projection.hpp"

namespace tool {

// NaN until it has a value.
struct Mean {
  double value = std::nan("");
  double count = 0;

  void add(double x) {
    if (std::isnan(x)) return;
    value = ++count == 1 ? x : value + (x - value) / count;
  }
};

// The indices of the `count` largest scores, in their own order.
template <class Score>
std::vector<std::size_t> largest(const std::vector<Score>& scores, std::size_t count) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return scores[a] > scores[b]; });
  order.resize(std::min(count, order.size()));
  std::sort(order.begin(), order.end());
  return order;
}

// The clusters that get a row or a plot: all of them, or the largest.
std::vector<std::size_t> shown_clusters(const Clustering& result);

std::string map_plot(const Dataset& data, const Clustering& result, const Projection& map);

// For each cluster, a sample of its rows as curves, shaded by their membership.
std::string profile_plots(const ReportInput& input);

std::string shepard_plot(const Clustering& result);
std::string scan_plot(const Clustering& result);

}  // namespace tool
