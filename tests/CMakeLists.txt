find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  soft_clustering_fetch_headers(Catch2 Catch2::Catch2 https://github.com/catchorg/Catch2.git
                                v2.13.10 single_include)
endif()

# Catch2, its main and tests/support, for every test program.
add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_link_libraries(test_support INTERFACE Catch2::Catch2WithMain)
else()
  add_library(catch_main STATIC support/main.cpp)
  target_compile_options(catch_main PRIVATE -O0)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
  target_link_libraries(test_support INTERFACE catch_main)
endif()
