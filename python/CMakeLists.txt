find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
soft_clustering_find_json()

# NOMINSIZE, because nanobind would otherwise build the kernels with -Os.
file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE soft_clustering::compiled nlohmann_json::nlohmann_json)
target_compile_definitions(_core PRIVATE SOFT_CLUSTER_VERSION="${PROJECT_VERSION}")
install(TARGETS _core LIBRARY DESTINATION soft_cluster)

# nanobind's own sources are not ours to warn about or to lint.
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
