// What the manual's fragments take for granted.
#pragma once

#include <Eigen/SparseCore>
#include <iostream>
#include <soft_clustering/soft_clustering.hpp>

#include "support/datasets.hpp"

namespace sc = soft_clustering;

inline const Eigen::MatrixXd X = datasets::blobs(120, 4, 3).x;
inline const Eigen::MatrixXd X_new = X.topRows(5);
inline const Eigen::MatrixXd D = datasets::distances(X, X);
