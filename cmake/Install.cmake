include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/soft_clustering")

install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY src DESTINATION "${package_dir}")
install(TARGETS soft_clustering EXPORT soft_clustering-targets)
install(EXPORT soft_clustering-targets NAMESPACE soft_clustering:: DESTINATION "${package_dir}")

# What was fetched is not on the system, so it travels with the package.
set(bundle_dir "${CMAKE_INSTALL_INCLUDEDIR}/soft_clustering/bundled")
if(Eigen3_FETCHED_HEADERS)
  install(DIRECTORY "${Eigen3_FETCHED_HEADERS}/Eigen" DESTINATION "${bundle_dir}")
  list(APPEND bundled_targets Eigen3::Eigen)
endif()
if(LBFGSpp_FETCHED_HEADERS)
  install(DIRECTORY "${LBFGSpp_FETCHED_HEADERS}/" DESTINATION "${bundle_dir}")
  list(APPEND bundled_targets LBFGSpp::LBFGSpp)
endif()

configure_package_config_file(cmake/soft_clustering-config.cmake.in soft_clustering-config.cmake
                              INSTALL_DESTINATION "${package_dir}" PATH_VARS bundle_dir)
write_basic_package_version_file(soft_clustering-config-version.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/soft_clustering-config.cmake"
              "${PROJECT_BINARY_DIR}/soft_clustering-config-version.cmake"
              cmake/Compiled.cmake cmake/FindLBFGSpp.cmake
        DESTINATION "${package_dir}")

# For pkg-config. The prefix is relative to the file, because `cmake --install` may change it.
set(pc_dir "${CMAKE_INSTALL_DATADIR}/pkgconfig")
file(RELATIVE_PATH pc_to_includes "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
if(NOT Eigen3_FETCHED_HEADERS)
  set(pc_requires "eigen3 >= 3.4")
endif()
if(NOT LBFGSpp_FETCHED_HEADERS AND LBFGSpp_INCLUDE_DIR)
  string(APPEND pc_flags " -I${LBFGSpp_INCLUDE_DIR}")
endif()
if(bundled_targets)
  string(APPEND pc_flags " -I\${includedir}/soft_clustering/bundled")
endif()
configure_file(cmake/soft_clustering.pc.in soft_clustering.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/soft_clustering.pc" DESTINATION "${pc_dir}")
