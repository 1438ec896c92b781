// Must not compile.
#include <soft_clustering/cmwf_fuzzy_c_means.hpp>

void fit(soft_clustering::CMWFFuzzyCMeans<>& fcm, const std::vector<double>& x) {
  fcm.fit(x);
}
