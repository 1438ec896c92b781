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

/// K Gaussians in 24 dimensions, mapped at random into d, plus noise.
inline Dataset embeddings(Index n, Index d, Index k) {
  constexpr Index n_hidden = 24;
  Random random(100);
  const MatrixXd centers = datasets::normal(k, n_hidden, random);
  const MatrixXd map = datasets::normal(n_hidden, d, random) / std::sqrt(n_hidden);
  MatrixXd hidden = 0.8 * datasets::normal(n, n_hidden, random);
  Dataset data{0.3 * datasets::normal(n, d, random), sc::Labels(n)};
  for (Index i = 0; i < n; ++i) {
    data.labels[i] = static_cast<int>(random.below(k));
    hidden.row(i) += centers.row(data.labels[i]);
  }
  data.x += hidden.lazyProduct(map);
  return data;
}

void kernels();
void quality();
void scan();
void table2();
void landmarks();
void blocks();
void many_clusters();
void dense_memory();
void c_means_memory();

/// Prints the name and the seconds of each feature, on a CSV table whose last column has classes.
void features(const std::string& path);

}  // namespace benchmarks
