# What `cmake --install` puts where, and the Debian package that CPack makes of it.
include(GNUInstallDirs)

install(TARGETS pagefit pagefit-cli)
install(FILES resources/pagefit.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES resources/pagefit.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES resources/icons/pagefit.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/pagefit/examples)
install(FILES scripts/matlab/pagefit.m DESTINATION ${CMAKE_INSTALL_DATADIR}/pagefit/matlab)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES docs/licences.md DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(PAGEFIT_PACKAGER "The pagefit project" CACHE STRING "The Maintainer field of the Debian package")
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT ${PAGEFIT_PACKAGER})
set(CPACK_PACKAGE_DESCRIPTION "Fits A X = B at every frequency line of a measurement, on the GPU or the CPU,
checks every answer, and shows residuals, error maps and outliers.
It has a window, a command line, and a function for MATLAB and Octave.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads these at run time, so the linker does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "octave, parallel")
include(CPack)
