find_package(Qt6 REQUIRED COMPONENTS Test)

add_library(pagefit_test_support OBJECT)
pagefit_add_sources(pagefit_test_support support)
target_link_libraries(pagefit_test_support PUBLIC pagefit_compute Qt6::Test)
target_compile_options(pagefit_test_support PUBLIC -O1)

# One program for each folder, and one CTest entry for each NAME_test.cpp in it.
function(pagefit_add_tests folder)
    file(GLOB_RECURSE suites CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    if(NOT suites)
        return()
    endif()
    add_executable(${folder}-tests)
    pagefit_add_sources(${folder}-tests ${folder})
    pagefit_unite_folders(${folder}-tests)
    set_target_properties(${folder}-tests PROPERTIES AUTOMOC ON)
    target_link_libraries(${folder}-tests PRIVATE pagefit_test_support ${ARGN})
    target_compile_definitions(${folder}-tests PRIVATE PAGEFIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    foreach(suite IN LISTS suites)
        cmake_path(GET suite STEM name)
        add_test(NAME ${folder}/${name} COMMAND ${folder}-tests ${name})
        set_tests_properties(${folder}/${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 900
            # Qt counts the set-up and the clean-up as two passes.
            SKIP_REGULAR_EXPRESSION "Totals: [0-2] passed, 0 failed, [1-9]")
    endforeach()
endfunction()

pagefit_add_tests(compute)
find_package(ZLIB REQUIRED)
pagefit_add_tests(io pagefit_io ZLIB::ZLIB)
pagefit_add_tests(ui pagefit_ui)
pagefit_add_tests(app pagefit_io)
add_subdirectory(bindings)

add_executable(window-bench EXCLUDE_FROM_ALL benchmarks/window_bench.cpp)
target_link_libraries(window-bench PRIVATE pagefit_ui)
