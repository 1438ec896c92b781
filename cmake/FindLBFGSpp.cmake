# LBFGSpp 0.1 ships no CMake config, and later ones ask for an Eigen version that Eigen 5 refuses.
find_path(LBFGSpp_INCLUDE_DIR LBFGS.h PATH_SUFFIXES LBFGSpp)
mark_as_advanced(LBFGSpp_INCLUDE_DIR)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LBFGSpp REQUIRED_VARS LBFGSpp_INCLUDE_DIR)

if(LBFGSpp_FOUND AND NOT TARGET LBFGSpp::LBFGSpp)
  add_library(LBFGSpp::LBFGSpp INTERFACE IMPORTED)
  target_include_directories(LBFGSpp::LBFGSpp INTERFACE "${LBFGSpp_INCLUDE_DIR}")
endif()
