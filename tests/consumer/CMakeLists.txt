# Another project that uses the library: installed, or fetched from -DLIBRARY_GIT=<url>.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(LIBRARY_GIT)
  include(FetchContent)
  FetchContent_Declare(soft_clustering GIT_REPOSITORY "${LIBRARY_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(soft_clustering)
else()
  find_package(soft_clustering REQUIRED)
endif()

get_target_property(exported soft_clustering::soft_clustering INTERFACE_COMPILE_OPTIONS)
if(exported)
  message(FATAL_ERROR "the library exports compiler flags: ${exported}")
endif()

add_executable(consumer main.cpp second_unit.cpp)
target_link_libraries(consumer PRIVATE soft_clustering::soft_clustering)
target_compile_options(consumer PRIVATE -O2 -ffast-math)

add_library(wrong_weight OBJECT EXCLUDE_FROM_ALL wrong_weight.cpp)
target_link_libraries(wrong_weight PRIVATE soft_clustering::soft_clustering)

enable_testing()
add_test(NAME consumer COMMAND consumer)
add_test(NAME short_concept_error
         COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/short_concept_error.cmake")
