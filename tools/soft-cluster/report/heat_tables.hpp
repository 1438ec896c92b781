// Tables with a row for each cluster and shaded cells, as SVG.
#pragma once

#include <string>
#include <vector>

#include "clustering.hpp"

namespace tool {

// The mean of each numeric feature, for those that differ most. Empty if there are none.
std::string feature_means(const Dataset& data, const Clustering& result);

// The mean dissimilarity between each two clusters.
std::string dissimilarity_means(const Dataset& data, const Clustering& result,
                                const std::vector<std::size_t>& sample);

// The shares of the frequent categories of each column of text. Empty if there are none.
std::string category_shares(const Dataset& data, const Clustering& result);

// How many objects of each true class are in each cluster.
std::string class_counts(const Factor& classes, const Clustering& result);

}  // namespace tool
