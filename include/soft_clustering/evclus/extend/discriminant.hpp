#pragma once

#include <vector>

#include "soft_clustering/core/sparse_rows.hpp"

namespace soft_clustering::detail {

/// Fisher's linear discriminant of the clusters, from dissimilarities alone. The log odds of
/// cluster k are offset_k + Σ_a coefficient_ak (d_a / unit)², where d_a is the dissimilarity to
/// anchor a. Between Euclidean objects, that can be any linear function of the features.
struct Discriminant {
  std::vector<Index> anchors{};    // among the references; none if there is no discriminant
  Eigen::MatrixXd coefficients{};  // anchors x K
  std::vector<double> offsets{};   // K
  double unit = 1;
  SparseRows chances{};  // what it gives the references
};

}  // namespace soft_clustering::detail
