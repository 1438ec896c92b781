find_package(CLI11 QUIET)
if(NOT TARGET CLI11::CLI11)
  soft_clustering_fetch_headers(CLI11 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.1.2
                                include)
endif()
find_package(nlohmann_json 3.9 QUIET)
if(NOT TARGET nlohmann_json::nlohmann_json)
  soft_clustering_fetch_headers(nlohmann_json nlohmann_json::nlohmann_json
                                https://github.com/nlohmann/json.git v3.11.2 single_include)
endif()
find_package(FastFloat QUIET)
if(NOT TARGET FastFloat::fast_float)
  soft_clustering_fetch_headers(FastFloat FastFloat::fast_float
                                https://github.com/fastfloat/fast_float.git v3.9.0 include)
endif()

option(SOFT_CLUSTERING_FUZZ "Build the tool's libFuzzer targets (Clang only)" OFF)
if(SOFT_CLUSTERING_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Reading and writing files, which needs neither the library nor its dependencies.
add_library(soft_cluster_files STATIC
  input/cells.cpp input/columns.cpp input/header.cpp input/layout.cpp input/matrix.cpp
  input/npy.cpp input/pairs.cpp input/phylip.cpp input/placement.cpp input/readers.cpp
  input/records.cpp input/square.cpp input/table.cpp output/output_files.cpp output/text.cpp
  report/plots.cpp report/projection.cpp report/report.cpp report/svg.cpp)
target_include_directories(soft_cluster_files PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(soft_cluster_files PRIVATE FastFloat::fast_float)
target_compile_features(soft_cluster_files PUBLIC cxx_std_20)

add_library(soft_cluster_fit STATIC fit/evclus.cpp fit/fcm.cpp fit/json.cpp)
target_link_libraries(soft_cluster_fit
  PUBLIC soft_cluster_files soft_clustering::soft_clustering nlohmann_json::nlohmann_json)

add_executable(soft-cluster commands.cpp main.cpp)
target_link_libraries(soft-cluster PRIVATE soft_cluster_fit CLI11::CLI11)
target_compile_definitions(soft-cluster PRIVATE SOFT_CLUSTER_VERSION="${PROJECT_VERSION}")
set_target_properties(soft-cluster PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Parsing arguments takes no time, but optimising CLI11 does.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
if(SOFT_CLUSTERING_INSTALL)
  install(TARGETS soft-cluster)
endif()

if(SOFT_CLUSTERING_TESTS)
  add_executable(tool_tests tests/commands_test.cpp tests/json_test.cpp tests/readers_test.cpp)
  target_link_libraries(tool_tests PRIVATE soft_cluster_fit test_support)
  target_compile_options(tool_tests PRIVATE -O0)
  target_compile_definitions(tool_tests PRIVATE TOOL_FOLDER="$<TARGET_FILE_DIR:soft-cluster>"
                             FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tests/models")
  add_dependencies(tool_tests soft-cluster)
  add_test(NAME tool COMMAND tool_tests)
endif()

if(SOFT_CLUSTERING_FUZZ)
  add_executable(fuzz_reader fuzz/fuzz_reader.cpp)
  target_link_libraries(fuzz_reader PRIVATE soft_cluster_files -fsanitize=fuzzer)
  add_executable(fuzz_model fuzz/fuzz_model.cpp)
  target_link_libraries(fuzz_model
    PRIVATE soft_clustering::soft_clustering nlohmann_json::nlohmann_json -fsanitize=fuzzer)
endif()
