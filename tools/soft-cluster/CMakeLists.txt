find_package(CLI11 QUIET)
if(NOT TARGET CLI11::CLI11)
  soft_clustering_fetch_headers(CLI11 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.7.2
                                include)
endif()
soft_clustering_find_json()
find_package(FastFloat QUIET)
if(NOT TARGET FastFloat::fast_float)
  soft_clustering_fetch_headers(FastFloat FastFloat::fast_float
                                https://github.com/fastfloat/fast_float.git v9.0.2 include)
endif()
find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)

option(SOFT_CLUSTERING_FUZZ "Build the tool's libFuzzer targets (Clang only)" OFF)
if(SOFT_CLUSTERING_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Reading and writing files. Most of these include neither Eigen nor the estimators.
file(GLOB file_sources CONFIGURE_DEPENDS input/*.cpp output/*.cpp report/*.cpp)
add_library(soft_cluster_files STATIC ${file_sources})
target_include_directories(soft_cluster_files PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(soft_cluster_files
  PUBLIC soft_clustering::compiled PRIVATE FastFloat::fast_float Iconv::Iconv ZLIB::ZLIB)

add_library(soft_cluster_fit STATIC fit/evclus.cpp fit/fcm.cpp fit/json.cpp fit/prepare.cpp)
target_link_libraries(soft_cluster_fit PUBLIC soft_cluster_files nlohmann_json::nlohmann_json)

add_executable(soft-cluster blank_rows.cpp commands.cpp describe.cpp main.cpp)
target_link_libraries(soft-cluster PRIVATE soft_cluster_fit CLI11::CLI11)
target_compile_definitions(soft-cluster PRIVATE SOFT_CLUSTER_VERSION="${PROJECT_VERSION}")
set_target_properties(soft-cluster PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Parsing arguments takes no time, but optimising CLI11 does.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
if(SOFT_CLUSTERING_INSTALL)
  install(TARGETS soft-cluster)
endif()

if(SOFT_CLUSTERING_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/*_test.cpp)
  add_executable(tool_tests ${test_sources})
  set_target_properties(tool_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(tests/json_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(tool_tests PRIVATE soft_cluster_fit test_support)
  target_compile_options(tool_tests PRIVATE -O0)
  target_compile_definitions(tool_tests PRIVATE TOOL_FOLDER="$<TARGET_FILE_DIR:soft-cluster>"
                             FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tests"
                             DATA="${SOFT_CLUSTERING_DATA_DIR}")
  add_dependencies(tool_tests soft-cluster)
  add_test(NAME tool COMMAND tool_tests)
  if(EXISTS "${SOFT_CLUSTERING_DATA_DIR}/tables")
    add_test(NAME tool_public COMMAND tool_tests "[public]")
  endif()
endif()

if(SOFT_CLUSTERING_FUZZ)
  add_executable(fuzz_reader fuzz/fuzz_reader.cpp)
  target_link_libraries(fuzz_reader PRIVATE soft_cluster_files -fsanitize=fuzzer)
  add_executable(fuzz_model fuzz/fuzz_model.cpp)
  target_link_libraries(fuzz_model
    PRIVATE soft_clustering::soft_clustering nlohmann_json::nlohmann_json -fsanitize=fuzzer)
endif()
