// The parts of the module, each in its own file.
#pragma once

#include <nanobind/nanobind.h>

namespace binding {

void bind_input(nanobind::module_& module);
void bind_evclus(nanobind::module_& module);
void bind_c_means(nanobind::module_& module);
void bind_credal_partition(nanobind::module_& module);
void bind_indices(nanobind::module_& module);
void bind_tables(nanobind::module_& module);
void bind_model_files(nanobind::module_& module);

}  // namespace binding
