option(SOFT_CLUSTERING_FUZZ "Build the tool's libFuzzer targets (Clang only)" OFF)
if(SOFT_CLUSTERING_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Reading and writing files, which needs the standard library alone.
add_library(soft_cluster_files STATIC
  input/cells.cpp input/columns.cpp input/layout.cpp input/matrix.cpp input/npy.cpp
  input/pairs.cpp input/phylip.cpp input/readers.cpp input/records.cpp input/square.cpp
  input/table.cpp)
target_include_directories(soft_cluster_files PUBLIC .)
target_compile_features(soft_cluster_files PUBLIC cxx_std_20)

if(SOFT_CLUSTERING_FUZZ)
  add_executable(fuzz_reader fuzz/fuzz_reader.cpp)
  target_link_libraries(fuzz_reader PRIVATE soft_cluster_files -fsanitize=fuzzer)
endif()

if(SOFT_CLUSTERING_TESTS)
  add_executable(tool_tests tests/readers_test.cpp)
  target_link_libraries(tool_tests PRIVATE soft_cluster_files test_support)
  target_compile_options(tool_tests PRIVATE -O0)
  add_test(NAME tool COMMAND tool_tests)
endif()
