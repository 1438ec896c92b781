// What soft_clustering::compiled builds of c-means: the code that no policy touches, and the
// library's own weights and geometries. Those of a user are inlined in the user's file.
#pragma once

#include "soft_clustering/cmwf/fit.hpp"
#include "soft_clustering/cmwf/geometry/cosine.hpp"
#include "soft_clustering/cmwf/geometry/elliptic.hpp"
#include "soft_clustering/cmwf/weights.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types
#define SOFT_CLUSTERING_C_MEANS_ENGINE(TEMPLATE, T)                                   \
  namespace soft_clustering::detail {                                                 \
  TEMPLATE CMWFOutcome<T> fit_c_means(const MatrixSource<T>&, const Eigen::VectorXd&, \
                                      const CMWFPlan<T>&);                            \
  TEMPLATE class Predictor<T>;                                                        \
  TEMPLATE class BlockGeometryOf<T, geometry::Euclidean>;                             \
  TEMPLATE class BlockGeometryOf<T, geometry::Cosine>;                                \
  TEMPLATE class BlockGeometryOf<T, geometry::Correlation>;                           \
  TEMPLATE class BlockGeometryOf<T, geometry::Elliptic>;                              \
  TEMPLATE MembershipStep<T> make_step<T>(weights::G1);                               \
  TEMPLATE MembershipStep<T> make_step<T>(weights::G2);                               \
  TEMPLATE MembershipStep<T> make_step<T>(weights::G3);                               \
  TEMPLATE MembershipStep<T> make_step<T>(weights::G4);                               \
  TEMPLATE MembershipStep<T> make_step<T>(weights::G5);                               \
  TEMPLATE MembershipStep<T> make_step<T>(weights::G6);                               \
  TEMPLATE MembershipStep<T> make_step<T>(weights::G7);                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

#ifdef SOFT_CLUSTERING_COMPILED
SOFT_CLUSTERING_C_MEANS_ENGINE(extern template, double)
SOFT_CLUSTERING_C_MEANS_ENGINE(extern template, float)
#endif
