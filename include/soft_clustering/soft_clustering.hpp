// Everything that needs no further dependency. mpi.hpp and json.hpp are included by name.
#pragma once

#include "soft_clustering/cmwf_fuzzy_c_means.hpp"
#include "soft_clustering/evclus.hpp"
#include "soft_clustering/metrics/adjusted_rand_index.hpp"
#include "soft_clustering/metrics/validity.hpp"
#include "soft_clustering/scan.hpp"
