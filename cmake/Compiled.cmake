# Defines soft_clustering::compiled from the sources in `folder`. An installed package does so too,
# so that the engine has the consumer's compiler and flags. It is built only if something links it.
function(soft_clustering_add_compiled folder)
  add_library(soft_clustering_compiled STATIC EXCLUDE_FROM_ALL
              "${folder}/c_means_double.cpp" "${folder}/c_means_float.cpp" "${folder}/evclus.cpp")
  add_library(soft_clustering::compiled ALIAS soft_clustering_compiled)
  target_link_libraries(soft_clustering_compiled PUBLIC soft_clustering::soft_clustering)
  target_compile_definitions(soft_clustering_compiled PUBLIC SOFT_CLUSTERING_COMPILED)
  target_compile_options(soft_clustering_compiled PRIVATE $<$<CONFIG:>:-O2>)
  set_target_properties(soft_clustering_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden CXX_SCAN_FOR_MODULES OFF UNITY_BUILD OFF)
endfunction()
