# What only Linux needs: how the library is linked, the desktop's files, and the Debian package.

# The library takes from pagefit_io no folder that reads or writes a format, and so needs none of their libraries.
# It is never unloaded, because the threads that it starts outlive a call.
set(symbols ${PROJECT_SOURCE_DIR}/app/c/pagefit.map)
set_target_properties(pagefit-library PROPERTIES LINK_DEPENDS ${symbols})
target_link_options(pagefit-library PRIVATE LINKER:--version-script=${symbols} LINKER:--as-needed LINKER:-z,nodelete)

# The wheel and the package carry code of these libraries, and so their notices.
set(library_list ${PROJECT_SOURCE_DIR}/scripts/packages.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library_list})
file(STRINGS ${library_list} libraries REGEX "^build +(juce.*|.*-dev)$")
list(TRANSFORM libraries REPLACE "^build +" "")
if(NOT PAGEFIT_PROGRAMS)
    list(FILTER libraries EXCLUDE REGEX "^qt6|qcustomplot")
endif()
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/notices ${PROJECT_BINARY_DIR}/licences ${libraries}
                RESULT_VARIABLE no_notices)
if(no_notices)
    message(WARNING "The libraries are not Debian's. Before you pass this build on, put their notices into "
                    "${PROJECT_BINARY_DIR}/licences.")
endif()
install(DIRECTORY ${PROJECT_BINARY_DIR}/licences DESTINATION ${CMAKE_INSTALL_DOCDIR})
if(NOT PAGEFIT_PROGRAMS)
    return()
endif()

install(FILES resources/pagefit.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES resources/pagefit.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES resources/icons/pagefit.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES docs/licences.md DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

if(PAGEFIT_WITH_CUDA)
    set(gpu_sentence "It holds GPU code for compute capability ${PAGEFIT_OLDEST_CARD} and later, which needs only NVIDIA's driver.")
else()
    set(gpu_sentence "It holds no GPU code, because ${PAGEFIT_NO_CUDA_REASON}.")
endif()
message(STATUS "The Debian package: ${gpu_sentence}")
set(PAGEFIT_PACKAGER "The pagefit project" CACHE STRING "The Maintainer field of the Debian package")
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT ${PAGEFIT_PACKAGER})
set(CPACK_PACKAGE_DESCRIPTION "Fits A X = B at every frequency line of a measurement, on the GPU or the CPU,
checks every answer, and goes on to responses, margins and mode shapes.
It has a window, a command line, a C library, and a function for MATLAB and Octave.
${gpu_sentence}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads these at run time, so the linker does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "octave, parallel")
include(CPack)
