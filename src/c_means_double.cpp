#include "soft_clustering/cmwf/engine.hpp"

SOFT_CLUSTERING_C_MEANS_ENGINE(template, double)
