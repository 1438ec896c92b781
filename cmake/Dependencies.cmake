# Each dependency is the system's if there is one, and otherwise a pinned release.
include(FetchContent)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

# Defines `target` over the folder `headers` of a header-only release, and sets
# <name>_FETCHED_HEADERS. The cache variable SOFT_CLUSTERING_<name>_GIT can name a mirror.
function(soft_clustering_fetch_headers name target url tag headers)
  set(SOFT_CLUSTERING_${name}_GIT "${url}" CACHE STRING "Where to fetch ${name}")
  # A SOURCE_SUBDIR that does not exist keeps the dependency's own build out of ours.
  FetchContent_Declare(${name} GIT_REPOSITORY "${SOFT_CLUSTERING_${name}_GIT}" GIT_TAG ${tag}
                       GIT_SHALLOW ON GIT_SUBMODULES "" SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE "${source}/${headers}")
  set(${name}_FETCHED_HEADERS "${source}/${headers}" PARENT_SCOPE)
endfunction()

# No version request matches both Eigen 3.4 and 5.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 QUIET NO_MODULE)
  if(NOT Eigen3_FOUND)
    soft_clustering_fetch_headers(Eigen3 Eigen3::Eigen https://gitlab.com/libeigen/eigen.git 5.0.1 .)
  elseif(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "soft_clustering needs Eigen 3.4 or later, and found ${Eigen3_VERSION}. "
                        "-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON fetches one.")
  endif()
endif()

find_package(LBFGSpp QUIET)
if(NOT TARGET LBFGSpp::LBFGSpp)
  soft_clustering_fetch_headers(LBFGSpp LBFGSpp::LBFGSpp https://github.com/yixuan/LBFGSpp.git
                                v0.4.0 include)
endif()

if(SOFT_CLUSTERING_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
endif()

# For what saves models: the tool and the Python module.
macro(soft_clustering_find_json)
  find_package(nlohmann_json 3.9 QUIET)
  if(NOT TARGET nlohmann_json::nlohmann_json)
    soft_clustering_fetch_headers(nlohmann_json nlohmann_json::nlohmann_json
                                  https://github.com/nlohmann/json.git v3.12.0 single_include)
  endif()
endmacro()
