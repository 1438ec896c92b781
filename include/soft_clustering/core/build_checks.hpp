// Stops the builds that would otherwise crash when they run.
#pragma once

#include <Eigen/Core>

#ifdef EIGEN_DEFAULT_TO_ROW_MAJOR
#error "soft_clustering cannot be built with EIGEN_DEFAULT_TO_ROW_MAJOR; it reads row-major inputs"
#endif

// Eigen's allocator depends on -march, and the linker keeps one copy of each inline function, so
// units with different flags free each other's memory wrongly. An ELF linker refuses a symbol that
// is thread-local in one unit and not in another, and prints its name.
#ifdef __ELF__
namespace soft_clustering::detail {

[[gnu::used]] inline
#if EIGEN_DEFAULT_ALIGN_BYTES >= 32
    thread_local
#endif
    char use_one_march_for_all_units_or_define_EIGEN_MAX_ALIGN_BYTES_as_64_in_all = 0;

[[gnu::used]] inline
#if EIGEN_DEFAULT_ALIGN_BYTES >= 64
    thread_local
#endif
    char use_one_march_for_all_units_or_define_EIGEN_MAX_ALIGN_BYTES_as_64_in_each = 0;

}  // namespace soft_clustering::detail
#endif
