// The parts of the benchmark program. Each prints one or more tables.
#pragma once

#include <string>

#include "soft_clustering/soft_clustering.hpp"
#include "support/datasets.hpp"

namespace benchmarks {

namespace sc = soft_clustering;
using datasets::Dataset;
using datasets::Random;
using Eigen::Index;
using Eigen::MatrixXd;

void kernels();
void sweep();
void quality();
void generated();
void scan();
void table2();
void landmarks();
void blocks();
void dense_memory();
void c_means_memory();

/// Prints the seconds of a default fit of n x d with k clusters. `method` is EVCLUS or FuzzyCMeans.
void one_fit(const std::string& method, Index n, Index d, Index k);

}  // namespace benchmarks
