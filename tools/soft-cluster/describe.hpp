// What the summary says about the input and the clusters, whichever method found them.
#pragma once

#include "clustering.hpp"

namespace tool {

// Adds the facts and notes.
void describe(const Dataset& data, const ModelColumns& columns, Clustering& result);

}  // namespace tool
