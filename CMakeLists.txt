cmake_minimum_required(VERSION 3.22)
project(soft_clustering VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Evidential clustering and fuzzy c-means")

option(SOFT_CLUSTERING_OPENMP "Use OpenMP threads where the compiler has them" ON)
option(SOFT_CLUSTERING_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SOFT_CLUSTERING_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SOFT_CLUSTERING_TOOL "Build the soft-cluster tool" ${PROJECT_IS_TOP_LEVEL})
option(SOFT_CLUSTERING_BENCHMARKS "Build the benchmarks" OFF)
option(SOFT_CLUSTERING_INSTALL "Install the package" ${PROJECT_IS_TOP_LEVEL})
set(SOFT_CLUSTERING_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data"
    CACHE PATH "Folder of the public data sets, for the tests and benchmarks")

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

add_library(soft_clustering INTERFACE)
add_library(soft_clustering::soft_clustering ALIAS soft_clustering)
target_compile_features(soft_clustering INTERFACE cxx_std_20)
target_include_directories(soft_clustering INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(soft_clustering INTERFACE Eigen3::Eigen LBFGSpp::LBFGSpp)
if(SOFT_CLUSTERING_OPENMP AND TARGET OpenMP::OpenMP_CXX)
  target_link_libraries(soft_clustering INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
endif()

if(PROJECT_IS_TOP_LEVEL)
  # Plain -O2 and no -march: our own programs are built as a consumer's are.
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    add_compile_options(-O2)
  endif()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

if(SOFT_CLUSTERING_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SOFT_CLUSTERING_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SOFT_CLUSTERING_TOOL)
  add_subdirectory(examples/soft-cluster)
endif()
if(SOFT_CLUSTERING_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(SOFT_CLUSTERING_INSTALL)
  include(cmake/Install.cmake)
endif()
