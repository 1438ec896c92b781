// The whole library, but for mpi.hpp and json.hpp, which need more, and map.hpp, which builds
// slowly.
#pragma once

#include "soft_clustering/any_fuzzy_c_means.hpp"
#include "soft_clustering/cmwf/validity.hpp"
#include "soft_clustering/cmwf_fuzzy_c_means.hpp"
#include "soft_clustering/evclus.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "soft_clustering/metrics/credal_rand_index.hpp"
#include "soft_clustering/metrics/margin_silhouette.hpp"
#include "soft_clustering/metrics/profiles.hpp"
#include "soft_clustering/metrics/validity.hpp"
#include "soft_clustering/preparation.hpp"
#include "soft_clustering/scan.hpp"
