add_library(benchmark_support INTERFACE)
target_link_libraries(benchmark_support INTERFACE soft_clustering::compiled)
target_include_directories(benchmark_support INTERFACE "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(benchmark_support INTERFACE
  SOFT_CLUSTERING_DATA_DIR="${SOFT_CLUSTERING_DATA_DIR}")

# One translation unit, so that the library is instantiated once.
add_executable(benchmark features.cpp kernels.cpp main.cpp many_clusters.cpp quality.cpp scale.cpp
               scan.cpp table2.cpp)
target_link_libraries(benchmark PRIVATE benchmark_support)
set_target_properties(benchmark PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
