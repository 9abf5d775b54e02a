find_package(Threads REQUIRED)
add_executable(c-tests c_test.c)
set_target_properties(c-tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c-tests PRIVATE ${c_warnings})
target_link_libraries(c-tests PRIVATE pagefit-library Threads::Threads m)
add_test(NAME bindings/c COMMAND c-tests)

# Each runs in the build folder, and ends with 77 where it lacks a tool.
function(pagefit_add_script_test name script)
    add_test(NAME bindings/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN}
             WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
    set_tests_properties(bindings/${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# Other programs cannot load a library that was built with the sanitizers, or for another system.
if(NOT PAGEFIT_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_executable(fftw-host fftw_host.c)
    target_compile_options(fftw-host PRIVATE ${c_warnings})
    target_link_libraries(fftw-host PRIVATE pagefit-library fftw3 Threads::Threads)
    add_test(NAME bindings/fftw_host COMMAND fftw-host)
    pagefit_add_script_test(installed_c test-installed)
    pagefit_add_script_test(python test-wheel)
    foreach(way IN ITEMS interleaved separate files)
        pagefit_add_script_test(octave_${way} test-octave ${way})
    endforeach()
endif()
