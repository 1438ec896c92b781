// Must not compile.
#include <soft_clustering/cmwf_fuzzy_c_means.hpp>

struct OnlyValue {
  double value(double u) const { return u * u; }
};

using Estimator = soft_clustering::CMWFFuzzyCMeans<OnlyValue>;
