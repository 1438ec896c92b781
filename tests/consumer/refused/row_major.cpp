// Must not compile.
#define EIGEN_DEFAULT_TO_ROW_MAJOR
#include <soft_clustering/evclus.hpp>
