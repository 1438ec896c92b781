# Another project that uses the library: installed, or fetched from -DLIBRARY_GIT=<url>.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)

if(LIBRARY_GIT)
  include(FetchContent)
  FetchContent_Declare(soft_clustering GIT_REPOSITORY "${LIBRARY_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(soft_clustering)
else()
  find_package(soft_clustering REQUIRED)
  add_subdirectory(subdirectory)  # finds it again
endif()

get_target_property(exported soft_clustering::soft_clustering INTERFACE_COMPILE_OPTIONS)
if(exported)
  message(FATAL_ERROR "the library exports compiler flags: ${exported}")
endif()

link_libraries(soft_clustering::soft_clustering)
enable_testing()

add_executable(consumer main.cpp second_unit.cpp)
target_compile_options(consumer PRIVATE -O2 -ffast-math)
add_test(NAME consumer COMMAND consumer)

# The compiled engine gives the bits of the headers alone.
foreach(library soft_clustering compiled)
  add_executable(print_${library} print_bits.cpp)
  target_link_libraries(print_${library} PRIVATE soft_clustering::${library})
  target_compile_options(print_${library} PRIVATE -O2)
endforeach()
add_test(NAME same_bits
         COMMAND sh -ec "a=$(./print_soft_clustering); b=$(./print_compiled); test \"$a\" = \"$b\"")

function(expect_error target lines message)
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_test(NAME ${target}
           COMMAND "${CMAKE_COMMAND}" -DTARGET=${target} -DLINES=${lines} "-DMESSAGE=${message}"
                   -P "${CMAKE_CURRENT_SOURCE_DIR}/refused/expect.cmake")
endfunction()

foreach(target wrong_weight wrong_input row_major)
  add_library(${target} OBJECT refused/${target}.cpp)
endforeach()
expect_error(wrong_weight 40 "WeightFunction.*derivative")
expect_error(wrong_input 50 "MatrixInput")
expect_error(row_major 20 "cannot be built with EIGEN_DEFAULT_TO_ROW_MAJOR")

function(add_mixed_march target)
  add_library(${target}_wide OBJECT EXCLUDE_FROM_ALL mixed_march.cpp)
  target_compile_options(${target}_wide PRIVATE -DWIDE -mavx2 PUBLIC ${ARGN})
  add_executable(${target} mixed_march.cpp)
  target_link_libraries(${target} PRIVATE ${target}_wide)
endfunction()

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_mixed_march(mixed_march)
  expect_error(mixed_march 20 "use_one_march")
  add_mixed_march(mixed_march_aligned -DEIGEN_MAX_ALIGN_BYTES=64)
  add_test(NAME mixed_march_aligned COMMAND mixed_march_aligned)
endif()
