# The MEX file for Octave. docs/scripting.md has the line that builds it in MATLAB.
if(NOT CMAKE_CROSSCOMPILING)
    find_program(MKOCTFILE mkoctfile)
endif()
if(NOT MKOCTFILE)
    message(STATUS "Building no MEX file, as there is no mkoctfile for this system: pagefit.m will go through files")
    add_custom_target(pagefit_mex)
    return()
endif()
execute_process(COMMAND ${MKOCTFILE} -p OCTINCLUDEDIR OUTPUT_VARIABLE octave_headers OUTPUT_STRIP_TRAILING_WHITESPACE)

add_library(pagefit_mex MODULE pagefit_mex.c)
set_target_properties(pagefit_mex PROPERTIES
    PREFIX "" SUFFIX .mex C_STANDARD 99 C_EXTENSIONS OFF BUILD_RPATH_USE_ORIGIN ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mex)
target_include_directories(pagefit_mex SYSTEM PRIVATE ${octave_headers})
target_compile_options(pagefit_mex PRIVATE ${c_warnings})
target_link_libraries(pagefit_mex PRIVATE pagefit-library)
# What `mkoctfile --mex -R2018a` does: Octave then lends its complex arrays without a copy.
target_compile_definitions(pagefit_mex PRIVATE MX_HAS_INTERLEAVED_COMPLEX=1)
target_link_options(pagefit_mex PRIVATE LINKER:--defsym=__mx_has_interleaved_complex__=mexFunction)
