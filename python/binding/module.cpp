// soft_cluster._core. It converts types and holds no mathematics; _core.pyi lists what it offers.
#include "module.hpp"

NB_MODULE(_core, module) {             // NOLINT(performance-unnecessary-value-param)
  nanobind::set_leak_warnings(false);  // a daemon thread keeps its objects beyond the exit
  module.attr("version") = SOFT_CLUSTER_VERSION;
  binding::bind_input(module);
  binding::bind_credal_partition(module);
  binding::bind_evclus(module);
  binding::bind_c_means(module);
  binding::bind_indices(module);
  binding::bind_tables(module);
  binding::bind_model_files(module);
}
