// The report's plots, each one SVG element.
#pragma once

#include <string>
#include <vector>

#include "clustering.hpp"
#include "report/projection.hpp"

namespace tool {

// The clusters that get a row in a plot: all of them, or the largest.
std::vector<std::size_t> shown_clusters(const Clustering& result);

std::string map_plot(const Dataset& data, const Clustering& result,
                     const std::vector<std::size_t>& sample, const Projection& map);
std::string sizes_plot(const Clustering& result);

// The mean of each feature in each cluster, for the features that differ most.
std::string feature_profiles(const Dataset& data, const Clustering& result);
// The mean dissimilarity between each two clusters.
std::string dissimilarity_profiles(const Dataset& data, const Clustering& result,
                                   const std::vector<std::size_t>& sample);

std::string shepard_plot(const Clustering& result);
std::string scan_plot(const Clustering& result);

}  // namespace tool
