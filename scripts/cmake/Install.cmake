# What `cmake --install` puts where, on every system.
include(CMakePackageConfigHelpers)

set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/pagefit)
install(TARGETS pagefit-library EXPORT pagefit-config LIBRARY COMPONENT library RUNTIME COMPONENT library
        ARCHIVE COMPONENT library PUBLIC_HEADER COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT pagefit-config NAMESPACE pagefit:: DESTINATION ${cmake_package} COMPONENT library)
write_basic_package_version_file(pagefit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/pagefit-config-version.cmake DESTINATION ${cmake_package} COMPONENT library)
# Paths are relative, so that the prefix can be chosen when installing.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(app/c/pagefit.pc.in pagefit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pagefit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)

set(matlab_folder ${CMAKE_INSTALL_DATADIR}/pagefit/matlab)
install(FILES scripts/matlab/pagefit.m app/mex/pagefit_mex.c DESTINATION ${matlab_folder} COMPONENT matlab)
if(MKOCTFILE)
    file(RELATIVE_PATH mex_to_library ${CMAKE_INSTALL_FULL_DATADIR}/pagefit/matlab ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(pagefit_mex PROPERTIES INSTALL_RPATH $ORIGIN/${mex_to_library})
    install(TARGETS pagefit_mex DESTINATION ${matlab_folder} COMPONENT matlab)
endif()
if(NOT PAGEFIT_PROGRAMS)
    return()
endif()

install(TARGETS pagefit pagefit-cli)
install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/pagefit/examples)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
