find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  set(SOFT_CLUSTERING_Catch2_GIT https://github.com/catchorg/Catch2.git
      CACHE STRING "Where to fetch Catch2")
  set(Catch2_VERSION 3.16.1)
  FetchContent_Declare(Catch2 GIT_REPOSITORY "${SOFT_CLUSTERING_Catch2_GIT}"
                       GIT_TAG v${Catch2_VERSION} GIT_SHALLOW ON SYSTEM EXCLUDE_FROM_ALL)
  block()
    set(CMAKE_CXX_STANDARD 23)  # or it cannot print a std::string_view
    FetchContent_MakeAvailable(Catch2)
  endblock()
endif()

# Catch2, its main and tests/support, for every test program.
add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
# Catch2's macros use __COUNTER__.
target_compile_options(test_support INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_link_libraries(test_support INTERFACE Catch2::Catch2WithMain)
else()
  add_library(catch_main STATIC support/main.cpp)
  target_compile_options(catch_main PRIVATE -O0)
  target_compile_features(catch_main PRIVATE cxx_std_23)  # or it cannot print a std::string_view
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
  target_link_libraries(test_support INTERFACE catch_main)
endif()

add_library(library_test_support INTERFACE)
target_link_libraries(library_test_support INTERFACE test_support soft_clustering::compiled)
target_compile_definitions(library_test_support INTERFACE
  SOFT_CLUSTERING_DATA_DIR="${SOFT_CLUSTERING_DATA_DIR}"
  SOFT_CLUSTERING_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# Each program is one translation unit, so that the library is instantiated once for it.
function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE library_test_support)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Catch2 2 passes when no test ran, unless told otherwise.
if(NOT Catch2_VERSION VERSION_GREATER_EQUAL 3)
  set(catch_flags -w NoTests)
endif()

file(GLOB estimator_sources CONFIGURE_DEPENDS cmwf/*_test.cpp common/*_test.cpp evclus/*_test.cpp)
add_test_program(estimator_tests ${estimator_sources})
find_package(Threads REQUIRED)
target_link_libraries(estimator_tests PRIVATE Threads::Threads)
set(others "~[public]~[mpi]")
foreach(group cmwf contract evclus property threads)
  add_test(NAME ${group} COMMAND estimator_tests "[${group}]~[public]" ${catch_flags})
  string(APPEND others "~[${group}]")
endforeach()
add_test(NAME others COMMAND estimator_tests "${others}" ${catch_flags})
if(EXISTS "${SOFT_CLUSTERING_DATA_DIR}/features")
  add_test(NAME public_data COMMAND estimator_tests "[public]" ${catch_flags})
else()
  add_test(NAME public_data COMMAND "${CMAKE_COMMAND}" -E echo "no data in ${SOFT_CLUSTERING_DATA_DIR}")
  set_tests_properties(public_data PROPERTIES SKIP_REGULAR_EXPRESSION "no data")
endif()

# A quick build for ThreadSanitizer.
add_executable(thread_tests EXCLUDE_FROM_ALL common/threads_test.cpp)
target_link_libraries(thread_tests PRIVATE library_test_support Threads::Threads)
target_compile_definitions(thread_tests PRIVATE SOFT_CLUSTERING_NO_FORK)
set_target_properties(thread_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*_test.cpp)
add_test_program(kernel_tests ${kernel_sources})
add_test(NAME kernels COMMAND kernel_tests ${catch_flags})

# A vector that crosses a call goes wrong only when nothing is optimised.
add_test_program(kernel_tests_unoptimised ${kernel_sources})
target_compile_options(kernel_tests_unoptimised PRIVATE -O0)
set_target_properties(kernel_tests_unoptimised PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME kernels_unoptimised COMMAND kernel_tests_unoptimised ${catch_flags})

if(MPI_CXX_FOUND)
  target_sources(estimator_tests PRIVATE mpi_test.cpp)
  target_link_libraries(estimator_tests PRIVATE MPI::MPI_CXX)
  foreach(ranks 2 3)
    add_test(NAME mpi_${ranks}_ranks COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                             $<TARGET_FILE:estimator_tests> "[mpi]" ${catch_flags})
    # Open MPI: allow containers and more ranks than cores, and stay on this machine.
    set_tests_properties(mpi_${ranks}_ranks PROPERTIES TIMEOUT 120 ENVIRONMENT
      "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMPI_MCA_btl=^tcp,openib;OMPI_MCA_btl_vader_single_copy_mechanism=none")
  endforeach()
endif()

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set(extract "${CMAKE_CURRENT_SOURCE_DIR}/docs/extract.cmake")
add_custom_command(OUTPUT manual.cpp DEPENDS ${pages} "${extract}" VERBATIM
                   COMMAND "${CMAKE_COMMAND}" "-DPAGES=${pages}" -DOUTPUT=manual.cpp -P "${extract}")
add_executable(manual manual.cpp)
target_link_libraries(manual PRIVATE soft_clustering::compiled)
target_include_directories(manual PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(manual PRIVATE SOFT_CLUSTERING_DATA_DIR="")
target_compile_options(manual PRIVATE -O0 -Wno-unused-variable -Wno-unused-but-set-variable -Wno-shadow)
set_target_properties(manual PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
if(MPI_CXX_FOUND)
  target_link_libraries(manual PRIVATE MPI::MPI_CXX)
  target_compile_definitions(manual PRIVATE HAS_MPI)
endif()
add_test(NAME manual COMMAND manual)
